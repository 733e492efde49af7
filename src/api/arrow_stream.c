#include <errno.h>

#include "api/arrow.h"
#include "api/result.h"
#include "write/escape.h"

enum {
	BATCH_BYTES = 4 << 20
};

struct stream {
	struct tml_result *result;
	struct tml_error *error; // once it is set, every call fails
	struct tml_buf message;
};

static int errno_of(const struct tml_error *err)
{
	static const int numbers[] = {
		[TML_ERROR_NOMEM] = ENOMEM,    [TML_ERROR_OS] = EIO,
		[TML_ERROR_FORMAT] = ENOTSUP,  [TML_ERROR_DAMAGED] = EBADMSG,
		[TML_ERROR_MISSING] = ENODATA, [TML_ERROR_QUERY] = EDOM,
		[TML_ERROR_USAGE] = EINVAL,    [TML_ERROR_CANCELLED] = ECANCELED,
	};
	return err ? numbers[tml_error_code(err)] : 0;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out)
{
	struct stream *self = stream->private_data;
	if (!self->error)
		self->error = tml_arrow_schema(self->result->columns,
					       self->result->cursor->column_count, out);
	return errno_of(self->error);
}

static struct tml_error *read_batch(struct tml_result *result, struct ArrowArray *ret)
{
	TML_TURN(result->question.trace);
	TML_AUTO(tml_arrow_batch_deinit)
	struct tml_arrow_batch batch = { .columns = result->cursor->columns,
					 .width = result->cursor->column_count };
	while (batch.size < BATCH_BYTES) {
		TML_TRY(tml_result_next_batch(result));
		if (!result->batch.count)
			break;
		TML_TRY(tml_arrow_batch_add(&batch, &result->batch));
	}
	if (batch.row_count)
		tml_arrow_batch_take(&batch, ret);
	return NULL;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out)
{
	struct stream *self = stream->private_data;
	*out = (struct ArrowArray){ 0 }; // a released array marks the end
	if (!self->error)
		self->error = read_batch(self->result, out);
	return errno_of(self->error);
}

static const char *get_last_error(struct ArrowArrayStream *stream)
{
	struct stream *self = stream->private_data;
	// Arrow demands UTF-8, and a message may quote any bytes.
	if (self->error && !self->message.size)
		tml_escape_utf8(&self->message, tml_text_of(tml_error_message(self->error)));
	return self->error ? tml_buf_string(&self->message) : NULL;
}

static void release(struct ArrowArrayStream *stream)
{
	struct stream *self = stream->private_data;
	tml_result_close(self->result);
	tml_error_destroy(self->error);
	tml_buf_deinit(&self->message);
	free(self);
	stream->release = NULL;
}

struct tml_error *tml_result_to_arrow(struct tml_result *result, struct ArrowArrayStream *ret)
{
	TML_AUTO(tml_result_drop) struct tml_result *owned = result;
	TML_TRY(tml_result_settle(owned));
	struct stream *self = calloc(1, sizeof(*self));
	if (!self)
		return tml_error_nomem();
	self->result = TML_TAKE(owned);
	*ret = (struct ArrowArrayStream){ get_schema, get_next, get_last_error, release, self };
	return NULL;
}
