// The format has no mark, and much other text has lines that end in a number. So this asks more of
// a line than the reader does, and weighs the lines against each other.
#include "read/folded/sniff.h"

#include <ctype.h>

#include "read/folded/line.h"

enum {
	STRAYS_PER_STACK = 4,
	DEEP_CALLS = 16,
};

struct evidence {
	size_t chains;	// stacks with a caller
	size_t singles; // stacks of one frame that reads as a name
	size_t phrases; // stacks that could as well be prose
	size_t records; // stacks that are more like rows of a log or a table
	size_t strays;	// what it skips
	size_t binary;
	bool is_deep; // a line is too long for its end to be seen, but has many frames
};

static bool has_controls(struct tml_text text)
{
	for (size_t i = 0; i < text.size; i++) {
		if ((uint8_t)text.data[i] < ' ' && !isspace((uint8_t)text.data[i]))
			return true;
	}
	return false;
}

/** Counts the semicolons between frames. In prose a space follows one, and in a table a figure. */
static size_t count_calls(struct tml_text text)
{
	size_t count = 0;
	for (size_t i = 1; i + 1 < text.size; i++) {
		uint8_t next = (uint8_t)text.data[i + 1];
		bool is_address = next == '0' && i + 2 < text.size && text.data[i + 2] == 'x';
		count += text.data[i] == ';' && !isspace(next) && next != ';' && next != '"' &&
			 (!isdigit(next) || is_address);
	}
	return count;
}

/** Whether its first word is a date or a time. That of "12/34;main" is a thread. */
static bool has_stamp(struct tml_text text)
{
	size_t start = text.data[0] == '[', end = start;
	while (end < text.size && isdigit((uint8_t)text.data[end]))
		end++;
	if (end == start || end + 1 >= text.size || !strchr("-/:.", text.data[end]) ||
	    !isdigit((uint8_t)text.data[end + 1]))
		return false;
	while (end < text.size && text.data[end] != ' ' && text.data[end] != ';')
		end++;
	return end == text.size || text.data[end] == ' ';
}

static bool has_letters(struct tml_text text)
{
	for (size_t i = 0; i < text.size; i++) {
		if (isalpha((uint8_t)text.data[i]) || (uint8_t)text.data[i] >= 0x80)
			return true;
	}
	return false;
}

static bool is_record(struct tml_text text)
{
	char last = text.data[text.size - 1];
	bool is_setting = (last == ':' || last == '=') && !count_calls(text);
	return is_setting || last == ',' || has_stamp(text) || !has_letters(text) ||
	       memchr(text.data, '\t', text.size);
}

/** Whether it is one word, but for what is in brackets: "main", "f(int, int)", "[no stack]". */
static bool is_name(struct tml_text text)
{
	int depth = 0;
	for (size_t i = 0; i < text.size; i++) {
		char c = text.data[i];
		depth += (c == '(' || c == '[' || c == '<') - (c == ')' || c == ']' || c == '>');
		if (depth <= 0 && strchr(" ,;=\"", c))
			return false;
	}
	bool is_address = text.size > 2 && memcmp(text.data, "0x", 2) == 0;
	return is_address || !isdigit((uint8_t)text.data[0]);
}

static void weigh_line(struct evidence *evidence, struct tml_text text)
{
	struct tml_folded_line line;
	enum tml_folded_kind kind = tml_folded_parse(text, &line);
	if (kind == TML_FOLDED_COMMENT)
		return;
	if (kind == TML_FOLDED_OTHER)
		++*(has_controls(text) ? &evidence->binary : &evidence->strays);
	else if (is_record(line.frames))
		evidence->records++;
	else if (count_calls(line.frames))
		evidence->chains++;
	else
		++*(is_name(line.frames) ? &evidence->singles : &evidence->phrases);
}

static enum tml_match judge(const struct evidence *evidence)
{
	size_t likely = evidence->chains + evidence->singles + evidence->is_deep;
	size_t unlikely =
		evidence->phrases + evidence->records + evidence->strays + evidence->binary;
	if (evidence->binary && evidence->binary >= evidence->chains)
		return TML_MATCH_NO;
	if (evidence->chains > unlikely)
		return TML_MATCH_SURE;
	if ((evidence->chains || evidence->is_deep) && unlikely <= STRAYS_PER_STACK * likely)
		return TML_MATCH_MAYBE;
	// With few calls or none to go by, every line must fit.
	bool is_flat =
		!evidence->strays && likely + evidence->phrases && likely >= evidence->records;
	return is_flat ? TML_MATCH_MAYBE : TML_MATCH_NO;
}

enum tml_match tml_folded_sniff(struct tml_text head)
{
	struct evidence evidence = { 0 };
	for (size_t start = 0, end = 0; start < head.size; start = ++end) {
		while (end < head.size && head.data[end] != '\n' && head.data[end] != '\r')
			end++;
		struct tml_text line = { head.data + start, end - start };
		if (end < TML_SNIFF_SIZE)
			weigh_line(&evidence, line);
		else
			evidence.is_deep = line.size > TML_SNIFF_SIZE / 2 && !has_controls(line) &&
					   count_calls(line) >= DEEP_CALLS;
	}
	return judge(&evidence);
}
