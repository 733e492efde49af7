#include "base/buf.h"
#include "read/ctf/metadata/promises.h"
#include "support/unit.h"

#define FIELDS "event { name = e; fields := struct {"

enum {
	MANY = 100000
};

/** A text is made of pieces, each repeated. In one, # is the repeat's number and ^ the next. */
struct piece {
	const char *text;
	unsigned count;
};

static void put_piece(struct tml_buf *text, const char *piece, unsigned number)
{
	for (; *piece; piece++) {
		if (*piece == '#' || *piece == '^')
			tml_buf_put_uint(text, number + (*piece == '^'));
		else
			tml_buf_putc(text, *piece);
	}
}

static struct tml_error *parse_pieces(const struct piece *pieces, size_t count)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
	tml_buf_puts(&text, "trace { major = 1; minor = 8; byte_order = le; };"
			    "typealias integer { size = 32; } := t0;");
	for (const struct piece *piece = pieces; piece < pieces + count; piece++) {
		for (unsigned i = 0; i < piece->count; i++)
			put_piece(&text, piece->text, i);
	}
	TML_TRY(tml_buf_check(&text));
	return parse_and_check(text.data, text.size);
}

static void large_and_excessive(void **state)
{
	(void)state;
	static const struct {
		struct piece pieces[7];
		const char *refusal;
	} cases[] = {
		{ { { "stream { event.header := struct { t0 id; }; };", 1 },
		    { "event { name = e#; id = #; };", MANY } },
		  NULL },
		{ { { FIELDS, 1 }, { "t0 n#; t0 _a#[n#];", MANY }, { "}; };", 1 } }, NULL },
		{ { { FIELDS "enum : t0 {", 1 },
		    { "o#,", MANY },
		    { "} t; variant <t> {", 1 },
		    { "t0 o#;", MANY },
		    { "} v; }; };", 1 } },
		  NULL },
		{ { { FIELDS, 1 },
		    { "struct {", 98 },
		    { "enum : t0 { a } e;", 1 },
		    { "} s;", 98 },
		    { "}; };", 1 } },
		  NULL },
		{ { { FIELDS, 1 },
		    { "struct {", 99 },
		    { "t0 a;", 1 },
		    { "} s;", 99 },
		    { "}; };", 1 } },
		  "deeper than 100" },
		{ { { "struct {", MANY } }, "deeper than 100" },
		{ { { "enum : ", MANY } }, "deeper than 100" },
		{ { { "typedef t0 a", 1 }, { "[1]", MANY } }, "deeper than 100" },
		{ { { "typedef t# t^[1];", MANY } }, "deeper than 100" },
		{ { { "typedef struct { t# a, b; } t^;", 64 } }, "expand to more than" },
		{ { { "typedef struct { t# a, b; } t^;", 16 },
		    { "stream { event.header := struct { t0 id; }; };", 1 },
		    { "event { name = e; id = #; fields := t16; };", 100 } },
		  "expand to more than" },
		{ { { FIELDS "enum : t0 {", 1 },
		    { "o,", MANY },
		    { "} t;", 1 },
		    { "variant <t> { t0 o; } v#;", 100 },
		    { "}; };", 1 } },
		  "expand to more than" },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		struct tml_error *err = parse_pieces(cases[i].pieces, TML_COUNT(cases[i].pieces));
		if (cases[i].refusal)
			assert_error(err, TML_ERROR_FORMAT, cases[i].refusal);
		else
			assert_ok(err);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(large_and_excessive),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
