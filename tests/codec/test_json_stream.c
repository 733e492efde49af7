#include "codec/json_stream.h"
#include "support/unit.h"

#define CONTENT(text) ((struct tml_content){ "a.json", (text).size, (text).data, .fd = -1 })

static void loops_skip_what_they_do_not_read(void **state)
{
	(void)state;
	struct tml_text text = tml_text_of(
		"{\"a\": {\"id\": 1, \"b\": [[2], {}]}, \"list\": [3, [9], 4, 9], \"id\": 5}");
	TML_AUTO(tml_json_stream_deinit)
	struct tml_json_stream json = { .content = &CONTENT(text) };
	tml_json_start(&json);
	int64_t digits = 0;
	tml_json_each(&json, TML_JSON_OBJECT) {
		if (tml_json_key_is(&json, "id"))
			digits = 10 * digits + tml_json_int(&json);
		if (!tml_json_key_is(&json, "list"))
			continue;
		tml_json_each(&json, TML_JSON_ARRAY) {
			if (tml_json_is(&json, TML_JSON_INTEGER))
				digits = 10 * digits + tml_json_int(&json);
			if (digits == 34)
				break;
		}
	}
	assert_int_equal(json.value->offset, text.size - 1);
	assert_ok(tml_json_finish(&json));
	assert_int_equal(digits, 345);
}

static void decimals_scale_exactly(void **state)
{
	(void)state;
	static const struct {
		const char *text;
		int exponent;
		int64_t value;
	} cases[] = {
		{ "1700000000123456.789", 3, 1700000000123456789 },
		{ "-4", 3, -4000 },
		{ "1.0005", 3, 1001 },
		{ "-1.0005", 3, -1001 },
		{ "1.00049", 3, 1000 },
		{ "1e-9", 9, 1 },
		{ "2.5E+3", 6, 2500000000 },
		{ "1e-300", 9, 0 },
		{ "0.1000000000000000055511151231257827021181583404541015625", 9, 100000000 },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		struct tml_text text = tml_text_of(cases[i].text);
		TML_AUTO(tml_json_stream_deinit)
		struct tml_json_stream json = { .content = &CONTENT(text) };
		tml_json_start(&json);
		assert_int_equal(tml_json_scaled(&json, cases[i].exponent), cases[i].value);
		assert_ok(tml_json_finish(&json));
	}
}

static void what_precedes_damage_is_delivered(void **state)
{
	(void)state;
	static const struct {
		const char *text;
		bool may_stay_open;
		int64_t sum;
		const char *words;
	} cases[] = {
		{ "[1, 2.0, 3e1]", false, 33, NULL },
		{ "[1, 2,\n", true, 3, NULL },
		{ "[1, 2, 34", false, 3, "a.json: byte 9: " TML_JSON_ENDS_EARLY },
		{ "", false, 0, "byte 0: " TML_JSON_ENDS_EARLY },
		{ "[1, 2; 4]", false, 3, "byte 5: JSON lexical error" },
		{ "[1] 2", false, 1, "JSON parse error: trailing garbage" },
		{ "[1, 2.5, 4]", false, 1, "byte 6: this value should be an integer" },
		{ "[1, 9223372036854775808]", false, 1, "should be an integer" },
		{ "[1, 1e99999]", false, 1, "should be a number of a usual size" },
		{ "[1, 2, -4,\n8, 016, 32]", false, 7, "JSON parse error" },
		{ "[1, 2, 4,, 8]", false, 7, "byte 9: JSON parse error" },
		{ "[1, 2, 4, ]", false, 7, "byte 10: JSON parse error" },
		{ "[1, 2, 4, -, 8]", false, 7, "JSON lexical error" },
		{ "[1, 2, 4, 18446744073709551617, 8]", false, 7, "byte 29: this value should be" },
		{ "{}", false, 0, "byte 0: this value should be an array" },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		struct tml_text text = tml_text_of(cases[i].text);
		TML_AUTO(tml_json_stream_deinit)
		struct tml_json_stream json = { &CONTENT(text),
						.may_stay_open = cases[i].may_stay_open };
		tml_json_start(&json);
		int64_t sum = 0;
		tml_json_each(&json, TML_JSON_ARRAY)
			sum += tml_json_int(&json);
		assert_int_equal(sum, cases[i].sum);
		if (cases[i].words)
			assert_error(tml_json_finish(&json), TML_ERROR_DAMAGED, cases[i].words);
		else
			assert_ok(tml_json_finish(&json));
	}
}

static void integers_of_a_run_know_their_places(void **state)
{
	(void)state;
	struct tml_text text = tml_text_of("[1,22, 333,-4,5]");
	TML_AUTO(tml_json_stream_deinit)
	struct tml_json_stream json = { .content = &CONTENT(text) };
	tml_json_start(&json);
	const uint64_t *offset = (const uint64_t[]){ 1, 4, 9, 12, 14 };
	tml_json_each(&json, TML_JSON_ARRAY)
		assert_int_equal(json.value->offset, *offset++);
	assert_ok(tml_json_finish(&json));
}

static void depth_is_limited(void **state)
{
	(void)state;
	char brackets[TML_JSON_MAX_DEPTH + 1];
	memset(brackets, '[', sizeof(brackets));
	const struct tml_content content = CONTENT(TML_BYTES_OF(brackets));
	TML_AUTO(tml_json_stream_deinit) struct tml_json_stream usual = { .content = &content };
	tml_json_start(&usual);
	assert_error(tml_json_finish(&usual), TML_ERROR_FORMAT, "byte 512: JSON nests deeper");
}

static void a_range_may_hold_any_bytes(void **state)
{
	(void)state;
	struct tml_text text = tml_text_of("junk\"a\xff\\n\"junk");
	TML_AUTO(tml_json_stream_deinit)
	struct tml_json_stream json = { &CONTENT(text), .begin = 4, .end = text.size - 4 };
	tml_json_start(&json);
	assert_true(tml_json_string_is(&json, "a\xff\n"));
	assert_ok(tml_json_finish(&json));
}

static void put_string(struct tml_buf *buf, uint64_t *seed)
{
	static const char *const parts[] = { "a", "bcd", "\\n", "\\u00e9", "\xc3\xa9", "[1, 2,3," };
	tml_buf_putc(buf, '"');
	for (uint64_t n = random_below(seed, random_below(seed, 3000) ? 6 : 60000); n; n--)
		tml_buf_puts(buf, parts[random_below(seed, TML_COUNT(parts))]);
	tml_buf_putc(buf, '"');
}

/** Mostly the plain integers that go past yajl. */
static void put_run(struct tml_buf *buf, uint64_t *seed)
{
	static const char *const oddities[] = { "-0", "0.5", "9223372036854775808", "\"1,2,\"",
						"7 " };
	static const char *const commas[] = { ",", ",", ", ", ",\r\n\t" };
	tml_buf_putc(buf, '[');
	for (uint64_t n = random_below(seed, random_below(seed, 1000) ? 8 : 20000); n; n--) {
		uint64_t limit = UINT64_C(1) << random_below(seed, 64);
		if (random_below(seed, 50))
			tml_buf_put_int(buf, (int64_t)random_below(seed, limit) - 100);
		else
			tml_buf_puts(buf, oddities[random_below(seed, TML_COUNT(oddities))]);
		tml_buf_puts(buf, n > 1 ? commas[random_below(seed, TML_COUNT(commas))] : "");
	}
	tml_buf_putc(buf, ']');
}

static void put_value(struct tml_buf *buf, uint64_t *seed, int depth)
{
	static const char *const words[] = { "null", "true", "false", "-12.5e3", "1234567890123" };
	uint64_t choice = depth ? random_below(seed, depth < 4 ? 4 : 2) : 3;
	if (choice == 0) {
		tml_buf_puts(buf, words[random_below(seed, TML_COUNT(words))]);
	} else if (choice == 1 && !random_below(seed, 4)) {
		put_run(buf, seed);
	} else if (choice == 1) {
		put_string(buf, seed);
	} else {
		tml_buf_putc(buf, choice == 2 ? '[' : '{');
		for (uint64_t n = depth ? random_below(seed, 4) : 5000; n; n--) {
			if (choice == 3) {
				put_string(buf, seed);
				tml_buf_puts(buf, " : ");
			}
			put_value(buf, seed, depth + 1);
			tml_buf_puts(buf, n > 1 ? "," : "");
		}
		tml_buf_putc(buf, choice == 2 ? ']' : '}');
	}
}

static void assert_text(struct tml_text text, const char *string)
{
	assert_true(tml_text_equal(text, tml_text_of(string ? string : "")));
}

static void assert_same(struct tml_json_stream *json, const struct tml_json *tree)
{
	const struct tml_json_token *token = json->value;
	assert_int_equal(token->kind, tree->kind);
	assert_text(token->key, tree->key);
	if (tree->kind == TML_JSON_ARRAY || tree->kind == TML_JSON_OBJECT) {
		assert_int_equal(token->offset, tree->offset);
		uint32_t depth = tml_json_enter(json, tree->kind);
		for (const struct tml_json *item = tree->first; item; item = item->next) {
			assert_true(tml_json_next(json, depth));
			assert_same(json, item);
		}
		assert_false(tml_json_next(json, depth));
	} else if (tree->kind == TML_JSON_STRING || tree->kind == TML_JSON_NUMBER) {
		assert_text(token->text, tree->text.data);
	} else if (tree->kind == TML_JSON_INTEGER) {
		assert_int_equal(token->integer.bits, tree->integer.bits);
		assert_int_equal(token->integer.negative, tree->integer.negative);
	} else if (tree->kind == TML_JSON_BOOL) {
		assert_int_equal(token->truth, tree->truth);
	}
}

static void pieces_may_end_anywhere(void **state)
{
	(void)state;
	for (uint64_t round = 0; round < 20; round++) {
		uint64_t seed = round;
		TML_AUTO(tml_buf_deinit) struct tml_buf buf = { 0 };
		put_value(&buf, &seed, 0);
		struct tml_document document = { "a.json", tml_buf_text(&buf) };
		TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
		struct tml_json *whole;
		assert_ok(tml_json_parse(&document, 0, buf.size, &arena, &whole));
		TML_AUTO(tml_json_stream_deinit)
		struct tml_json_stream json = { .content = &CONTENT(document.text) };
		tml_json_start(&json);
		assert_same(&json, whole);
		assert_ok(tml_json_finish(&json));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(loops_skip_what_they_do_not_read),
		cmocka_unit_test(decimals_scale_exactly),
		cmocka_unit_test(what_precedes_damage_is_delivered),
		cmocka_unit_test(integers_of_a_run_know_their_places),
		cmocka_unit_test(depth_is_limited),
		cmocka_unit_test(a_range_may_hold_any_bytes),
		cmocka_unit_test(pieces_may_end_anywhere),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
