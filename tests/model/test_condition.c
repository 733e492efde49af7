#include <math.h>

#include "model/condition.h"
#include "support/unit.h"

static struct tml_condition parse(const char *typed, struct tml_arena *arena)
{
	struct tml_condition condition;
	assert_ok(tml_condition_parse(typed, arena, &condition));
	return condition;
}

static void splits_name_operator_and_value(void **state)
{
	(void)state;
	static const struct {
		const char *typed, *name, *text;
		enum tml_operator op;
	} cases[] = {
		{ "id=57", "id", "57", TML_OP_EQUAL },
		{ " id == 57 ", "id", "57", TML_OP_EQUAL },
		{ "a.b!=x y", "a.b", "x y", TML_OP_NOT_EQUAL },
		{ "ret<-1", "ret", "-1", TML_OP_LESS },
		{ "a<=a=b", "a", "a=b", TML_OP_LESS_EQUAL },
		{ "a>' b '", "a", " b ", TML_OP_GREATER },
		{ "a>=\"\"", "a", "", TML_OP_GREATER_EQUAL },
		{ "a= <idle>", "a", "<idle>", TML_OP_EQUAL },
		{ "a~'*", "a", "'*", TML_OP_GLOB },
	};
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		struct tml_condition condition = parse(cases[i].typed, &arena);
		assert_string_equal(condition.name, cases[i].name);
		assert_string_equal(condition.text, cases[i].text);
		assert_int_equal(condition.op, cases[i].op);
	}
}

static void refuses_what_is_malformed(void **state)
{
	(void)state;
	static const char *const cases[][2] = {
		{ "", "not a condition" },     { "name", "not a condition" },
		{ "=3", "not a condition" },   { "a= ", "not a condition" },
		{ "a=>3", "no operator =>;" }, { "a!~b", "no operator !~;" },
	};
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		struct tml_condition condition;
		assert_error(tml_condition_parse(cases[i][0], &arena, &condition), TML_ERROR_USAGE,
			     cases[i][1]);
	}
}

static void compares_integers_exactly(void **state)
{
	(void)state;
	static const struct {
		__int128 value;
		const char *typed;
		bool holds;
	} cases[] = {
		{ UINT64_MAX, "a=18446744073709551615", true },
		{ UINT64_MAX - 1, "a=0xFFFFffffFFFFffff", false },
		{ UINT64_MAX, "a=-1", false },
		{ INT64_MIN, "a<-9223372036854775807", true },
		{ 1798201028261251503, "a=1798201028.261251503s", true },
		{ 1798201028261251504, "a=1798201028.261251503s", false },
		{ 10000000, "a>10ms", false },
		{ 10000000, "a>=10 ms", true },
		{ 1500, "a=1.5µs", true },
		{ 1500, "a=15e2", true },
		{ 10, "a=010", true },
		{ 1, "a<1.5", true },
		{ 2, "a<=1.5", false },
		{ 2, "a<1e40", true },
		{ -12, "a~-1*", true },
		{ 0, "a=zero", false },
		{ 0, "a!=zero", true },
		{ 0, "a<1x", false },
		{ 0, "a=0x", false },
		{ 0, "a=.", false },
		{ 1, "a=1e", false },
	};
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		struct tml_condition condition = parse(cases[i].typed, &arena);
		if (tml_condition_holds_integer(&condition, cases[i].value) != cases[i].holds)
			fail_msg("case %zu: %s", i, cases[i].typed);
	}
}

static void compares_reals(void **state)
{
	(void)state;
	static const struct {
		double value;
		const char *typed;
		bool holds;
	} cases[] = {
		{ 0.1, "a=0.1", true },
		{ -2.5e-7, "a=-.25E-6", true },
		{ 0.30000000000000004, "a=0.30000000000000004", true },
		{ 50.5, "a>50", true },
		{ 1e300, "a<1e301", true },
		{ NAN, "a<=0", false },
		{ NAN, "a!=0", true },
		{ 12.25, "a~12.2*", true },
	};
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		struct tml_condition condition = parse(cases[i].typed, &arena);
		if (tml_condition_holds_real(&condition, cases[i].value) != cases[i].holds)
			fail_msg("case %zu: %s", i, cases[i].typed);
	}
}

static void compares_text(void **state)
{
	(void)state;
	static char long_text[5000];
	memset(long_text, 'x', sizeof(long_text));
	static const struct {
		struct tml_text value;
		const char *typed;
		bool holds;
	} cases[] = {
		{ { "readv", 4 }, "a=read", true },
		{ { "readv", 5 }, "a=read", false },
		{ { "readv", 4 }, "a~*d", true },
		{ { "readv", 5 }, "a=read*", false },
		{ { "10", 2 }, "a<9", true },
		{ { "[timer]", 7 }, "a~[timer]", true },
		{ { NULL, 0 }, "a=''", true },
		{ { long_text, sizeof(long_text) }, "a~x*x", true },
	};
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		struct tml_condition condition = parse(cases[i].typed, &arena);
		if (tml_condition_holds_text(&condition, cases[i].value) != cases[i].holds)
			fail_msg("case %zu: %s", i, cases[i].typed);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(splits_name_operator_and_value),
		cmocka_unit_test(refuses_what_is_malformed),
		cmocka_unit_test(compares_integers_exactly),
		cmocka_unit_test(compares_reals),
		cmocka_unit_test(compares_text),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
