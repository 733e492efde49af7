/** Writing Thrift's compact protocol, in which Parquet has its headers and its footer. */
#pragma once

#include "base/buf.h"
#include "base/bytes.h"

enum tml_thrift_type {
	TML_THRIFT_FALSE = 2,
	TML_THRIFT_I8 = 3,
	TML_THRIFT_I32 = 5,
	TML_THRIFT_I64 = 6,
	TML_THRIFT_BINARY = 8,
	TML_THRIFT_LIST = 9,
	TML_THRIFT_STRUCT = 12,
};

/** An open struct. One that is outermost, or an element of a list, starts from `{ .buf = buf }`. */
struct tml_thrift {
	struct tml_buf *buf;
	unsigned last_id;
};

/** Starts a field, whose @p id is 1 to 15 more than the last. A boolean is then complete. */
static inline void tml_thrift_field(struct tml_thrift *self, unsigned id, enum tml_thrift_type type)
{
	tml_buf_putc(self->buf, (char)((id - self->last_id) << 4 | type));
	self->last_id = id;
}

static inline void tml_thrift_put_integer(struct tml_buf *buf, int64_t value)
{
	tml_buf_put_varint(buf, tml_zigzag(value));
}

static inline void tml_thrift_put_binary(struct tml_buf *buf, struct tml_text bytes)
{
	tml_buf_put_varint(buf, bytes.size);
	tml_buf_put(buf, bytes.data, bytes.size);
}

static inline void tml_thrift_i32(struct tml_thrift *self, unsigned id, size_t value)
{
	tml_thrift_field(self, id, TML_THRIFT_I32);
	tml_thrift_put_integer(self->buf, (int64_t)value);
}

static inline void tml_thrift_i64(struct tml_thrift *self, unsigned id, uint64_t value)
{
	tml_thrift_field(self, id, TML_THRIFT_I64);
	tml_thrift_put_integer(self->buf, (int64_t)value);
}

static inline void tml_thrift_binary(struct tml_thrift *self, unsigned id, struct tml_text bytes)
{
	tml_thrift_field(self, id, TML_THRIFT_BINARY);
	tml_thrift_put_binary(self->buf, bytes);
}

/** The caller goes on to put @p count elements of @p type. */
static inline void tml_thrift_list(struct tml_thrift *self, unsigned id, enum tml_thrift_type type,
				   size_t count)
{
	tml_thrift_field(self, id, TML_THRIFT_LIST);
	tml_buf_putc(self->buf, (char)(TML_MIN(count, 15) << 4 | type));
	if (count >= 15)
		tml_buf_put_varint(self->buf, count);
}

/** End the result before going on with @p self. A union is a struct with one field. */
static inline struct tml_thrift tml_thrift_struct(struct tml_thrift *self, unsigned id)
{
	tml_thrift_field(self, id, TML_THRIFT_STRUCT);
	return (struct tml_thrift){ .buf = self->buf };
}

static inline void tml_thrift_end(struct tml_thrift *self)
{
	tml_buf_putc(self->buf, 0);
}

static inline void tml_thrift_empty_struct(struct tml_thrift *self, unsigned id)
{
	struct tml_thrift empty = tml_thrift_struct(self, id);
	tml_thrift_end(&empty);
}
