/** The encodings of CTF strings. */
#pragma once

#include "read/ctf/metadata/schema.h"

static inline size_t tml_ctf_code_unit_size(enum tml_ctf_encoding encoding)
{
	return encoding == TML_CTF_UTF8 ? 1 : encoding <= TML_CTF_UTF16BE ? 2 : 4;
}

/** The whole code units of @p text that come before the first zero one. */
static inline struct tml_text tml_ctf_before_terminator(struct tml_text text, size_t unit_size)
{
	if (tml_likely(unit_size == 1))
		return (struct tml_text){ text.data, strnlen(text.data, text.size) };
	static const char zero[4];
	size_t size = 0;
	while (text.size - size >= unit_size && memcmp(text.data + size, zero, unit_size) != 0)
		size += unit_size;
	return (struct tml_text){ text.data, size };
}

/** Replaces @p text by UTF-8 in @p arena. Invalid units become U+FFFD. False if it cannot. */
bool tml_ctf_to_utf8(enum tml_ctf_encoding encoding, struct tml_arena *arena,
		     struct tml_text *text);
