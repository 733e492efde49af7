/** Integers in memory: either byte order at any alignment, and LEB128. */
#pragma once

#include <endian.h>

#include "base/compiler.h"

#define TML_DEFINE_LOAD(order, bits)                                      \
	static inline uint##bits##_t tml_##order##bits(const void *bytes) \
	{                                                                 \
		uint##bits##_t value;                                     \
		memcpy(&value, bytes, sizeof(value));                     \
		return order##bits##toh(value);                           \
	}

// tml_le16(), tml_le32(), tml_le64(), tml_be16(), tml_be32() and tml_be64()
TML_DEFINE_LOAD(le, 16)
TML_DEFINE_LOAD(le, 32)
TML_DEFINE_LOAD(le, 64)
TML_DEFINE_LOAD(be, 16)
TML_DEFINE_LOAD(be, 32)
TML_DEFINE_LOAD(be, 64)

static inline void tml_put_le64(void *bytes, uint64_t value)
{
	value = htole64(value);
	memcpy(bytes, &value, sizeof(value));
}

/** The lowest @p bits set, for 1 to 64. */
static inline uint64_t tml_low_bits(unsigned bits)
{
	return UINT64_MAX >> (64 - bits);
}

/** How many bits @p value needs: 0 for 0, and 64 at most. */
static inline unsigned tml_bit_width(uint64_t value)
{
	return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

enum {
	TML_VARINT_MAX = 10
};

/** Writes @p value as LEB128, in at most TML_VARINT_MAX bytes. Returns the end. */
static inline uint8_t *tml_varint_put(uint8_t *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*out++ = (uint8_t)(value | 0x80);
	*out++ = (uint8_t)value;
	return out;
}

/** Reads LEB128 and advances @p pos. False if the number does not end in time. */
static inline bool tml_varint_get(const uint8_t **pos, const uint8_t *end, uint64_t *ret)
{
	uint64_t value = 0;
	for (unsigned shift = 0; shift < 64 && *pos < end; shift += 7) {
		uint8_t byte = *(*pos)++;
		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80) {
			*ret = value;
			return true;
		}
	}
	return false;
}

/** Maps 0, -1, 1, -2... to 0, 1, 2, 3... */
static inline uint64_t tml_zigzag(int64_t value)
{
	return (uint64_t)value << 1 ^ (uint64_t)(value >> 63);
}

static inline int64_t tml_unzigzag(uint64_t value)
{
	return (int64_t)(value >> 1) ^ -(int64_t)(value & 1);
}
