#include <locale.h>

#include "support/unit.h"
#include "write/escape.h"
#include "write/layout.h"

#define RIGHT_TO_LEFT_OVERRIDE "\xe2\x80\xae"
#define POP_DIRECTION "\xe2\x80\xac"

static void terminal_shows_all_and_obeys_nothing(void **state)
{
	(void)state;
	static const struct {
		const char *text, *shown;
		size_t width;
	} cases[] = {
		{ "a\\b \"c\"", "a\\b \"c\"", 7 },
		{ "\033[2J\a\x7f", "\\x1b[2J\\x07\\x7f", 15 },
		{ "a\tb\r\n", "a\\tb\\r\\n", 8 },
		{ "\xc2\x9b", "\\u009b", 6 },
		{ RIGHT_TO_LEFT_OVERRIDE POP_DIRECTION, "\\u202e\\u202c", 12 },
		{ "é日本e\xcc\x81", "é日本e\xcc\x81", 6 },
		{ "\xff\xe6\x97", "\\xff\\xe6\\x97", 12 },
		{ "\xc0\xaf", "\\xc0\\xaf", 8 },		    // overlong
		{ "\xed\xa0\x80", "\\xed\\xa0\\x80", 12 },	    // a surrogate
		{ "\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80", 16 }, // past U+10FFFF
	};
	TML_AUTO(tml_buf_deinit) struct tml_buf buf = { 0 };
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		buf.size = 0;
		size_t width = tml_escape_terminal(&buf, tml_text_of(cases[i].text));
		assert_string_equal(tml_buf_string(&buf), cases[i].shown);
		assert_int_equal(width, cases[i].width);
	}
}

static void formats_keep_text_as_text(void **state)
{
	(void)state;
	static const struct {
		void (*escape)(struct tml_buf *, struct tml_text);
		const char *text, *escaped;
	} cases[] = {
		{ tml_escape_tsv, "a\tb\\c\r\n\"\033\xff", "a\\tb\\\\c\\r\\n\"\033\xff" },
		{ tml_escape_csv, "plain a=b", "plain a=b" },
		{ tml_escape_csv, "a,b", "\"a,b\"" },
		{ tml_escape_csv, "a;=b", "\"a;=b\"" },
		{ tml_escape_csv, "\"a\"\n", "\"\"\"a\"\"\n\"" },
		{ tml_escape_csv, "=1+1", "'=1+1" },
		{ tml_escape_csv, "-bash", "'-bash" },
		{ tml_escape_csv, " +1", "' +1" },
		{ tml_escape_csv, "\t@A(1,2)", "\"'\t@A(1,2)\"" },
		{ tml_escape_printable, "a\\é<\n\xff\xef\xbb\xbf", "a\\é<\\n\\xff\\ufeff" },
		{ tml_escape_xml, "<&T as \"é\">]]>", "&lt;&amp;T as &quot;é&quot;&gt;]]&gt;" },
		{ tml_escape_xml, "\x01\t\xff\xef\xbf\xbf", "\\x01\\t\\xff\\uffff" },
		{ tml_escape_json, "\"\\\n\033é😀", "\"\\\"\\\\\\n\\u001bé😀\"" },
		{ tml_escape_json, "\xff\xc2\x9b", "\"\\ufffd\\u009b\"" },
	};
	TML_AUTO(tml_buf_deinit) struct tml_buf buf = { 0 };
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		buf.size = 0;
		cases[i].escape(&buf, tml_text_of(cases[i].text));
		assert_string_equal(tml_buf_string(&buf), cases[i].escaped);
	}
}

/** Long text is scanned a word at a time, and a lone byte is not. */
static void any_byte_is_found_at_any_place(void **state)
{
	(void)state;
	TML_AUTO(tml_buf_deinit) struct tml_buf alone = { 0 };
	TML_AUTO(tml_buf_deinit) struct tml_buf among = { 0 };
	for (int byte = 0; byte < 256; byte++) {
		for (size_t place = 0; place < 16; place++) {
			char text[] = "~~~~~~~~        ";
			text[place] = (char)byte;
			alone.size = among.size = 0;
			tml_escape_json(&alone, (struct tml_text){ text + place, 1 });
			tml_escape_json(&among, (struct tml_text){ text, 16 });
			assert_int_equal(among.size, alone.size + 15);
			assert_memory_equal(among.data + 1 + place, alone.data + 1, alone.size - 2);
		}
	}
}

static void paragraphs_break_at_spaces(void **state)
{
	(void)state;
	TML_AUTO(tml_buf_deinit) struct tml_buf buf = { 0 };
	tml_buf_puts(&buf, "> ");
	tml_layout_paragraph(&buf, tml_text_of("one  two six unbreakable 日本語 x y"), 2, 10);
	assert_string_equal(tml_buf_string(&buf),
			    "> one  two\n  six\n  unbreakable\n  日本語 x\n  y\n");
}

int main(void)
{
	setlocale(LC_CTYPE, "C.UTF-8");
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(terminal_shows_all_and_obeys_nothing),
		cmocka_unit_test(formats_keep_text_as_text),
		cmocka_unit_test(any_byte_is_found_at_any_place),
		cmocka_unit_test(paragraphs_break_at_spaces),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
