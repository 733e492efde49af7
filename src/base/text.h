/** A run of bytes that someone else owns. It may hold any byte, and no NUL need follow it. */
#pragma once

#include "base/compiler.h"

struct tml_text {
	const char *data;
	size_t size;
};

/** The bytes of @p object, as a key. It must have no padding. */
#define TML_BYTES_OF(object) ((struct tml_text){ (const char *)&(object), sizeof(object) })

static inline struct tml_text tml_text_of(const char *string)
{
	return (struct tml_text){ string, strlen(string) };
}

static inline bool tml_text_equal(struct tml_text a, struct tml_text b)
{
	return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool tml_text_is(struct tml_text text, const char *string)
{
	return tml_text_equal(tml_text_of(string), text);
}

static inline bool tml_text_starts_with(struct tml_text text, const char *prefix)
{
	size_t size = strlen(prefix);
	return text.size >= size && (!size || !memcmp(text.data, prefix, size));
}

static inline bool tml_text_ends_with(struct tml_text text, const char *suffix)
{
	size_t size = strlen(suffix);
	return text.size >= size && (!size || !memcmp(text.data + text.size - size, suffix, size));
}

/** Orders by bytes, as strcmp() does. */
static inline int tml_text_compare(struct tml_text a, struct tml_text b)
{
	size_t common = TML_MIN(a.size, b.size);
	int order = common ? memcmp(a.data, b.data, common) : 0;
	return order ? order : TML_COMPARE(a.size, b.size);
}

/** The value of @p c as a digit of any base up to 16, in either case; 16 if it is none. */
static inline unsigned tml_digit_value(char c)
{
	unsigned letter = (unsigned)(c | 0x20) - 'a';
	return c >= '0' && c <= '9' ? (unsigned)c - '0' : letter < 6 ? letter + 10 : 16;
}

/** Returns what follows @p prefix in @p string, or NULL if it does not start so. */
static inline const char *tml_after_prefix(const char *string, const char *prefix)
{
	size_t size = strlen(prefix);
	return strncmp(string, prefix, size) == 0 ? string + size : NULL;
}

/** Cuts the spaces off the end of @p string, and returns what follows those at its start. */
static inline char *tml_trim_spaces(char *string)
{
	string += strspn(string, " ");
	for (size_t size = strlen(string); size && string[size - 1] == ' '; size--)
		string[size - 1] = '\0';
	return string;
}

static inline bool tml_has_suffix(const char *string, const char *suffix)
{
	return tml_text_ends_with(tml_text_of(string), suffix);
}
