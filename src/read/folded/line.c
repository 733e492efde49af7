#include "read/folded/line.h"

static bool is_space(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

static bool is_of_number(char c)
{
	return (c >= '0' && c <= '9') || c == '.' || c == '-' || c == '+' || c == 'e' || c == 'E';
}

static struct tml_text trim(struct tml_text text)
{
	while (text.size && is_space(text.data[0]))
		text = (struct tml_text){ text.data + 1, text.size - 1 };
	while (text.size && is_space(text.data[text.size - 1]))
		text.size--;
	return text;
}

enum tml_folded_kind tml_folded_parse(struct tml_text line, struct tml_folded_line *ret)
{
	line = trim(line);
	if (!line.size || line.data[0] == '#')
		return TML_FOLDED_COMMENT;
	size_t start = line.size;
	while (start && is_of_number(line.data[start - 1]))
		start--;
	char number[64];
	size_t size = line.size - start;
	if (!start || !is_space(line.data[start - 1]) || size >= sizeof(number))
		return TML_FOLDED_OTHER;
	memcpy(number, line.data + start, size);
	number[size] = '\0';
	if (!tml_number_parse(number, &ret->weight))
		return TML_FOLDED_OTHER;
	ret->frames = trim((struct tml_text){ line.data, start });
	return TML_FOLDED_STACK;
}
