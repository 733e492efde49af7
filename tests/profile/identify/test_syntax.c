#include "profile/identify/syntax.h"
#include "support/unit.h"

enum {
	SKIPPED = 77 // to Meson
};

struct marked {
	struct tml_buf text;
	TML_VEC(uint32_t) places;
};

static void marked_deinit(struct marked *marked)
{
	tml_buf_deinit(&marked->text);
	tml_vec_deinit(&marked->places);
}

/** Appends @p c. A `^` stands for no text, but marks where V8 would place a function. */
static void put_char(struct marked *marked, char c)
{
	if (c == '^')
		assert_true(tml_vec_push(&marked->places, (uint32_t)marked->text.size));
	else
		tml_buf_putc(&marked->text, c);
}

static void put_text(struct marked *marked, const char *text)
{
	while (*text)
		put_char(marked, *text++);
}

static struct tml_error *parse(const char *path, const struct marked *source,
			       const struct tml_offsets *wanted, struct tml_structure *ret)
{
	return tml_syntax_parse(&(struct tml_document){ path, tml_buf_text(&source->text) }, wanted,
				ret);
}

static const char *identify(const struct tml_structure *structure, uint32_t place,
			    struct tml_arena *arena)
{
	return tml_structure_identifier(structure, tml_structure_find(structure, place + 1), arena);
}

static void constructs_have_their_parts(void **state)
{
	(void)state;
	// The hashes are the SHA-1 of 'b c', `b + c(1, 2)`, `1` and "b ||\n    c".
	static const struct {
		const char *path, *source, *identifier;
	} cases[] = {
		{ "a.js", "function a() { function* b^() {} }", "{function:a}.{function:b}" },
		{ "a.js", "function a() {} function a^() {}", "{function:a:1}" },
		{ "a.js", "function __a^() {}", "{function:___a}" },
		{ "a.js", "export default async function ^() {}", "{function:default}" },
		{ "a.js", "export default class { m^() {} }", "{class:default}.{method:m}" },
		{ "a.js", "let a = function own^() {}", "{functionExpression:a}" },
		{ "a.js", "let a = x => ^y => z",
		  "{functionExpression:a}.{functionExpression:(anonymous:0)}" },
		{ "a.js", "let a = (^() => 1)", "{functionExpression:(anonymous:0)}" },
		{ "a.js", "let [a = ^() => 1] = b", "{functionExpression:(anonymous:0)}" },
		{ "a.js", "f({}, { m() {} }, class {}); a.b = ^() => 1",
		  "{functionExpression:(anonymous:2)}" },
		{ "a.js", "let a = { b: { c: ^() => 1 } }",
		  "{scope:(obj:a)}.{scope:(obj:b)}.{functionExpression:c}" },
		{ "a.js", "let a = { constructor^() {} }", "{scope:(obj:a)}.{method:constructor}" },
		{ "a.js", "class A { constructor^() {} }", "{class:A}.{constructor:constructor}" },
		{ "a.js", "class A { get b() {} set b^(v) {} }", "{class:A}.{set:b}" },
		{ "a.js", "class A { b() {} static async *b^() {} }",
		  "{class:A}.{method@static:b}" },
		{ "a.js", "class A { static^() {} }", "{class:A}.{method:static}" },
		{ "a.js", "class A { static #b = ^() => 1 }",
		  "{class:A}.{functionExpression@static:#b}" },
		{ "a.js", "let A = class { static {} static { f(^() => 1) } }",
		  "{classExpression:A}.{static:1}.{functionExpression:(anonymous:0)}" },
		{ "a.js", "class A { 'b c'^() {} }", "{class:A}.{method:(literal:cd701a2e)}" },
		{ "a.js", "class A { [ b+/**/c( 1,2 ) ]^() {} }",
		  "{class:A}.{method:(expression:1fe3b1e6)}" },
		{ "a.js", "if (a) {} if (b) f(^() => 1)",
		  "{scope:(if:0)}.{scope:(then)}.{functionExpression:(anonymous:0)}" },
		{ "a.js", "if (() => 1) {} if (b); else f(^() => 1)",
		  "{scope:(if:1)}.{scope:(else)}.{functionExpression:(anonymous:0)}" },
		{ "a.js", "for (;;) f(() => 1); for (a of b) f(^() => 1)",
		  "{scope:(for:1)}.{functionExpression:(anonymous:0)}" },
		{ "a.js", "do f(^() => 1); while (a)",
		  "{scope:(while:0)}.{functionExpression:(anonymous:0)}" },
		{ "a.js", "try { f(^() => 1) } finally {}",
		  "{scope:(try:0)}.{scope:(try)}.{functionExpression:(anonymous:0)}" },
		{ "a.js", "try {} catch { f(^() => 1) }",
		  "{scope:(try:0)}.{scope:(catch)}.{functionExpression:(anonymous:0)}" },
		{ "a.js", "try {} finally { f(^() => 1) }",
		  "{scope:(try:0)}.{scope:(finally)}.{functionExpression:(anonymous:0)}" },
		{ "a.js", "switch (a) { case 1: { f(^() => 1) } }",
		  "{scope:(switch:0)}.{scope:(case:356a192b)}.{functionExpression:(anonymous:0)}" },
		{ "a.js", "switch (a) { case b||\nc: f(^() => 1) }",
		  "{scope:(switch:0)}.{scope:(case:8d1138b0)}.{functionExpression:(anonymous:0)}" },
		{ "a.js", "switch (a) { case b||\r\nc: f(^() => 1) }",
		  "{scope:(switch:0)}.{scope:(case:8d1138b0)}.{functionExpression:(anonymous:0)}" },
		{ "a.js", "switch (a) { default: f(^() => 1) }",
		  "{scope:(switch:0)}.{scope:(case:default)}.{functionExpression:(anonymous:0)}" },
		{ "a.js", "{} { function a^() {} }", "{scope:(block:0)}.{function:a}" },
		{ "a.js", "function a() { __awaiter(this, function* ^() {}) }", "{function:a}" },
		{ "a.js", "var __rest = (this && this.__rest) || function ^(s) {}",
		  "{functionExpression:__rest}" },
		{ "a.js",
		  "(function (exports, require, module, __filename, __dirname) { function a^() {} })",
		  "{function:a}" },
		{ "a.js",
		  "({ a: function (module, exports, require, __dirname, __filename, jest) { function b^() {} } })",
		  "{function:b}" },
		{ "a.jsx", "let a = () => <b c={^() => 1}>it's</b>",
		  "{functionExpression:a}.{functionExpression:(anonymous:0)}" },
		{ "a.ts", "function a(b: 1): void; function a^(b: any) {}", "{function:a}" },
		{ "a.ts", "let a = <T>b, c = (^() => 1) as T",
		  "{functionExpression:(anonymous:0)}" },
		{ "a.ts", "namespace A.B { f(() => 1) } namespace A.B { function c^() {} }",
		  "{scope:(namespace:A.B:1)}.{function:c}" },
		{ "a.ts", "abstract class A<in T> { abstract b(): T; private b^() {} }",
		  "{class:A}.{method:b}" },
		{ "a.ts", "class A { @d(^() => 1) b() {} }",
		  "{class:A}.{method:b}.{functionExpression:(anonymous:0)}" },
		{ "a.tsx", "let a = <T,>(b: T) => <c d={^() => 1} />",
		  "{functionExpression:a}.{functionExpression:(anonymous:0)}" },
	};
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		TML_AUTO(marked_deinit) struct marked source = { 0 };
		TML_AUTO(tml_structure_deinit) struct tml_structure structure = { 0 };
		put_text(&source, cases[i].source);
		assert_ok(parse(cases[i].path, &source, NULL, &structure));
		uint32_t place = source.places.data[0];
		const char *got = identify(&structure, place, &arena);
		if (strcmp(got + strlen("{root}."), cases[i].identifier) != 0 ||
		    structure.has_error || !tml_map_get(&structure.heads, place))
			fail_msg("%s: %s", cases[i].source, got);
	}
}

static void a_function_fits_only_under_its_own_name(void **state)
{
	(void)state;
	static const struct {
		const char *source, *name;
		bool fits;
	} cases[] = {
		{ "function draw^() {}", "draw", true },
		{ "function draw^() {}", "redraw", false },
		{ "function ^draw() {}", "draw", false },
		{ "function \\u0061^() {}", "a", true },
		{ "a.b = function ^() {}", "a.b", true },
		{ "a.b = function c^() {}", "a.b", false },
		{ "class A { get size^() {} }", "get size", true },
		{ "class A { add^() {} }", "sub", false },
		{ "class A { constructor^() {} }", "A", true },
		{ "export ^class A {}", "A", true },
		{ "a = ^async b => 1", "a", true },
		{ "a = <a onClick={^() => 1}>it's</a>", "onClick", true },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		TML_AUTO(marked_deinit) struct marked source = { 0 };
		TML_AUTO(tml_structure_deinit) struct tml_structure structure = { 0 };
		put_text(&source, cases[i].source);
		assert_ok(parse("a.js", &source, NULL, &structure));
		if (tml_structure_has_head(&structure, source.places.data[0], cases[i].name) !=
		    cases[i].fits)
			fail_msg("%s as %s", cases[i].source, cases[i].name);
	}
}

static void a_syntax_error_spares_what_is_before_it(void **state)
{
	(void)state;
	TML_AUTO(marked_deinit) struct marked source = { 0 };
	TML_AUTO(tml_structure_deinit) struct tml_structure structure = { 0 };
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	put_text(&source, "function a^() {}\n^let = = 1 2;\n^");
	assert_ok(parse("a.js", &source, NULL, &structure));
	assert_true(structure.has_error);
	assert_in_range(structure.error_offset, source.places.data[1], source.places.data[2]);
	assert_string_equal(identify(&structure, source.places.data[0], &arena),
			    "{root}.{function:a}");
}

static struct tml_error *parse_nested(const char *opener, const char *closer, size_t depth)
{
	TML_AUTO(marked_deinit) struct marked source = { 0 };
	TML_AUTO(tml_structure_deinit) struct tml_structure structure = { 0 };
	for (size_t i = 0; i < 2 * depth; i++)
		put_text(&source, i < depth ? opener : closer);
	return parse("a.ts", &source, NULL, &structure);
}

static void only_parts_have_a_limit_on_depth(void **state)
{
	(void)state;
	assert_ok(parse_nested("[", "]", 100000));
	assert_ok(parse_nested("function f() {", "}", TML_STRUCTURE_MAX_DEPTH));
	assert_error(parse_nested("function f() {", "}", TML_STRUCTURE_MAX_DEPTH + 1),
		     TML_ERROR_FORMAT, "a.ts: line 1: functions and scopes nest deeper than 4096");
}

static void a_node_may_have_very_many_children(void **state)
{
	(void)state;
	assert_ok(parse_nested("//\n", "", 70000));
	assert_ok(parse_nested("[", "", 70000));
}

static void a_recovery_that_goes_round_in_circles_is_stopped(void **state)
{
	(void)state;
	const struct tml_document source = { "a.tsx", tml_text_of("t on*(a=(b}") };
	TML_AUTO(tml_structure_deinit) struct tml_structure structure = { 0 };
	assert_error(tml_syntax_parse(&source, NULL, &structure), TML_ERROR_FORMAT,
		     "a.tsx: parsing it takes far too long");
}

/** Appends @p pattern, with random statements for each S and an expression for each E. */
static void expand(struct marked *out, const char *pattern, int depth, uint64_t *seed)
{
	// In each list, the first three end the recursion.
	static const char *const statements[] = {
		"",
		"// }\n",
		"x = a / b / c;",
		"S S",
		"S S S",
		"f(E);",
		"let v = E;",
		"{ S }",
		"f()\n{ S }",
		"function f^(a = E) { S }",
		"function g^()\n{ S }",
		"if (E) { S } else { S }",
		"if (a) /}/.test(E);",
		"for (const a of [E]) { S }",
		"do { S } while (E);",
		"try { S } catch (e) { S } finally { S }",
		"try { S } catch { S }",
		"switch (E) { case (E): S default: { S } }",
		"class A { static { S } p = E; constructor^() { S } get if^() { S } }",
		"({ a = E, b: { c = E } } = E);",
	};
	static const char *const expressions[] = {
		"'{'",
		"/[{/]/g",
		"{ class: 1 }",
		"f(E, E)",
		"a < b ? E : E",
		"`}${E}{`",
		"(^a => { S })",
		"^async () => (E)",
		"function* ^() { S }",
		"{ a: E, catch^() { S }, [E]: E }",
		"class extends f(E) { m^() { S } }",
		"__awaiter(this, function* ^() { S })",
	};
	for (const char *c = pattern; *c; c++) {
		const char *const *choices = *c == 'S' ? statements : expressions;
		size_t count = *c == 'S' ? TML_COUNT(statements) : TML_COUNT(expressions);
		if (*c == 'S' || *c == 'E')
			expand(out, choices[random_below(seed, depth ? count : 3)], depth - 1,
			       seed);
		else
			put_char(out, *c);
	}
}

static void abridging_changes_no_identifier(void **state)
{
	(void)state;
	size_t parts_saved = 0;
	for (uint64_t round = 0; round < 300; round++) {
		uint64_t seed = round;
		TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
		TML_AUTO(marked_deinit) struct marked source = { 0 };
		expand(&source, "S S S S", 5, &seed);
		struct tml_offsets wanted = { source.places.data, 0 };
		tml_vec_each(place, &source.places) {
			if (random_below(&seed, 8) == 0)
				source.places.data[wanted.count++] = *place;
		}
		TML_AUTO(tml_structure_deinit) struct tml_structure whole = { 0 };
		TML_AUTO(tml_structure_deinit) struct tml_structure abridged = { 0 };
		assert_ok(parse("a.js", &source, NULL, &whole));
		assert_ok(parse("a.js", &source, &wanted, &abridged));
		if (whole.has_error)
			fail_msg("at %u: %s", whole.error_offset, tml_buf_string(&source.text));
		for (size_t i = 0; i < wanted.count; i++)
			assert_string_equal(identify(&abridged, wanted.items[i], &arena),
					    identify(&whole, wanted.items[i], &arena));
		parts_saved += whole.parts.count - abridged.parts.count;
	}
	assert_true(parts_saved > 1000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(constructs_have_their_parts),
		cmocka_unit_test(a_function_fits_only_under_its_own_name),
		cmocka_unit_test(a_syntax_error_spares_what_is_before_it),
		cmocka_unit_test(only_parts_have_a_limit_on_depth),
		cmocka_unit_test(a_node_may_have_very_many_children),
		cmocka_unit_test(a_recovery_that_goes_round_in_circles_is_stopped),
		cmocka_unit_test(abridging_changes_no_identifier),
	};
	return tml_has_syntax ? cmocka_run_group_tests(tests, NULL, NULL) : SKIPPED;
}
