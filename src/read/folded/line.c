#include "read/folded/line.h"

static bool is_space(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static bool is_of_number(char c)
{
	return is_digit(c) || c == '.' || c == ',' || c == '-' || c == '+' || c == 'e' || c == 'E';
}

static struct tml_text trim(struct tml_text text)
{
	// Files that were joined with cat keep their byte order marks.
	if (text.size >= 3 && memcmp(text.data, "\xef\xbb\xbf", 3) == 0)
		text = (struct tml_text){ text.data + 3, text.size - 3 };
	while (text.size && is_space(text.data[0]))
		text = (struct tml_text){ text.data + 1, text.size - 1 };
	while (text.size && is_space(text.data[text.size - 1]))
		text.size--;
	return text;
}

/** Drops the gap before a weight. In text that was copied from a page, it is a no-break space. */
static struct tml_text without_gap(struct tml_text text)
{
	if (text.size >= 2 && memcmp(text.data + text.size - 2, "\xc2\xa0", 2) == 0)
		text.size -= 2;
	while (text.size && is_space(text.data[text.size - 1]))
		text.size--;
	return text;
}

static bool parse_weight(struct tml_text text, struct tml_number *ret)
{
	char copy[64];
	if (text.size >= sizeof(copy))
		return false;
	memcpy(copy, text.data, text.size);
	copy[text.size] = '\0';
	return tml_number_parse(copy, ret);
}

enum tml_folded_kind tml_folded_parse(struct tml_text line, struct tml_folded_line *ret)
{
	line = trim(line);
	if (!line.size || line.data[0] == '#')
		return TML_FOLDED_COMMENT;
	size_t start = line.size;
	while (start && is_of_number(line.data[start - 1]))
		start--;
	ret->frames = without_gap((struct tml_text){ line.data, start });
	if (!ret->frames.size || ret->frames.size == start)
		return TML_FOLDED_OTHER;
	ret->figures = (struct tml_text){ line.data + start, line.size - start };
	if (parse_weight(ret->figures, &ret->weight))
		return TML_FOLDED_STACK;
	bool is_meant = is_digit(line.data[line.size - 1]) && memchr(line.data, ';', start);
	return is_meant ? TML_FOLDED_BAD_WEIGHT : TML_FOLDED_OTHER;
}
