#include "write/output.h"

#include "base/file.h"

struct tml_error *tml_output_flush(struct tml_output *out)
{
	size_t size = out->buf.size;
	out->buf.size = 0;
	TML_TRY(tml_buf_check(&out->buf));
	if (size && out->before_write)
		out->before_write(out);
	return tml_write_all(out->fd, out->name, out->buf.data, size);
}

void tml_output_deinit(struct tml_output *out)
{
	tml_buf_deinit(&out->buf);
}
