#include "codec/json.h"
#include "support/unit.h"

static struct tml_error *parse(const char *text, struct tml_arena *arena, struct tml_json **ret)
{
	struct tml_document document = { "a.json", tml_text_of(text) };
	return tml_json_parse(&document, 0, document.text.size, arena, ret);
}

static void integers_are_exact(void **state)
{
	(void)state;
	static const struct {
		const char *text;
		uint64_t bits;
		bool negative;
	} cases[] = {
		{ "0", 0, false },
		{ "-0", 0, false },
		{ "-1", UINT64_MAX, true },
		{ "9007199254740993", (UINT64_C(1) << 53) + 1, false },
		{ "18446744073709551615", UINT64_MAX, false },
		{ "-9223372036854775808", UINT64_C(1) << 63, true },
	};
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		struct tml_json *value;
		assert_ok(parse(cases[i].text, &arena, &value));
		assert_int_equal(value->kind, TML_JSON_INTEGER);
		assert_int_equal(value->integer.bits, cases[i].bits);
		assert_int_equal(value->integer.negative, cases[i].negative);
	}
}

static void other_numbers_stay_as_written(void **state)
{
	(void)state;
	static const char *const cases[] = { "1.0", "1e3", "18446744073709551616",
					     "-9223372036854775809" };
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		struct tml_json *value;
		assert_ok(parse(cases[i], &arena, &value));
		assert_int_equal(value->kind, TML_JSON_NUMBER);
		assert_string_equal(value->text.data, cases[i]);
	}
}

static void a_tree_keeps_order_and_places(void **state)
{
	(void)state;
	struct tml_document document = {
		"a.json", tml_text_of("junk{\"b\": [true, null],\n\"a\": \"\\u00e9\"}junk")
	};
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	struct tml_json *object;
	assert_ok(tml_json_parse(&document, 4, document.text.size - 4, &arena, &object));
	assert_int_equal(object->count, 2);
	assert_int_equal(object->offset, 4);
	const struct tml_json *b = object->first, *a = b->next;
	assert_string_equal(b->key, "b");
	assert_int_equal(b->offset, 10);
	assert_true(b->first->truth);
	assert_null(b->first->key);
	assert_int_equal(b->first->next->kind, TML_JSON_NULL);
	assert_string_equal(a->text.data, "\xc3\xa9");
	assert_int_equal(tml_document_line(&document, a->offset), 2);
	assert_null(a->next);
}

static void errors_give_the_line(void **state)
{
	(void)state;
	static const struct {
		const char *text, *words;
	} cases[] = {
		{ "", "a.json: line 1: " TML_JSON_ENDS_EARLY },
		{ "[1,\n2", "a.json: line 2: " TML_JSON_ENDS_EARLY },
		{ "{\n\"a", "a.json: line 2: " TML_JSON_ENDS_EARLY },
		{ "{\"a\": 1,\n\n}\n\n", "a.json: line 3: JSON parse error" },
		{ "{}\n{}", "a.json: line 2: JSON parse error" },
	};
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		struct tml_json *value;
		assert_error(parse(cases[i].text, &arena, &value), TML_ERROR_DAMAGED,
			     cases[i].words);
	}
}

static void depth_is_limited(void **state)
{
	(void)state;
	char text[2 * TML_JSON_MAX_DEPTH + 1] = "";
	memset(text, '[', TML_JSON_MAX_DEPTH);
	memset(text + TML_JSON_MAX_DEPTH, ']', TML_JSON_MAX_DEPTH);
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	struct tml_json *value;
	assert_ok(parse(text, &arena, &value));
	text[TML_JSON_MAX_DEPTH] = '[';
	assert_error(parse(text, &arena, &value), TML_ERROR_FORMAT, "nests deeper than 512");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(integers_are_exact),
		cmocka_unit_test(other_numbers_stay_as_written),
		cmocka_unit_test(a_tree_keeps_order_and_places),
		cmocka_unit_test(errors_give_the_line),
		cmocka_unit_test(depth_is_limited),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
