// One record of each kind of field, from its bytes to babeltrace2's text.
#include "read/ctf/reading.h"
#include "support/folder.h"

struct field_case {
	const char *name, *fields, *hex, *text;
};

static const struct field_case tsdl_cases[] = {
	{ "both byte orders", "u16 a; integer { size = 16; byte_order = be; } b;", "0102 0102",
	  "a = 513, b = 258" },
	{ "the extremes", "integer { size = 64; } a; integer { size = 64; signed = true; } b;",
	  "ffffffffffffffff 0000000000000080",
	  "a = 18446744073709551615, b = -9223372036854775808" },
	{ "little-endian bits", "integer { size = 3; } a; integer { size = 5; signed = true; } b;",
	  "f5", "a = 5, b = -2" },
	{ "big-endian bits",
	  "integer { size = 3; byte_order = be; } a; integer { size = 5; byte_order = be; } b;",
	  "f5", "a = 7, b = 21" },
	{ "a field that reaches a ninth byte",
	  "integer { size = 4; } a; integer { size = 64; align = 1; base = x; } b; integer { size = 4; } c;",
	  "21436587a9cbed0f3f", "a = 1, b = 0xF0FEDCBA98765432, c = 3" },
	{ "the same, big-endian",
	  "integer { size = 4; byte_order = be; } a; integer { size = 64; align = 1; base = x; byte_order = be; } b; integer { size = 4; byte_order = be; } c;",
	  "123456789abcdef013", "a = 1, b = 0x23456789ABCDEF01, c = 3" },
	{ "bases",
	  "integer { size = 8; base = 2; } a; integer { size = 8; base = 8; } b; integer { size = 8; base = 16; signed = true; } c;",
	  "05 08 fe", "a = 0b00000101, b = 010, c = 0xFE" },
	{ "padding", "u8 a; integer { size = 8; align = 32; } b;", "01 ffffff 02", "a = 1, b = 2" },
	{ "reals",
	  "floating_point { exp_dig = 8; mant_dig = 24; } a; floating_point { exp_dig = 11; mant_dig = 53; } b;",
	  "0000c03f 00000000000004c0", "a = 1.5, b = -2.5" },
	{ "enumerations", "enum : u8 { A, B = 1 ... 5, C = 5 } a[3];", "00 05 09",
	  "a = [ [0] = ( \"A\" : container = 0 ), [1] = ( { \"B\", \"C\" } : container = 5 ), [2] = ( <unknown> : container = 9 ) ]" },
	{ "a variant", "enum : u8 { A, B } t; variant <t> { u8 A; u16 B; } v;", "01 0001",
	  "t = ( \"B\" : container = 1 ), v = { 256 }" },
	{ "nested sequences", "u8 n; struct { u8 m; u8 x[m]; } s[n];", "02 00 01 07",
	  "n = 2, s = [ [0] = { m = 0, x = [ ] }, [1] = { m = 1, x = [ [0] = 7 ] } ]" },
	{ "text that fills its array, and text that does not", "char a[2]; char b[3];",
	  "6869 6f0078", "a = \"hi\", b = \"o\"" },
	{ "escapes", "string s;", "22 5c 0a 01 7f c3a9 00",
	  "s = \"\\\"\\\\\\n\\x01\\x7f\xc3\xa9\"" },
	{ "empty structures", "u8 n; struct { } e[n];", "02",
	  "n = 2, e = [ [0] = { }, [1] = { } ]" },

	{ "a selector with no option", "enum : u8 { A, B } t; variant <t> { u8 A; } v;", "01 00",
	  "!variant 'v' has no option for selector 1" },
	{ "a change of order inside a byte",
	  "integer { size = 4; } a; integer { size = 4; byte_order = be; } b;", "00",
	  "!field 'b' changes the byte order" },
	{ "a string with no end", "string s;", "6869", "!byte 0: the file is truncated" },
	{ "a length that wraps", "integer { size = 64; } n; u16 v[n];", "0000000000000010 0000",
	  "!the file is truncated" },
	{ "endless empty elements", "integer { size = 64; } n; struct { } e[n];",
	  "ffffffffffffffff", "!limit of 65,536 empty elements" },
	{ "a record of no bits", "", "00", "!gives a record no bits" },
};

#define MEMBER(name, class) "{'name':'" name "','field-class':{" class "}}"
#define BYTE(type) "'type':'fixed-length-" type "','length':8,'byte-order':'little-endian'"
#define FROM(name) "-field-location':{'path':['" name "']}"

static const struct field_case ctf2_cases[] = {
	{ "LEB128",
	  MEMBER("a", "'type':'variable-length-unsigned-integer'") "," MEMBER(
		  "b", "'type':'variable-length-signed-integer'"),
	  "e58e26 c0bb78", "a = 624485, b = -123456" },
	{ "the widest LEB128", MEMBER("a", "'type':'variable-length-unsigned-integer'"),
	  "ffffffffffffffffff01", "a = 18446744073709551615" },
	{ "mirrored bits", MEMBER("a", BYTE("unsigned-integer") ",'bit-order':'last-to-first'"),
	  "03", "a = 192" },
	{ "a bit map", MEMBER("a", BYTE("bit-map") ",'flags':{'LOW':[[0,1]],'HIGH':[[7,7]]}"), "02",
	  "a = 0x2 { \"LOW\" }" },
	{ "a bit map with no flag set", MEMBER("a", BYTE("bit-map") ",'flags':{'LOW':[[0,1]]}"),
	  "04", "a = 0x4" },
	{ "an optional that is there",
	  MEMBER("b", BYTE("boolean")) "," MEMBER(
		  "o", "'type':'optional','field-class':{" BYTE(
			       "unsigned-integer") "},'selector" FROM("b")),
	  "02 07", "b = true, o = { 7 }" },
	{ "an optional that is not",
	  MEMBER("b", BYTE("boolean")) "," MEMBER(
		  "o", "'type':'optional','field-class':{" BYTE(
			       "unsigned-integer") "},'selector" FROM("b")),
	  "00", "b = false, o = <none>" },
	{ "a BLOB",
	  MEMBER("n", BYTE("unsigned-integer")) "," MEMBER(
		  "b", "'type':'dynamic-length-blob','length" FROM("n")),
	  "02 00ff", "n = 2, b = { 00 ff }" },
	{ "UTF-16 with a surrogate pair",
	  MEMBER("s", "'type':'null-terminated-string','encoding':'utf-16le'"),
	  "4100 3dd800de 0000", "s = \"A\xf0\x9f\x98\x80\"" },
	{ "UTF-32 with an invalid unit",
	  MEMBER("s", "'type':'static-length-string','length':8,'encoding':'utf-32be'"),
	  "7fffffff 00000042",
	  "s = \"\xef\xbf\xbd"
	  "B\"" },

	{ "LEB128 beyond 64 bits", MEMBER("a", "'type':'variable-length-unsigned-integer'"),
	  "ffffffffffffffffff02", "!integer 'a' exceeds the limit of 64 bits" },
	{ "half a code unit",
	  MEMBER("n", BYTE("unsigned-integer")) "," MEMBER(
		  "s", "'type':'dynamic-length-string','encoding':'utf-16le','length" FROM("n")),
	  "01 41", "!string 's' ends inside a code unit" },
};

static void write_hex(const char *path, const char *hex)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf bytes = { 0 };
	for (; *hex; hex += *hex == ' ' ? 1 : 2) {
		if (*hex != ' ')
			tml_buf_putc(&bytes,
				     (char)strtol((char[]){ hex[0], hex[1], '\0' }, NULL, 16));
	}
	write_file(path, bytes.data, bytes.size);
}

/** Text that starts with "!" is part of an error, which counting must meet as well. */
static void check(const struct field_case *c, struct tml_buf *metadata)
{
	write_file("metadata", metadata->data, metadata->size);
	write_hex("stream", c->hex);
	TML_AUTO(tml_buf_deinit) struct tml_buf events = { 0 };
	TML_AUTO(tml_buf_deinit) struct tml_buf survey = { 0 };
	read_events(".", (struct reading){ 0 }, &events);
	read_survey(".", (struct reading){ 0 }, &survey);
	char line[512];
	snprintf(line, sizeof(line), "e: { %s }\n", c->text);
	bool is_right = *c->text == '!' ? strstr(events.data, c->text + 1) &&
						  strstr(survey.data, c->text + 1)
					: strcmp(events.data, line) == 0 &&
						  tml_after_prefix(survey.data, "e -1 1\n");
	if (!is_right)
		fail_msg("%s: got\n%s%s", c->name, events.data, survey.data);
}

static void tsdl_fields_decode(void **state)
{
	(void)state;
	for (size_t i = 0; i < TML_COUNT(tsdl_cases); i++) {
		TML_AUTO(tml_buf_deinit) struct tml_buf metadata = { 0 };
		tml_buf_printf(
			&metadata,
			"typealias integer { size = 8; } := u8; typealias integer { size = 16; } := u16;\n"
			"typealias integer { size = 8; encoding = UTF8; } := char;\n"
			"trace { major = 1; minor = 8; byte_order = le; };\n"
			"event { name = e; fields := struct { %s }; };\n",
			tsdl_cases[i].fields);
		check(&tsdl_cases[i], &metadata);
	}
}

static void ctf2_fields_decode(void **state)
{
	(void)state;
	for (size_t i = 0; i < TML_COUNT(ctf2_cases); i++) {
		TML_AUTO(tml_buf_deinit) struct tml_buf metadata = { 0 };
		tml_buf_printf(&metadata,
			       "\x1e{'type':'preamble','version':2}\x1e{'type':'data-stream-class'}"
			       "\x1e{'type':'event-record-class','name':'e',"
			       "'payload-field-class':{'type':'structure','member-classes':[%s]}}",
			       ctf2_cases[i].fields);
		for (size_t at = 0; at < metadata.size; at++)
			metadata.data[at] = metadata.data[at] == '\'' ? '"' : metadata.data[at];
		check(&ctf2_cases[i], &metadata);
	}
}

static void records_may_exceed_the_window(void **state)
{
	(void)state;
	enum {
		SIZE = 700 * 1000
	};
	static const char metadata[] = "trace { major = 1; minor = 8; byte_order = le; };\n"
				       "event { name = e; fields := struct { string s; }; };\n";
	write_file("metadata", metadata, strlen(metadata));
	TML_AUTO(tml_buf_deinit) struct tml_buf stream = { 0 };
	tml_buf_printf(&stream, "a%c%0*d%cb%c", 0, SIZE, 7, 0, 0);
	write_file("stream", stream.data, stream.size);

	TML_AUTO(tml_buf_deinit) struct tml_buf got = { 0 };
	TML_AUTO(tml_buf_deinit) struct tml_buf want = { 0 };
	tml_buf_printf(&want, "e: { s = \"a\" }\ne: { s = \"%0*d\" }\ne: { s = \"b\" }\n", SIZE, 7);
	assert_int_equal(strcmp(read_events(".", (struct reading){ .jobs = 2 }, &got),
				tml_buf_string(&want)),
			 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		test_in_folder(tsdl_fields_decode),
		test_in_folder(ctf2_fields_decode),
		test_in_folder(records_may_exceed_the_window),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
