#include "profile/identify/abridge.h"
#include "support/unit.h"

/** The place of a `@` in @p source is wanted. */
static bool abridge(const char *source, struct tml_abridged *ret)
{
	const char *mark = strchr(source, '@');
	uint32_t offset = mark ? (uint32_t)(mark - source) : 0;
	return tml_abridge(tml_text_of(source), (struct tml_offsets){ &offset, mark != NULL }, ret);
}

static void empties_what_no_name_depends_on(void **state)
{
	(void)state;
	static const struct {
		const char *name, *source, *result; // NULL: it is left to the parser
	} cases[] = {
		{ "a body", "function f() { g(() => 1) }", "function f() {}" },
		{ "a wanted body", "f(() => { a; @; if (b) { c } })",
		  "f(() => { a; @; if (b) {} })" },
		{ "data", "x = { a: [1], b: { c: 2 } }", "x = {}" },
		{ "a scope with a function", "if (a) { f(() => { b }) }",
		  "if (a) { f(() => {}) }" },
		{ "a scope with a class", "{ class A { x = 1 } }", "{ class A {} }" },
		{ "a method named catch", "x = { catch(e) { a } }", "x = { catch(e) {} }" },
		{ "a block after a call", "f()\n{ g(() => 1) }", "f()\n{ g(() => 1) }" },
		{ "a lowered async body", "__awaiter(function* () { f(() => 1) })",
		  "__awaiter(function* () { f(() => 1) })" },
		{ "braces in strings", "f(() => { '}'; \"\\\"}\" })", "f(() => {})" },
		{ "braces in comments", "f(() => { // }\n /* } */ })", "f(() => {})" },
		{ "braces in a template", "f(() => { `}${ { a } }\\`}` })", "f(() => {})" },
		{ "braces in a pattern", "f(() => { return /[/}]\\/}/ })", "f(() => {})" },
		{ "a pattern after a condition", "f(() => { if (a) /}/.test(b) })", "f(() => {})" },
		{ "divisions", "f(() => { (a) / b.return / c[0] / d++ / 2 })", "f(() => {})" },
		{ "a hashbang", "#!/bin/it's\nx = { a }", "#!/bin/it's\nx = {}" },
		{ "a slash after a brace", "{}\n/a/.test(b)", NULL },
		{ "JSX", "x = <a>it's</a>", NULL },
		{ "an open string", "x = 'a\n'", NULL },
		{ "an open comment", "/* a", NULL },
		{ "an open brace", "{", NULL },
		{ "a stray closer", "}", NULL },
		{ "crossed brackets", "({)}", NULL },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		TML_AUTO(tml_abridged_deinit) struct tml_abridged abridged = { 0 };
		const char *result =
			abridge(cases[i].source, &abridged) ? tml_buf_string(&abridged.text) : NULL;
		if (result && cases[i].result ? strcmp(result, cases[i].result) != 0
					      : result != cases[i].result)
			fail_msg("%s: %s", cases[i].name, result ? result : "not abridged");
	}
}

static void offsets_lead_back_to_the_source(void **state)
{
	(void)state;
	const char *source = "a = { b }; function c() { d }; e = { f() { g }, h: { i } }; j";
	TML_AUTO(tml_abridged_deinit) struct tml_abridged abridged = { 0 };
	assert_true(abridge(source, &abridged));
	assert_int_equal(abridged.cuts.count, 4);
	for (uint32_t i = 0; i < abridged.text.size; i++)
		assert_int_equal(source[tml_abridged_origin(&abridged, i)], abridged.text.data[i]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(empties_what_no_name_depends_on),
		cmocka_unit_test(offsets_lead_back_to_the_source),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
