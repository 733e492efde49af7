/** Demangling, the names in a JIT map, and the lines of both kinds of listing. */
#include "support/unit.h"
#include "symbols/jit.h"

// Last, since it forbids the macros of <ctype.h>.
#include <libiberty/safe-ctype.h>

static void symbols_are_demangled(void **state)
{
	(void)state;
	static const struct {
		const char *symbol, *name, *joined;
	} cases[] = {
		{ "main", "main", NULL },
		{ "_ZN3app3BoxIiE3runEi", "app::Box<int>::run", NULL },
		{ "_ZN3app3runEv.cold", "app::run", NULL },
		{ "_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write", NULL },
		{ "_ZN13$LT$$RF$T$GT$3fmt17h0123456789abcdefE", "<&T>::fmt", NULL },
		{ "_RNvCs15kBYyAo9fc_7mycrate7example", "mycrate::example", NULL },
		{ "_RNvNtC1a3CFG5build", "a::CFG::build", NULL },
		{ "_RNvC1a1bIC1aFGzzzzzzzzzz_EuE", "_RNvC1a1bIC1aFGzzzzzzzzzz_EuE", NULL },
		{ "_Znot mangled", "_Znot mangled", NULL },
		{ "memcpy@@GLIBC_2.14", "memcpy", NULL },
		{ "_Znwm@plt", "operator new@plt", NULL },
		{ "parse.cold", "parse.cold", "parse" },
		{ "parse.isra.0.cold", "parse.isra.0.cold", "parse" },
		{ "main.partition.func1", "main.partition.func1", NULL },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		TML_AUTO(tml_buf_deinit) struct tml_buf apart = { 0 }, joined = { 0 };
		tml_demangle(cases[i].symbol, false, &apart);
		tml_demangle(cases[i].symbol, true, &joined);
		assert_string_equal(tml_buf_string(&apart), cases[i].name);
		assert_string_equal(tml_buf_string(&joined),
				    cases[i].joined ? cases[i].joined : cases[i].name);
	}
}

static void character_classes_are_those_of_the_c_locale(void **state)
{
	(void)state;
	static const struct {
		unsigned bit;
		int (*has)(int);
	} classes[] = {
		{ _sch_isblank, isblank }, { _sch_iscntrl, iscntrl }, { _sch_isdigit, isdigit },
		{ _sch_islower, islower }, { _sch_isprint, isprint }, { _sch_ispunct, ispunct },
		{ _sch_isspace, isspace }, { _sch_isupper, isupper }, { _sch_isxdigit, isxdigit },
	};
	for (int c = 0; c < 256; c++) {
		for (size_t i = 0; i < TML_COUNT(classes); i++)
			assert_int_equal(!(_sch_istable[c] & classes[i].bit), !classes[i].has(c));
		assert_int_equal(!ISIDST(c), !(isalpha)(c) && c != '_');
		assert_int_equal(!IS_VSPACE(c), c != '\n' && c != '\r');
		assert_int_equal(!IS_NVSPACE(c), !strchr(" \t\f\v", c));
	}
}

static void a_name_that_doubles_at_each_step_stays_mangled(void **state)
{
	(void)state;
	TML_AUTO(tml_buf_deinit) struct tml_buf symbol = { 0 }, name = { 0 };
	tml_buf_puts(&symbol, "_Z1fI1PIiiE");
	for (const char *last = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *last; last++)
		tml_buf_printf(&symbol, "S0_IS%c_S%c_E", *last, *last);
	tml_buf_puts(&symbol, "Evv");
	tml_demangle(tml_buf_string(&symbol), true, &name);
	assert_string_equal(tml_buf_string(&name), tml_buf_string(&symbol));
}

static void a_jit_name_gives_its_script_and_place(void **state)
{
	(void)state;
	static const struct {
		const char *listed, *name, *file;
		uint32_t line, column, kind;
	} cases[] = {
		{ "JS:*f /a.js:10:20", "f", "/a.js", 10, 20, TML_CODE_SCRIPT },
		{ "LazyCompile:~f /a.js:10", "f", "/a.js", 10, 0, TML_CODE_SCRIPT },
		{ "JS:^get x /my app/a.js:1:2", "get x", "/my app/a.js", 1, 2, TML_CODE_SCRIPT },
		{ "JS:~ file:///a.mjs:1:1", "(anonymous)", "file:///a.mjs", 1, 1, TML_CODE_SCRIPT },
		{ "JS:+'emit node:events:4:5", "emit", "node:events", 4, 5, TML_CODE_RUNTIME },
		{ "JS:wasm-function[3]", "wasm-function[3]", "", 0, 0, TML_CODE_SCRIPT },
		{ "Builtin:ArrayMap", "Builtin:ArrayMap", "", 0, 0, TML_CODE_RUNTIME },
		{ "int A.run(int)", "int A.run(int)", "", 0, 0, TML_CODE_PROGRAM },
		{ "_ZN3app3runEv", "app::run", "", 0, 0, TML_CODE_PROGRAM },
	};
	TML_AUTO(tml_stacks_deinit) struct tml_stacks stacks = { 0 };
	struct tml_namer namer = { .stacks = &stacks };
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		struct tml_function function = tml_jit_function(&namer, cases[i].listed);
		assert_string_equal(tml_stacks_name(&stacks, function.name).data, cases[i].name);
		assert_string_equal(tml_stacks_name(&stacks, function.file).data, cases[i].file);
		assert_int_equal(function.line, cases[i].line);
		assert_int_equal(function.column, cases[i].column);
		assert_int_equal(function.kind, cases[i].kind);
	}
	tml_buf_deinit(&namer.text);
}

static const char *name_at(const struct tml_listing *listing, uint64_t address)
{
	const char *name = tml_listing_find(listing, address);
	return name ? name : "none";
}

static void in_a_jit_map_the_last_line_holds(void **state)
{
	(void)state;
	TML_AUTO(tml_listing_deinit) struct tml_listing map = { 0 };
	tml_buf_puts(&map.text, "1F0 20 covered\n100 100 old\n\nno\n0x180 0x10 new one \r\n"
				"10000000000000000 1 too long\n1e0 40 cover");
	assert_ok(tml_listing_parse_jit_map(&map));
	assert_int_equal(map.bad_lines, 2);
	assert_int_equal(map.first_bad_line, 4);
	assert_string_equal(name_at(&map, 0xff), "none");
	assert_string_equal(name_at(&map, 0x18f), "new one");
	assert_string_equal(name_at(&map, 0x190), "old");
	assert_string_equal(name_at(&map, 0x1f0), "cover");
	assert_string_equal(name_at(&map, 0x220), "none");
}

static void in_kallsyms_a_function_ends_at_the_next_symbol(void **state)
{
	(void)state;
	TML_AUTO(tml_listing_deinit) struct tml_listing list = { 0 };
	tml_buf_puts(&list.text,
		     "300 T _etext\n100 T first\n200 t second\n400 d data\n500 W last\n");
	assert_ok(tml_listing_parse_kallsyms(&list));
	assert_string_equal(name_at(&list, 0x1ff), "first");
	assert_string_equal(name_at(&list, 0x200), "second");
	assert_string_equal(name_at(&list, 0x300), "none");
	assert_string_equal(name_at(&list, 0x400), "none");
	assert_string_equal(name_at(&list, 0x5000), "last");
	assert_string_equal(name_at(&list, 0x5000000), "none");
	assert_int_equal(tml_listing_address(&list, "data"), 0x400);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(symbols_are_demangled),
		cmocka_unit_test(character_classes_are_those_of_the_c_locale),
		cmocka_unit_test(a_name_that_doubles_at_each_step_stays_mangled),
		cmocka_unit_test(a_jit_name_gives_its_script_and_place),
		cmocka_unit_test(in_a_jit_map_the_last_line_holds),
		cmocka_unit_test(in_kallsyms_a_function_ends_at_the_next_symbol),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
