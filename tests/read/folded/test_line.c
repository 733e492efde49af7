#include "read/folded/line.h"
#include "read/folded/sniff.h"
#include "support/unit.h"

static void a_stack_ends_in_its_weight(void **state)
{
	(void)state;
	static const struct {
		const char *line, *frames;
		double weight;
	} cases[] = {
		{ "a;b 12", "a;b", 12 },
		{ " \ta;b \t 12 \t", "a;b", 12 },
		{ "a;b\t12", "a;b", 12 },
		{ "a;b\u00a012", "a;b", 12 },
		{ "a;b\u00a0 12", "a;b\u00a0", 12 },
		{ "f(int, int) const 3", "f(int, int) const", 3 },
		{ "thread 7 3", "thread 7", 3 },
		{ "a 0.25", "a", 0.25 },
		{ "a -4", "a", -4 },
		{ "a 1.5e+3", "a", 1500 },
		{ "a 007", "a", 7 },
		{ "a;#private 1", "a;#private", 1 },
		{ "\xef\xbb\xbfmain 1", "main", 1 },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		struct tml_folded_line line;
		if (tml_folded_parse(tml_text_of(cases[i].line), &line) != TML_FOLDED_STACK ||
		    !tml_text_equal(line.frames, tml_text_of(cases[i].frames)) ||
		    tml_number_to_real(line.weight) != cases[i].weight)
			fail_msg("misread: %s", cases[i].line);
	}
}

static void other_lines_are_told_apart(void **state)
{
	(void)state;
	static const struct {
		const char *line;
		enum tml_folded_kind kind;
	} cases[] = {
		{ "", TML_FOLDED_COMMENT },
		{ " \t", TML_FOLDED_COMMENT },
		{ " # interval: 100", TML_FOLDED_COMMENT },
		{ "\xef\xbb\xbf# mode: wall", TML_FOLDED_COMMENT },
		{ "a;b", TML_FOLDED_OTHER },
		{ "a;b2", TML_FOLDED_OTHER },
		{ " 12", TML_FOLDED_OTHER },
		{ "\u00a012", TML_FOLDED_OTHER },
		{ "a;b e", TML_FOLDED_OTHER },
		{ "a;b 12ms", TML_FOLDED_OTHER },
		{ "a;b 0x12", TML_FOLDED_OTHER },
		{ "a;b nan", TML_FOLDED_OTHER },
		{ "Total samples: 1,234", TML_FOLDED_OTHER },
		{ "a;b 1,234", TML_FOLDED_BAD_WEIGHT },
		{ "a;b 1.234.567", TML_FOLDED_BAD_WEIGHT },
		{ "a;b 1234567890123456789012345678901234567", TML_FOLDED_BAD_WEIGHT },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		struct tml_folded_line line;
		enum tml_folded_kind kind = tml_folded_parse(tml_text_of(cases[i].line), &line);
		if (kind != cases[i].kind)
			fail_msg("%s: kind %d", cases[i].line, kind);
	}
}

static void stacks_are_told_from_other_text(void **state)
{
	(void)state;
	static const struct {
		const char *name, *text;
		enum tml_match match;
	} cases[] = {
		{ "plain", "a;b 1\n", TML_MATCH_SURE },
		{ "comments", "# a\n# b\n\na;b 1\n", TML_MATCH_SURE },
		{ "addresses", "0x10;0x20 1\n", TML_MATCH_SURE },
		{ "process and thread first", "12/34;main 1\n", TML_MATCH_SURE },
		{ "a setter and a selector", "a;name= 1\na;draw: 1\n", TML_MATCH_SURE },
		{ "a decimal comma", "a;b 1,5\n", TML_MATCH_SURE },
		{ "a banner", "Profiling\nStarted\na;b 1\n", TML_MATCH_MAYBE },
		{ "no calls", "main 1\nf(int, int) 2\n", TML_MATCH_MAYBE },
		{ "no calls, and spaces in names", "operator new 1\n", TML_MATCH_MAYBE },
		{ "spaces after semicolons", "a; b 1\na; c 2\n", TML_MATCH_MAYBE },
		{ "only comments", "# a;b 1\n", TML_MATCH_NO },
		{ "prose", "We met; it was in room 12\nand then left.\n", TML_MATCH_NO },
		{ "a log", "2024-05-06 07:08 retry;attempt 3\n", TML_MATCH_NO },
		{ "a log with brackets", "[12.5] attempt 3\n", TML_MATCH_NO },
		{ "numbers", "1 2 3\n4 5 6\n", TML_MATCH_NO },
		{ "settings", "width: 3\nheight = 4\n", TML_MATCH_NO },
		{ "a table of commas", "a, 1\nb, 2\n", TML_MATCH_NO },
		{ "a table of tabs", "a\tb\t1\n", TML_MATCH_NO },
		{ "binary", "\1\2\3\na;b 1\n", TML_MATCH_NO },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		enum tml_match match = tml_folded_sniff(tml_text_of(cases[i].text));
		if (match != cases[i].match)
			fail_msg("%s: match %d", cases[i].name, match);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_stack_ends_in_its_weight),
		cmocka_unit_test(other_lines_are_told_apart),
		cmocka_unit_test(stacks_are_told_from_other_text),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
