/** Messages, lines, limits and variables. test_tomllib.py holds the grammar to another parser. */
#include "base/buf.h"
#include "codec/toml.h"
#include "support/unit.h"

static char *const environment[] = {
	"HOSTS=2", "HOST=db", "EMPTY=", "LINES=a\nb\nc", "DOLLAR=$HOST", "LIST=\"x\", \"y\"", NULL,
};

static struct tml_error *parse(const char *text, struct tml_arena *arena,
			       const struct tml_toml **ret)
{
	struct tml_document document = { "a.conf", tml_text_of(text) };
	return tml_toml_parse(&document, environment, arena, ret);
}

static void errors_give_line_and_cause(void **state)
{
	(void)state;
	static const char *const cases[][2] = {
		{ "\n\na = \"x\nb = 1", "a.conf: line 3: a string does not end; close it with \"" },
		{ "a = '''x\n\n", "line 1: a string does not end; close it with '''" },
		{ "a = [\n1\n2]", "line 3: '2' is out of place; write a comma, or ] to close the "
				  "array of line 1" },
		{ "a = [1,\n", "line 2: the file ends early" },
		{ "a =\n", "line 1: the line ends early; write a value" },
		{ "a = 1\r\n\r\na = 2", "line 3: 'a' is defined already, as an integer on line 1" },
		{ "[[a]]\n[a]", "line 2: 'a' is defined already, as an array of tables on line 1" },
		{ "[[a]\n", "line 1: ']' is out of place; close the header with ]]" },
		{ "a: 1", "':' is out of place; write KEY = VALUE" },
		{ "a = 10s", "put text in quotes" },
		{ "a = True", "is not true, false" },
		{ "a = 9223372036854775808", "a number of 64 bits" },
		{ "a = \"C:\\pmu\"", "a backslash starts no escape" },
		{ "a = \"C:\\Users\"", "\\U needs the 8 hexadecimal digits" },
		{ "a = \xe2\x80\x9cx\xe2\x80\x9d", "(U+201C) is out of place" },
		{ "a = \"\xe9\"", "the byte 0xe9 is not UTF-8" },
		{ "# old Mac\ra = 1\r", "line 1: a line ends in CR alone" },
		{ "a = 1 b = 2", "'b' is out of place; end the line here" },
		{ "\na = ${PORT}", "line 2: ${PORT} is not set; set it in the environment" },
		{ "\na = '${PORT?say which}'", "line 2: $PORT is not set: say which; set it" },
		{ "a = '${EMPTY:?}'", "line 1: $EMPTY is empty; set it" },
		{ "a = '''${LINES}'''\nb =", "line 2: the file ends early" },
	};
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	const struct tml_toml *root;
	for (size_t i = 0; i < TML_COUNT(cases); i++)
		assert_error(parse(cases[i][0], &arena, &root), TML_ERROR_DAMAGED, cases[i][1]);
}

static void errors_quote_no_password(void **state)
{
	(void)state;
	static const char *const cases[] = { "p = hunter2", "p = \"hunter2", "p = \"\\hunter2\"" };
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	const struct tml_toml *root;
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		TML_AUTO(tml_error_drop) struct tml_error *err = parse(cases[i], &arena, &root);
		assert_non_null(err);
		assert_null(strstr(tml_error_message(err), "unter"));
	}
}

static void variables_are_replaced(void **state)
{
	(void)state;
	static const char *const cases[][2] = {
		{ "a = '${HOST}:$HOST.$HOSTS'", "db:db.2" },
		{ "a = '${NONE} $NONE $HOST_'", "${NONE} $NONE $HOST_" },
		{ "a = '${NONE-x}|${EMPTY-x}|${HOST-x}'", "x||db" },
		{ "a = '${NONE:-x}|${EMPTY:-x}|${HOST:-x}'", "x|x|db" },
		{ "a = '${NONE+x}|${EMPTY+x}|${EMPTY:+x}|${HOST:+x}'", "|x||x" },
		{ "a = '${EMPTY?no}|${HOST:?no}'", "|db" },
		{ "a = '${NONE:-${EMPTY:-{$HOST}}}!'", "{db}!" },
		{ "a = '${HOST:-${NONE?unused}}'", "db" },
		{ "a = '$$HOST $${HOST}'", "$HOST ${HOST}" },
		{ "a = '^x$ ${1} $1 ${} ${HOST ${HOST:x} ${HOST:-'",
		  "^x$ ${1} $1 ${} ${HOST ${HOST:x} ${HOST:-" },
		{ "a = '${DOLLAR}'", "$HOST" },
		{ "a = \"#\\\"$HOST\" # ${NONE?} '", "#\"db" },
		{ "a = '''\n# ${LINES}'''", "# a\nb\nc" },
		{ "# caf\xe9\na = \"\\/\"", "/" },
	};
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		const struct tml_toml *root = NULL;
		assert_ok(parse(cases[i][0], &arena, &root));
		assert_string_equal(tml_toml_get(root, "a")->text.data, cases[i][1]);
	}
}

static void values_know_their_lines(void **state)
{
	(void)state;
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	const struct tml_toml *root = NULL;
	assert_ok(parse("key = '''$LINES\n'''\n"
			"[[t]]\n"
			"list = [$LIST, # why\n"
			"  ${HOSTS}]\n"
			"tags = {\n"
			"  $HOST = true,\n"
			"}\n",
			&arena, &root));
	const struct tml_toml *table = tml_toml_get(root, "t")->first;
	const struct tml_toml *list = tml_toml_get(table, "list"), *third = list->first->next->next;
	assert_int_equal(table->line, 3);
	assert_int_equal(list->count, 3);
	assert_int_equal(list->first->line, 4);
	assert_int_equal(third->line, 5);
	assert_int_equal(third->integer, 2);
	assert_int_equal(tml_toml_get(tml_toml_get(table, "tags"), "db")->line, 7);
	assert_null(tml_toml_get(list, "x"));
}

static void nesting_is_limited(void **state)
{
	(void)state;
	static const char *const cases[][2] = {
		{ "a = ", "[" }, { "a = ", "{a=" },    { "", "a." },
		{ "[", "a." },	 { "a = '", "${A:-" },
	};
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
		tml_buf_puts(&text, cases[i][0]);
		for (int depth = 0; depth < 100000; depth++)
			tml_buf_puts(&text, cases[i][1]);
		const struct tml_toml *root;
		assert_error(parse(tml_buf_string(&text), &arena, &root), TML_ERROR_FORMAT,
			     "deeper than the limit of 64");
	}
}

static void expansion_is_limited(void **state)
{
	(void)state;
	TML_AUTO(tml_buf_deinit) struct tml_buf variable = { 0 };
	tml_buf_printf(&variable, "A=%*s", 1 << 20, "");
	char *const wide[] = { (char *)tml_buf_string(&variable), NULL };
	struct tml_document document = { "a.conf",
					 tml_text_of("$A$A$A$A$A$A$A$A$A$A$A$A$A$A$A$A$A") };
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	const struct tml_toml *root;
	assert_error(tml_toml_parse(&document, wide, &arena, &root), TML_ERROR_FORMAT, "16 MiB");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(errors_give_line_and_cause),
		cmocka_unit_test(errors_quote_no_password),
		cmocka_unit_test(variables_are_replaced),
		cmocka_unit_test(values_know_their_lines),
		cmocka_unit_test(nesting_is_limited),
		cmocka_unit_test(expansion_is_limited),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
