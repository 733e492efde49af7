#include "codec/protobuf.h"

#include <pb_decode.h>

static bool read_value(pb_istream_t *stream, pb_wire_type_t type, uint64_t *ret)
{
	uint32_t narrow = 0;
	switch (type) {
	case PB_WT_VARINT:
	case PB_WT_STRING:
		return pb_decode_varint(stream, ret);
	case PB_WT_64BIT:
		return pb_decode_fixed64(stream, ret);
	case PB_WT_32BIT:
		if (!pb_decode_fixed32(stream, &narrow))
			return false;
		*ret = narrow;
		return true;
	default: // groups, which proto3 dropped
		return false;
	}
}

size_t tml_pb_head(struct tml_text text, struct tml_pb_field *ret)
{
	size_t size = TML_MIN(text.size, (size_t)TML_PB_MAX_HEAD);
	pb_istream_t stream = pb_istream_from_buffer((const pb_byte_t *)text.data, size);
	pb_wire_type_t type;
	bool is_at_end;
	*ret = (struct tml_pb_field){ 0 };
	if (!pb_decode_tag(&stream, &type, &ret->number, &is_at_end) || !ret->number ||
	    !read_value(&stream, type, &ret->value))
		return 0;
	ret->type = (enum tml_wire_type)type;
	return size - stream.bytes_left;
}

bool tml_pb_take(struct tml_text *message, struct tml_pb_field *ret)
{
	size_t size = tml_pb_head(*message, ret);
	if (!size)
		return false;
	if (ret->type == TML_WIRE_BYTES) {
		if (ret->value > message->size - size)
			return false;
		ret->bytes = (struct tml_text){ message->data + size, (size_t)ret->value };
		size += ret->bytes.size;
	}
	*message = (struct tml_text){ message->data + size, message->size - size };
	return true;
}

static void put_tag(struct tml_buf *buf, uint32_t number, enum tml_wire_type type)
{
	tml_buf_put_varint(buf, (uint64_t)number << 3 | type);
}

void tml_pb_put_varint(struct tml_buf *buf, uint32_t number, uint64_t value)
{
	if (value)
		tml_pb_put_explicit(buf, number, value);
}

void tml_pb_put_explicit(struct tml_buf *buf, uint32_t number, uint64_t value)
{
	put_tag(buf, number, TML_WIRE_VARINT);
	tml_buf_put_varint(buf, value);
}

void tml_pb_put_double(struct tml_buf *buf, uint32_t number, double value)
{
	uint64_t bits;
	memcpy(&bits, &value, sizeof(bits));
	bits = htole64(bits);
	put_tag(buf, number, TML_WIRE_FIXED64);
	tml_buf_put(buf, &bits, sizeof(bits));
}

void tml_pb_put_bytes(struct tml_buf *buf, uint32_t number, struct tml_text bytes)
{
	put_tag(buf, number, TML_WIRE_BYTES);
	tml_buf_put_varint(buf, bytes.size);
	tml_buf_put(buf, bytes.data, bytes.size);
}

size_t tml_pb_begin(struct tml_buf *buf, uint32_t number)
{
	put_tag(buf, number, TML_WIRE_BYTES);
	return buf->size;
}

void tml_pb_end(struct tml_buf *buf, size_t start)
{
	uint8_t length[TML_VARINT_MAX];
	size_t size = buf->size - start;
	size_t length_size = (size_t)(tml_varint_put(length, size) - length);
	if (!tml_buf_reserve(buf, length_size))
		return;
	memmove(buf->data + start + length_size, buf->data + start, size);
	memcpy(buf->data + start, length, length_size);
	buf->size += length_size;
}
