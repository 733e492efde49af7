/** Characters in text that may not be UTF-8 throughout. */
#pragma once

#include "base/text.h"

enum {
	TML_NOT_UTF8 = -1,
	TML_MAX_UTF8_SIZE = 4,
};

struct tml_character {
	int32_t code; /**< TML_NOT_UTF8 for a single byte that starts no valid sequence. */
	struct tml_text bytes;
};

/** The first character of @p text, which is not empty. */
static inline struct tml_character tml_utf8_peek(struct tml_text text)
{
	static const int32_t least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	const uint8_t *bytes = (const uint8_t *)text.data;
	struct tml_character byte = { bytes[0] < 0x80 ? bytes[0] : TML_NOT_UTF8, { text.data, 1 } };
	size_t size = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
	if (bytes[0] < 0xc0 || bytes[0] >= 0xf8 || size > text.size)
		return byte;
	int32_t code = bytes[0] & 0x7f >> size;
	for (size_t i = 1; i < size; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return byte;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	if (code < least[size] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return byte;
	return (struct tml_character){ code, { text.data, size } };
}
