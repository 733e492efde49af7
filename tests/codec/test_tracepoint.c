#include "codec/tracepoint.h"

#include <inttypes.h>

#include "support/unit.h"

#define BYTES(literal)                       \
	{                                    \
		literal, sizeof(literal) - 1 \
	}
#define HEAD "name: probe\nID: 7\nformat:\n"
#define FIELD(declaration, offset, size, sign) \
	"\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:" #sign ";\n"

static const struct tml_kernel_abi little = { false, 8 }, big = { true, 4 };

static struct tml_tracepoint parse(const char *text, struct tml_kernel_abi abi,
				   struct tml_arena *arena)
{
	struct tml_tracepoint tracepoint;
	assert_ok(tml_tracepoint_parse(tml_text_of(text), abi, arena, &tracepoint));
	return tracepoint;
}

/** Text as it is, and a blank after each integer. */
static void spell(const struct tml_type *type, const union tml_value *value, struct tml_buf *buf)
{
	if (type->kind == TML_TYPE_TEXT) {
		tml_buf_put(buf, value->bytes, value[1].u);
		return;
	}
	for (uint64_t count = type->element ? value++->u : 1; count; count--)
		tml_buf_printf(buf, "%" PRId64 " ", value++->i);
}

static void fields_decode(void **state)
{
	(void)state;
	static const struct {
		const char *name, *description;
		const struct tml_kernel_abi *abi;
		struct tml_text record;
		const char *expected; // NULL: it does not fit
	} cases[] = {
		{ "signed", HEAD FIELD("short x", 2, 2, 1), &little, BYTES("..\xfe\xff"), "-2 " },
		{ "unsigned", HEAD FIELD("u16 x", 2, 2, 0), &little, BYTES("..\xfe\xff"),
		  "65534 " },
		{ "big-endian", HEAD FIELD("int x", 2, 4, 1), &big, BYTES("..\0\0\1\2"), "258 " },
		{ "one byte short", HEAD FIELD("int x", 2, 4, 1), &big, BYTES("..\0\0\1"), NULL },
		{ "padded text", HEAD FIELD("char x[4]", 2, 4, 1), &little, BYTES("..a\0bc"), "a" },
		{ "full text", HEAD FIELD("char x[2]", 2, 2, 1), &little, BYTES("..abc"), "ab" },
		{ "text to the end", HEAD FIELD("char x[]", 2, 0, 1), &big, BYTES("..abc"), "abc" },
		{ "bytes", HEAD FIELD("unsigned char x[2]", 2, 2, 0), &big, BYTES("..ab"),
		  "97 98 " },
		{ "longs of 32 bits", HEAD FIELD("long x[N]", 2, 8, 1), &big,
		  BYTES("..\0\0\0\1\0\0\0\2"), "1 2 " },
		{ "ints of a named count", HEAD FIELD("unsigned int x[N]", 2, 8, 0), &big,
		  BYTES("..\0\0\0\1\0\0\1\2"), "1 258 " },
		{ "location", HEAD FIELD("__data_loc char[] x", 2, 4, 1), &little,
		  BYTES("..\7\0\2\0-ab-"), "ab" },
		{ "relative location", HEAD FIELD("__rel_loc char[] x", 2, 4, 1), &little,
		  BYTES("..\1\0\2\0-ab-"), "ab" },
		{ "located integers", HEAD FIELD("__data_loc u16[] x", 2, 4, 0), &little,
		  BYTES("..\6\0\4\0\1\0\2\0"), "1 2 " },
		{ "location past the end", HEAD FIELD("__data_loc char[] x", 2, 4, 1), &little,
		  BYTES("..\6\0\3\0ab"), NULL },
		{ "a stack has as many callers as it says",
		  "name: kernel_stack\nID: 4\n" FIELD("int size", 2, 4, 1)
			  FIELD("unsigned long caller[8]", 6, 32, 0),
		  &big, BYTES("..\0\0\0\1\0\0\0\5\0\0\0\6"), "5 " },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
		struct tml_tracepoint tracepoint =
			parse(cases[i].description, *cases[i].abi, &arena);
		if (tml_tracepoint_fits(&tracepoint, cases[i].record) != !!cases[i].expected)
			fail_msg("%s: it should%s fit", cases[i].name,
				 cases[i].expected ? "" : " not");
		if (!cases[i].expected)
			continue;
		union tml_value values[8];
		size_t last = tracepoint.field_count - 1;
		assert_non_null(
			tml_tracepoint_read(&tracepoint, last, cases[i].record, &arena, values));
		TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
		spell(tracepoint.fields[last].type, values, &text);
		if (strcmp(tml_buf_string(&text), cases[i].expected) != 0)
			fail_msg("%s: it reads \"%s\"", cases[i].name, text.data);
	}
}

static const char whole[] = HEAD
	"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
	"\tfield:short common_pid;\toffset:2;\tsize:2;\tsigned:1;\n\n"
	"\tfield:u8 state;\toffset:4;\tsize:1;\tsigned:0;\n\n"
	"print fmt: \"%s\", __print_flags(REC->state & 3, \"|\", { 0x01, \"S\" }, { NAMED, \"N\" }, "
	"{ (2UL), \"D\" })\n";

static void common_fields_are_the_context(void **state)
{
	(void)state;
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	struct tml_tracepoint tracepoint = parse(whole, little, &arena);
	assert_string_equal(tracepoint.name, "probe");
	assert_int_equal(tracepoint.id, 7);
	assert_int_equal(tracepoint.context->member_count, 1);
	assert_string_equal(tracepoint.context->members->name, "tid");
	assert_int_equal(tracepoint.payload->member_count, 1);
}

static void printed_words_are_labels(void **state)
{
	(void)state;
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	const struct tml_type *type = parse(whole, little, &arena).payload->members->type;
	assert_int_equal(type->label_count, 2);
	assert_string_equal(type->labels[0].name, "D");
	assert_int_equal(type->labels[0].ranges->low, 2);
	assert_string_equal(type->labels[1].name, "S");
	assert_int_equal(type->labels[1].ranges->low, 1);
}

static void faults_are_named(void **state)
{
	(void)state;
	static const struct {
		const char *description, *words;
	} cases[] = {
		{ "", "lacks its name or ID" },
		{ "name: probe\nID: x\n", "lacks its name or ID" },
		{ HEAD "\tfield:int x;\toffset:2;\n", "line 4 of the description of probe" },
		{ HEAD FIELD("x", 2, 4, 1), "is no field" },
		{ HEAD FIELD("int x]", 2, 4, 1), "is no field" },
		{ HEAD FIELD("int x", 65535, 4, 1), "is no field" },
		{ HEAD FIELD("int x", 4294967295, 4, 1), "is no field" },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
		struct tml_tracepoint tracepoint;
		assert_error(tml_tracepoint_parse(tml_text_of(cases[i].description), little, &arena,
						  &tracepoint),
			     TML_ERROR_DAMAGED, cases[i].words);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(fields_decode),
		cmocka_unit_test(common_fields_are_the_context),
		cmocka_unit_test(printed_words_are_labels),
		cmocka_unit_test(faults_are_named),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
