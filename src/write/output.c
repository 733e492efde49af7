#include "write/output.h"

#include "base/file.h"

static struct tml_error *copy_of(const struct tml_error *err)
{
	return tml_error_new(tml_error_code(err), "%s", tml_error_message(err));
}

struct tml_error *tml_output_flush(struct tml_output *out)
{
	size_t size = out->buf.size;
	out->buf.size = 0;
	TML_TRY(tml_buf_check(&out->buf));
	if (out->failure)
		return copy_of(out->failure);
	if (size && out->before_write)
		out->before_write(out);
	struct tml_error *err = tml_write_all(out->fd, out->name, out->buf.data, size);
	out->failure = err ? copy_of(err) : NULL;
	return err;
}

void tml_output_deinit(struct tml_output *out)
{
	tml_buf_deinit(&out->buf);
	tml_error_destroy(TML_TAKE(out->failure));
}
