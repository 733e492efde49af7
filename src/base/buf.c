#include "base/buf.h"

#include <float.h>
#include <stdio.h>

#include "base/decimal.h"
#include "base/vec.h"

char *tml_buf_grow(struct tml_buf *buf, size_t room)
{
	if (room > PTRDIFF_MAX / 2 ||
	    !tml_vec_grow(&buf->data, &buf->capacity, TML_MAX(buf->size + room + 1, 64), 1)) {
		buf->failed = true;
		return NULL;
	}
	return buf->data + buf->size;
}

void tml_buf_put_int(struct tml_buf *buf, int64_t value)
{
	char *out = tml_buf_reserve(buf, TML_DECIMAL_ROOM);
	if (out)
		tml_buf_commit(buf, tml_decimal_int(out, value));
}

void tml_buf_put_uint(struct tml_buf *buf, uint64_t value)
{
	char *out = tml_buf_reserve(buf, TML_DECIMAL_ROOM);
	if (out)
		tml_buf_commit(buf, tml_decimal_uint(out, value));
}

void tml_buf_put_varint(struct tml_buf *buf, uint64_t value)
{
	char *out = tml_buf_reserve(buf, TML_VARINT_MAX);
	if (out)
		tml_buf_commit(buf, (char *)tml_varint_put((uint8_t *)out, value));
}

void tml_buf_put_real(struct tml_buf *buf, double value)
{
	char text[32];
	for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
		snprintf(text, sizeof(text), "%.*g", digits, value);
		if (strtod(text, NULL) == value)
			break;
	}
	tml_buf_puts(buf, text);
}

void tml_buf_printf(struct tml_buf *buf, const char *format, ...)
{
	for (size_t room = 64;;) {
		char *out = tml_buf_reserve(buf, room);
		if (!out)
			return;
		va_list args;
		va_start(args, format);
		int size = vsnprintf(out, room + 1, format, args);
		va_end(args);
		if (size < 0) {
			buf->failed = true;
			return;
		}
		if ((size_t)size <= room) {
			buf->size += (size_t)size;
			return;
		}
		room = (size_t)size;
	}
}

const char *tml_buf_string(struct tml_buf *buf)
{
	char *end = tml_buf_reserve(buf, 0);
	if (!end || buf->failed)
		return "";
	*end = '\0';
	return buf->data;
}

void tml_buf_deinit(struct tml_buf *buf)
{
	free(buf->data);
	*buf = (struct tml_buf){ 0 };
}
