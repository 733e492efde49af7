#include "write/escape.h"

#include <wchar.h>

#include "base/bytes.h"
#include "base/utf8.h"

/** The length of the run of printable ASCII, other than @p a and @p b, that starts @p text. */
static TML_INLINE size_t plain_size(struct tml_text text, char a, char b)
{
	const uint64_t ones = 0x0101010101010101;
	size_t size = 0;
	for (; size + 8 <= text.size; size += 8) {
		// Each term sets the top bit of a byte that ends the run. Carries spoil only later
		// ones.
		uint64_t word = tml_le64(text.data + size);
		uint64_t stops = word | (word + ones) | (word - ' ' * ones) |
				 ((word ^ a * ones) - ones) | ((word ^ b * ones) - ones);
		stops &= 0x80 * ones;
		if (stops)
			return size + (size_t)__builtin_ctzll(stops) / 8;
	}
	for (; size < text.size; size++) {
		char c = text.data[size];
		if (c < ' ' || c > '~' || c == a || c == b)
			break;
	}
	return size;
}

/** Moves the first @p size bytes of @p text to @p buf, and returns @p size. */
static inline size_t move(struct tml_buf *buf, struct tml_text *text, size_t size)
{
	tml_buf_put(buf, text->data, size);
	if (size)
		*text = (struct tml_text){ text->data + size, text->size - size };
	return size;
}

/** Removes the first character of @p text, which is not empty. */
static struct tml_character take_character(struct tml_text *text)
{
	struct tml_character c = tml_utf8_peek(*text);
	*text = (struct tml_text){ text->data + c.bytes.size, text->size - c.bytes.size };
	return c;
}

/** Whether a terminal obeys @p code: C0, C1, line breaks and Unicode's Bidi_Control. */
static bool is_control(int32_t code)
{
	return code < ' ' || (code >= 0x7f && code <= 0x9f) || code == 0x61c || code == 0x200e ||
	       code == 0x200f || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

/** The escape that C, TSV and JSON share for @p code, or NULL. */
static const char *short_escape(int32_t code)
{
	switch (code) {
	case '\\':
		return "\\\\";
	case '\t':
		return "\\t";
	case '\n':
		return "\\n";
	case '\r':
		return "\\r";
	default:
		return NULL;
	}
}

/** Returns the length of the escape. */
static size_t put_escape(struct tml_buf *buf, struct tml_character c)
{
	size_t start = buf->size;
	if (short_escape(c.code))
		tml_buf_puts(buf, short_escape(c.code));
	else if (c.bytes.size == 1)
		tml_buf_printf(buf, "\\x%02x", (uint8_t)c.bytes.data[0]);
	else
		tml_buf_printf(buf, c.code > 0xffff ? "\\U%08x" : "\\u%04x", c.code);
	return buf->size - start;
}

/** Returns the width on screen. */
static size_t put_visibly(struct tml_buf *buf, struct tml_character c)
{
	int width = is_control(c.code) ? -1 : wcwidth((wchar_t)c.code);
	if (width < 0)
		return put_escape(buf, c);
	tml_buf_put(buf, c.bytes.data, c.bytes.size);
	return (size_t)width;
}

size_t tml_escape_terminal(struct tml_buf *buf, struct tml_text text)
{
	for (size_t width = 0;;) {
		width += move(buf, &text, plain_size(text, '\0', '\0'));
		if (!text.size)
			return width;
		width += put_visibly(buf, take_character(&text));
	}
}

static void put_printable(struct tml_buf *buf, struct tml_character c)
{
	// The first would pass for a byte order mark, and XML forbids the others.
	if (is_control(c.code) || c.code == 0xfeff || c.code == 0xfffe || c.code == 0xffff)
		put_escape(buf, c);
	else
		tml_buf_put(buf, c.bytes.data, c.bytes.size);
}

void tml_escape_printable(struct tml_buf *buf, struct tml_text text)
{
	for (;;) {
		move(buf, &text, plain_size(text, '\0', '\0'));
		if (!text.size)
			return;
		put_printable(buf, take_character(&text));
	}
}

void tml_escape_utf8(struct tml_buf *buf, struct tml_text text)
{
	for (;;) {
		move(buf, &text, plain_size(text, '\0', '\0'));
		if (!text.size)
			return;
		struct tml_character c = take_character(&text);
		if (c.code == TML_NOT_UTF8)
			put_escape(buf, c);
		else
			tml_buf_put(buf, c.bytes.data, c.bytes.size);
	}
}

void tml_escape_xml(struct tml_buf *buf, struct tml_text text)
{
	static const char *const entities[] = {
		['"'] = "&quot;", ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;"
	};
	while (text.size) {
		struct tml_character c = take_character(&text);
		if ((size_t)c.code < TML_COUNT(entities) && entities[c.code])
			tml_buf_puts(buf, entities[c.code]);
		else
			put_printable(buf, c);
	}
}

void tml_escape_tsv(struct tml_buf *buf, struct tml_text text)
{
	for (;;) {
		move(buf, &text, plain_size(text, '\\', '\\'));
		if (!text.size)
			return;
		struct tml_character c = take_character(&text);
		if (short_escape(c.code))
			tml_buf_puts(buf, short_escape(c.code));
		else
			tml_buf_put(buf, c.bytes.data, c.bytes.size);
	}
}

static bool is_formula(struct tml_text text)
{
	size_t i = 0;
	while (i < text.size && (uint8_t)text.data[i] <= ' ') // some spreadsheets trim first
		i++;
	return i < text.size && strchr("=+-@", text.data[i]);
}

void tml_escape_csv(struct tml_buf *buf, struct tml_text text)
{
	if (!text.size)
		return;
	// Where the decimal mark is a comma, spreadsheets split at semicolons.
	bool is_quoted =
		plain_size(text, ',', '"') < text.size || memchr(text.data, ';', text.size);
	if (is_quoted)
		tml_buf_putc(buf, '"');
	if (is_formula(text))
		tml_buf_putc(buf, '\'');
	for (const char *quote; (quote = memchr(text.data, '"', text.size));) {
		move(buf, &text, (size_t)(quote - text.data) + 1);
		tml_buf_putc(buf, '"');
	}
	move(buf, &text, text.size);
	if (is_quoted)
		tml_buf_putc(buf, '"');
}

static void put_json_character(struct tml_buf *buf, struct tml_character c)
{
	if (c.code == '"')
		tml_buf_puts(buf, "\\\"");
	else if (short_escape(c.code))
		tml_buf_puts(buf, short_escape(c.code));
	else if (c.code == TML_NOT_UTF8)
		tml_buf_puts(buf, "\\ufffd");
	else if (is_control(c.code))
		tml_buf_printf(buf, "\\u%04x", c.code);
	else
		tml_buf_put(buf, c.bytes.data, c.bytes.size);
}

void tml_escape_json_content(struct tml_buf *buf, struct tml_text text)
{
	for (;;) {
		move(buf, &text, plain_size(text, '"', '\\'));
		if (!text.size)
			break;
		put_json_character(buf, take_character(&text));
	}
}

void tml_escape_json(struct tml_buf *buf, struct tml_text text)
{
	tml_buf_putc(buf, '"');
	tml_escape_json_content(buf, text);
	tml_buf_putc(buf, '"');
}
