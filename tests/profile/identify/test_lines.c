#include "base/buf.h"
#include "profile/identify/lines.h"
#include "support/unit.h"

static void positions_and_offsets_agree(void **state)
{
	(void)state;
	static const struct {
		const char *text;
		uint32_t units; // 0 if it ends a line
	} pieces[] = {
		{ "a", 1 },  { "é", 1 },    { "€", 1 },	     { "😀", 2 },      { "\xff", 1 },
		{ "\n", 0 }, { "\r\n", 0 }, { "\u2028", 0 }, { "\u2029", 0 },
	};
	for (uint64_t round = 0; round < 20; round++) {
		uint64_t seed = round;
		TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
		struct tml_mark marks[1000], mark = { 0 };
		// Every other text is one long line.
		size_t choices = round % 2 ? TML_COUNT(pieces) : 5;
		for (size_t i = 0; i < TML_COUNT(marks); i++) {
			marks[i] = mark;
			size_t chosen = random_below(&seed, choices);
			tml_buf_puts(&text, pieces[chosen].text);
			uint32_t units = pieces[chosen].units;
			mark.offset = text.size;
			mark.position.line += !units;
			mark.position.column = units ? mark.position.column + units : 0;
		}
		TML_AUTO(tml_lines_deinit) struct tml_lines lines = { 0 };
		assert_ok(tml_lines_init(&lines, tml_buf_text(&text)));
		for (size_t i = 0; i < TML_COUNT(marks); i++) {
			uint32_t offset;
			assert_true(tml_lines_offset(&lines, marks[i].position, &offset));
			assert_int_equal(offset, marks[i].offset);
			assert_int_equal(tml_position_compare(tml_lines_position(&lines, offset),
							      marks[i].position),
					 0);
		}
	}
}

static void some_positions_do_not_exist(void **state)
{
	(void)state;
	static const struct {
		const char *name;
		struct tml_position position;
		bool exists;
	} cases[] = {
		{ "the end of a line", { 0, 2 }, true }, { "beyond it", { 0, 3 }, false },
		{ "half a character", { 1, 1 }, false }, { "the end of the text", { 1, 2 }, true },
		{ "beyond that", { 2, 0 }, false },
	};
	TML_AUTO(tml_lines_deinit) struct tml_lines lines = { 0 };
	assert_ok(tml_lines_init(&lines, tml_text_of("ab\r😀")));
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		uint32_t offset;
		if (tml_lines_offset(&lines, cases[i].position, &offset) != cases[i].exists)
			fail_msg("%s", cases[i].name);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(positions_and_offsets_agree),
		cmocka_unit_test(some_positions_do_not_exist),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
