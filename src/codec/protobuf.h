/** The wire format of Protocol Buffers. Schemas are their readers' and writers' business. */
#pragma once

#include "base/buf.h"
#include "base/bytes.h"

enum tml_wire_type {
	TML_WIRE_VARINT = 0,
	TML_WIRE_FIXED64 = 1,
	TML_WIRE_BYTES = 2, /**< A string, a message, or packed numbers. */
	TML_WIRE_FIXED32 = 5,
};

enum {
	TML_PB_MAX_HEAD = 2 * TML_VARINT_MAX
};

struct tml_pb_field {
	uint32_t number;
	enum tml_wire_type type;
	uint64_t value;	       /**< Of TML_WIRE_BYTES, how many. */
	struct tml_text bytes; /**< Of TML_WIRE_BYTES. */
};

/**
 * Reads all of a field but its `bytes`, which are to follow, from the start of @p text.
 * @return How much it read: at most TML_PB_MAX_HEAD, and 0 if that is cut short or is no field.
 */
size_t tml_pb_head(struct tml_text text, struct tml_pb_field *ret);

/** Takes a field off @p message. False at its end; or at a fault, which leaves it not empty. */
bool tml_pb_take(struct tml_text *message, struct tml_pb_field *ret);

/** The same for a run of packed varints. */
static inline bool tml_pb_take_packed(struct tml_text *run, uint64_t *ret)
{
	const uint8_t *pos = (const uint8_t *)run->data, *end = pos + run->size;
	if (!tml_varint_get(&pos, end, ret))
		return false;
	*run = (struct tml_text){ (const char *)pos, (size_t)(end - pos) };
	return true;
}

/** Leaves out a 0, which is the default. An int64 is passed as its two's complement. */
void tml_pb_put_varint(struct tml_buf *buf, uint32_t number, uint64_t value);

/** Writes even a 0, for a field whose presence counts. */
void tml_pb_put_explicit(struct tml_buf *buf, uint32_t number, uint64_t value);

void tml_pb_put_double(struct tml_buf *buf, uint32_t number, double value);
void tml_pb_put_bytes(struct tml_buf *buf, uint32_t number, struct tml_text bytes);

/** Starts a message or a packed run. Append its content, then give the result to tml_pb_end(). */
size_t tml_pb_begin(struct tml_buf *buf, uint32_t number);
void tml_pb_end(struct tml_buf *buf, size_t start);
