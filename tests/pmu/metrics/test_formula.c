#include <math.h>

#include "base/buf.h"
#include "pmu/metrics/formula.h"
#include "support/unit.h"

enum {
	MAX_VARIABLES = 8
};

/** The variables that the tests use. Any other was not counted. */
static struct tml_figure meaning(const struct tml_variable *variable)
{
	switch (variable->name.data[0]) {
	case 'a':
		return (struct tml_figure){ .number = variable->box == TML_ALL_BOXES ? 6 : 2 };
	case 'b':
		return (struct tml_figure){ .number = 3 };
	case 'z':
		return (struct tml_figure){ .number = 0 };
	case 'o':
		return (struct tml_figure){ .gap = TML_GAP_OPTIONAL_INPUT };
	case 'p':
		return (struct tml_figure){ .gap = TML_GAP_PENDING };
	default:
		return (struct tml_figure){ .gap = TML_GAP_INPUT, .input = variable->name.data[0] };
	}
}

static void prepare(const char *text, struct tml_formula *formula, struct tml_figure *inputs)
{
	assert_ok(tml_formula_parse(tml_text_of(text), formula));
	assert_true(formula->variables.count <= MAX_VARIABLES);
	for (size_t i = 0; i < formula->variables.count; i++)
		inputs[i] = meaning(&formula->variables.data[i]);
}

static struct tml_figure evaluate(const char *text)
{
	TML_AUTO(tml_formula_deinit) struct tml_formula formula = { 0 };
	struct tml_figure inputs[MAX_VARIABLES];
	prepare(text, &formula, inputs);
	return tml_formula_evaluate(&formula, inputs);
}

static void formulas_have_their_values(void **state)
{
	(void)state;
	static const struct {
		const char *text;
		double number;
	} cases[] = {
		{ "1e9", 1e9 },
		{ "1.5E-3+.5", 0.5015 },
		{ "\t( ( a ) )\r\n", 6 },
		{ "a - b - 1", 2 },
		{ "a / b / 2", 1 },
		{ "a + b * 2", 12 },
		{ "7 / 2", 3.5 },
		{ "a * -b", -18 },
		{ "-a + b", -3 },
		{ "min( a , b )", 3 },
		{ "max(1, a, b)", 6 },
		{ "a[0] + a", 8 },
		{ "a > = 6", 1 },
		{ "a <= 5", 0 },
		{ "a == 2 * b", 1 },
		{ "a != 6", 0 },
		{ "a > 70 | b > 2", 1 },
		{ "a > 5 & b > 10", 0 },
		{ "a > 5 && b < 10 || z", 1 },
		{ "1 | 0 & 0", 1 },
		{ "1 + 1 if z else 2 + 2", 4 },
		{ "1 if a else 2 if z else 3", 1 },
		{ "1 if z else 2 if z else 3", 3 },
		{ "min(1 if z else 9, a)", 6 },
		{ "a / z if z else b", 3 },
		{ "#NA if 0 > 2 else b", 3 },
		{ "b if a else x", 3 },
		{ "x > 1 & z", 0 },
		{ "a > 1 | x > 1", 1 },
		{ "a * o if o > = 0 else b", 3 },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		struct tml_figure got = evaluate(cases[i].text);
		if (got.gap || fabs(got.number - cases[i].number) > 1e-12)
			fail_msg("%s: %g, gap %d", cases[i].text, got.number, got.gap);
	}
	assert_false(signbit(evaluate("z * -1").number));
}

static void gaps_reach_the_result(void **state)
{
	(void)state;
	static const struct {
		const char *text;
		enum tml_gap gap;
	} cases[] = {
		{ "a / z", TML_GAP_DIVISION_BY_ZERO },
		{ "z / z", TML_GAP_DIVISION_BY_ZERO },
		{ "min(a / z, 1)", TML_GAP_DIVISION_BY_ZERO },
		{ "1 / (1 / z)", TML_GAP_DIVISION_BY_ZERO },
		{ "max(0, x)", TML_GAP_INPUT },
		{ "z * x", TML_GAP_INPUT },
		{ "1 if x > 0 else 1", TML_GAP_INPUT },
		{ "1 if x >= 0 else 2", TML_GAP_INPUT },
		{ "a > 1 & x > 1", TML_GAP_INPUT },
		{ "z | x", TML_GAP_INPUT },
		{ "p + x", TML_GAP_INPUT },
		{ "p * o", TML_GAP_OPTIONAL_INPUT },
		{ "x | p", TML_GAP_PENDING },
		{ "x if p else 1", TML_GAP_PENDING },
		{ "a * o", TML_GAP_OPTIONAL_INPUT },
		{ "o >= 1", TML_GAP_OPTIONAL_INPUT },
		{ "a - o >= 0", TML_GAP_OPTIONAL_INPUT },
		{ "1 / (1e300 * 1e300)", TML_GAP_OVERFLOW },
		{ "#NA + 1", TML_GAP_NOT_APPLICABLE },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		if (evaluate(cases[i].text).gap != cases[i].gap)
			fail_msg("%s: gap %d", cases[i].text, evaluate(cases[i].text).gap);
	}
	assert_int_equal(evaluate("a + (x if z else y)").input, 'y');
}

static void only_what_can_matter_is_needed(void **state)
{
	(void)state;
	static const struct {
		const char *text, *needed;
	} cases[] = {
		{ "x / 2 if a else y", "xa" },		{ "x / 2 if z else y", "zy" },
		{ "x if p > 1 else y", "xpy" },		{ "(x if z else y) + x", "xzy" },
		{ "(x if p else y) if z else 1", "z" }, { "x * o if o >= 0 else y", "oy" },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		TML_AUTO(tml_formula_deinit) struct tml_formula formula = { 0 };
		struct tml_figure inputs[MAX_VARIABLES];
		bool needs[MAX_VARIABLES];
		char needed[MAX_VARIABLES + 1] = "";
		prepare(cases[i].text, &formula, inputs);
		tml_formula_find_needs(&formula, inputs, needs);
		for (size_t j = 0; j < formula.variables.count; j++) {
			if (needs[j])
				needed[strlen(needed)] = formula.variables.data[j].name.data[0];
		}
		assert_string_equal(needed, cases[i].needed);
	}
}

static void refuse(const char *text, const char *words)
{
	TML_AUTO(tml_formula_deinit) struct tml_formula formula = { 0 };
	assert_error(tml_formula_parse(tml_text_of(text), &formula), TML_ERROR_FORMAT, words);
}

static void faults_have_a_place_and_a_cause(void **state)
{
	(void)state;
	refuse("", "character 1: expected a number, a name or '(', but it ends");
	refuse("a + * b", "character 5: expected a number, a name or '(' before '* b'");
	refuse("(a + b", "character 7: expected an operator or ')', but it ends");
	refuse("a + b)", "character 6: expected an operator before ')'");
	refuse("a b", "character 3: expected an operator");
	refuse("1,5 * a", "character 2: expected an operator");
	refuse("a ** 2", "character 4");
	refuse("a // 2", "character 4");
	refuse("a if b", "expected 'else'");
	refuse("a if else b", "character 6");
	refuse("min(a)", "expected ','");
	refuse("max(a, b", "expected ')'");
	refuse("2 * sqrt(a)", "character 5: the only functions are min and max");
	refuse("a < b < 3", "two comparisons need '&'");
	refuse("a[b]", "the number of a box");
	refuse("a[0.5]", "the number of a box");
	refuse("a[0", "expected ']'");
	refuse("1e999", "character 1");
	refuse("2ms", "character 1");
	refuse("#SMT_on", "character 1");
}

static const char *repeat(struct tml_buf *buf, const char *before, const char *after, int count)
{
	buf->size = 0;
	for (int i = 0; i < count; i++)
		tml_buf_puts(buf, before);
	tml_buf_puts(buf, "b");
	for (int i = 0; i < count; i++)
		tml_buf_puts(buf, after);
	return tml_buf_string(buf);
}

static void depth_is_limited_and_length_is_not(void **state)
{
	(void)state;
	TML_AUTO(tml_buf_deinit) struct tml_buf buf = { 0 };
	assert_true(evaluate(repeat(&buf, "(", ")", TML_FORMULA_MAX_DEPTH)).number == 3);
	refuse(repeat(&buf, "(", ")", TML_FORMULA_MAX_DEPTH + 1), "nests more than 200 deep");
	refuse(repeat(&buf, "min(1,", ")", 100000), "nests more than");
	refuse(repeat(&buf, "1 if z else ", "", 100000), "nests more than");
	assert_true(evaluate(repeat(&buf, "1+", "", 100000)).number == 100003);
}

/** Writes a random tree with no more parentheses than it needs, and returns its value or NaN. */
static double write_tree(struct tml_buf *buf, uint64_t *seed, int depth, int least_binding)
{
	static const char symbols[] = "|&<>+-*/";
	static const int bindings[] = { 1, 2, 3, 3, 4, 4, 5, 5 };
	if (!depth || !random_below(seed, 5)) {
		uint64_t leaf = random_below(seed, 9) + 1;
		tml_buf_put_uint(buf, leaf);
		return (double)leaf;
	}
	size_t which = random_below(seed, TML_COUNT(bindings));
	int binding = bindings[which];
	tml_buf_puts(buf, binding < least_binding ? "(" : "");
	double a = write_tree(buf, seed, depth - 1, binding + (binding == 3));
	tml_buf_putc(buf, symbols[which]);
	double b = write_tree(buf, seed, depth - 1, binding + 1);
	tml_buf_puts(buf, binding < least_binding ? ")" : "");
	double results[] = {
		a != 0 || b != 0,     a != 0 && b != 0, (a < b), (a > b), a + b, a - b, a * b,
		b != 0 ? a / b : NAN,
	};
	return isnan(a) || isnan(b) ? NAN : results[which];
}

static void random_trees_read_back(void **state)
{
	(void)state;
	uint64_t seed = 1;
	for (int i = 0; i < 2000; i++) {
		TML_AUTO(tml_buf_deinit) struct tml_buf buf = { 0 };
		double want = write_tree(&buf, &seed, 5, 0);
		struct tml_figure got = evaluate(tml_buf_string(&buf));
		if (!isnan(want) && (got.gap || got.number != want))
			fail_msg("%s: %g, and not %g", tml_buf_string(&buf), got.number, want);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(formulas_have_their_values),
		cmocka_unit_test(gaps_reach_the_result),
		cmocka_unit_test(only_what_can_matter_is_needed),
		cmocka_unit_test(faults_have_a_place_and_a_cause),
		cmocka_unit_test(depth_is_limited_and_length_is_not),
		cmocka_unit_test(random_trees_read_back),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
