// The format has no mark, and much other text has lines that end in a number. So this asks more of
// a line than the reader does, and weighs the lines against each other.
#include "read/folded/sniff.h"

#include <ctype.h>

#include "read/folded/line.h"

enum {
	STRAYS_PER_STACK = 4,
	CHAINED_FRAMES = 16, // in a line that is too long for its end to be seen
};

struct evidence {
	size_t chains;	 // stacks with a caller
	size_t singles;	 // stacks of one frame that reads as a name
	size_t doubtful; // what else the reader takes for a stack
	size_t strays;	 // what it skips
	size_t binary;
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

/** Whether it starts with a date or a time, as a log does, or is a row of commas or tabs. */
static bool is_record(struct tml_text text)
{
	size_t start = text.data[0] == '[', end = start;
	while (end < text.size && isdigit((uint8_t)text.data[end]))
		end++;
	bool has_stamp = end > start && end + 1 < text.size && strchr("-/:.", text.data[end]) &&
			 isdigit((uint8_t)text.data[end + 1]);
	return has_stamp || text.data[text.size - 1] == ',' || memchr(text.data, '\t', text.size);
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
	return (is_address || !isdigit((uint8_t)text.data[0])) && text.data[text.size - 1] != ':';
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
		evidence->doubtful++;
	else if (count_calls(line.frames))
		evidence->chains++;
	else
		++*(is_name(line.frames) ? &evidence->singles : &evidence->doubtful);
}

enum tml_match tml_folded_sniff(struct tml_text head)
{
	struct evidence evidence = { 0 };
	bool is_deep = false;
	for (size_t start = 0, end = 0; start < head.size; start = ++end) {
		while (end < head.size && head.data[end] != '\n' && head.data[end] != '\r')
			end++;
		struct tml_text line = { head.data + start, end - start };
		if (end < TML_SNIFF_SIZE)
			weigh_line(&evidence, line);
		else
			is_deep = line.size > TML_SNIFF_SIZE / 2 && !has_controls(line) &&
				  count_calls(line) >= CHAINED_FRAMES;
	}
	size_t likely = evidence.chains + evidence.singles + is_deep;
	size_t unlikely = evidence.doubtful + evidence.strays + evidence.binary;
	if (!likely || (evidence.binary && evidence.binary >= evidence.chains))
		return TML_MATCH_NO;
	if (evidence.chains > unlikely)
		return TML_MATCH_SURE;
	bool is_enough = evidence.chains || is_deep
				 ? unlikely <= STRAYS_PER_STACK * likely
				 : !evidence.strays && likely >= evidence.doubtful;
	return is_enough ? TML_MATCH_MAYBE : TML_MATCH_NO;
}
