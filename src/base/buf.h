/**
 * Bytes that are built up piece by piece. When memory runs short, appends do nothing and the buffer
 * remembers it, so a writer checks once, with tml_buf_check().
 */
#pragma once

#include "base/error.h"
#include "base/text.h"

/** A zeroed buffer is empty and ready. */
struct tml_buf {
	char *data;
	size_t size, capacity;
	bool failed;
};

char *tml_buf_grow(struct tml_buf *buf, size_t room);

/** Returns @p room bytes at the end, or NULL. Fill some, then call tml_buf_commit(). */
static inline char *tml_buf_reserve(struct tml_buf *buf, size_t room)
{
	if (tml_likely(room < buf->capacity - buf->size))
		return buf->data + buf->size;
	return tml_buf_grow(buf, room);
}

static inline void tml_buf_commit(struct tml_buf *buf, const char *end)
{
	buf->size = (size_t)(end - buf->data);
}

static inline void tml_buf_put(struct tml_buf *buf, const void *data, size_t size)
{
	char *out = tml_buf_reserve(buf, size);
	if (out && size) {
		memcpy(out, data, size);
		buf->size += size;
	}
}

static inline void tml_buf_puts(struct tml_buf *buf, const char *string)
{
	tml_buf_put(buf, string, strlen(string));
}

static inline void tml_buf_putc(struct tml_buf *buf, char c)
{
	tml_buf_put(buf, &c, 1);
}

void tml_buf_put_int(struct tml_buf *buf, int64_t value);
void tml_buf_put_uint(struct tml_buf *buf, uint64_t value);
void tml_buf_put_varint(struct tml_buf *buf, uint64_t value);
/** Writes the fewest digits that read back as @p value. */
void tml_buf_put_real(struct tml_buf *buf, double value);
void tml_buf_printf(struct tml_buf *buf, const char *format, ...) TML_PRINTF(2, 3);

/** The content with a NUL after it, until the next change. Empty if memory ran short. */
const char *tml_buf_string(struct tml_buf *buf);

static inline struct tml_text tml_buf_text(const struct tml_buf *buf)
{
	return (struct tml_text){ buf->data, buf->size };
}

static inline struct tml_error *tml_buf_check(const struct tml_buf *buf)
{
	return buf->failed ? tml_error_nomem() : NULL;
}

void tml_buf_deinit(struct tml_buf *buf);
