#include "read/ctf/metadata/outline.h"
#include "support/unit.h"

#define ALIASES "typealias integer { size = 8; } := u8; typealias integer { size = 32; } := u32;"
#define TRACE ALIASES "trace { major = 1; minor = 8; byte_order = le;"
#define PRELUDE TRACE "};"
#define FIELDS PRELUDE "event { name = e; fields := struct {"
#define END_FIELDS "}; };"

static void scalars(void **state)
{
	(void)state;
	static const struct metadata_case cases[] = {
		{ "default alignments", "integer { size = 5; } a; integer { size = 16; } b;",
		  "a:u5 b:u16@8 }" },
		{ "every attribute",
		  "integer { size = 0x10; align = 040; signed = TRUE; base = p; byte_order "
		  "= network; colour = red; } a;",
		  "a:s16be/16@32 }" },
		{ "reals", "floating_point { exp_dig = 11; mant_dig = 53; } a;", "a:f64@8 }" },
		{ "strings", "string a; string { encoding = ASCII; } b; string c;",
		  "a:text[0...]@8 b:text[0...]@8 c:text[0...]@8 }" },
		{ "a brace in a comment",
		  "integer { /* } */ size = 1; } a; integer { /* } */ size = 2; } b;",
		  "a:u1 b:u2 }" },
		{ "labels count on, merge and sort",
		  "enum : u8 { b, 'a a' = 5 ... 7, c, b = 20, } e;",
		  "e:u8@8(a a=5-7)(b=0,20)(c=8) }" },
		{ "negative labels",
		  "typealias integer { size = 8; signed = 1; } := int; enum { a = -2, b, c "
		  "} e;",
		  "e:s8@8(a=-2)(b=-1)(c=0) }" },
		{ "labels leave their container alone", "enum : u8 { a } e; u8 plain;",
		  "plain:u8@8 }" },
	};
	assert_outlines(FIELDS, END_FIELDS, cases, TML_COUNT(cases));
}

static void compounds(void **state)
{
	(void)state;
	static const struct metadata_case cases[] = {
		{ "dimensions", "u8 a[2][3], b;", "a:array[2]@8 of:array[3]@8 of:u8@8 b:u8@8 }" },
		{ "text", "u8 n; integer { size = 8; encoding = UTF8; } a[2][4], b[n];",
		  "n:u8@8>a a:array[2]@8 of:text[4]@8 b:text[<a]@8 }" },
		{ "packed characters are no text",
		  "integer { size = 8; align = 1; encoding = UTF8; } a[2];", "a:array[2] of:u8 }" },
		{ "alignment rises from within",
		  "struct { } align(64) a[0]; struct { u8 x; } align;",
		  "payload:@64{ a:array@64 of:@64{ } align:@8{" },
		{ "names of several words",
		  "typealias u32 := unsigned long; typealias u8 := struct page *; const "
		  "unsigned long a, b; struct page *c;",
		  "a:u32@8 b:u32@8 c:u8@8 }" },
		{ "an inner alias hides an outer one", "struct { typedef u32 u8; u8 a; } s; u8 b;",
		  "a:u32@8 } b:u8@8 }" },
		{ "underscores", "u8 _a; u8 __a; u8 b; u8 _b; u8 __b;",
		  "a:u8@8 _a:u8@8 b:u8@8 _b:u8@8 __b:u8@8 }" },
		{ "a variant",
		  "enum : u8 { y = 1 ... 4, _x, unused, y } t; variant <t> { u32 _x; u8 y; "
		  "} v;",
		  "v:variant<a 5:0 1-4:1 7:1>{ x:u32@8 y:u8@8 }" },
		{ "a label without the underscore", "enum : u8 { x } t; variant <t> { u8 _x; } v;",
		  "v:variant<a 0:0>" },
		{ "a tag given at each use",
		  "variant v { u8 x; }; enum : u8 { x } s; enum : u8 { x = 9 } t; variant "
		  "v <s> a; variant v <t> b;",
		  "a:variant<a 0:0>{ x:u8@8 } b:variant<b 9:0>" },
	};
	assert_outlines(FIELDS, END_FIELDS, cases, TML_COUNT(cases));
}

static void locations(void **state)
{
	(void)state;
	static const struct metadata_case cases[] = {
		{ "the nearest earlier field", "u8 n; struct { u8 a[n]; u32 n; u8 b[n]; } s;",
		  "n:u8@8>a s:@8{ a:array[<a]@8 of:u8@8 n:u32@8>b b:array[<b]" },
		{ "each use of an alias is its own",
		  "struct s { u8 n; }; struct s p, q; u8 a[q.n];",
		  "p:@8{ n:u8@8 } q:@8{ n:u8@8>a } a:array[<a]" },
		{ "bound where it is declared",
		  "u8 n; typedef u8 list[n]; struct { u32 n; list a; } s;",
		  "n:u8@8>a s:@8{ n:u32@8 a:array[<a]" },
		{ "otherwise where it is used", "typedef u8 list[n]; struct { u32 n; list a; } s;",
		  "n:u32@8>a a:array[<a]" },
		{ "the current element", "struct { u8 n; u8 a[event.fields.s.n]; } s[2];",
		  "n:u8@8>a a:array[<a]" },
		{ "the current option, by name",
		  "enum : u8 { x } t; variant <t> { struct { u8 n; u8 "
		  "a[event.fields.v.x.n]; } x; } v;",
		  "n:u8@8>b a:array[<b]" },
		{ "in whichever option",
		  "enum : u8 { x, y } t; variant <t> { struct { u8 n; u8 a[n]; } x; struct "
		  "{ u32 n; u8 a[n]; } y; } v; u8 z[v.n];",
		  "n:u8@8>b a:array[<b]@8 of:u8@8 } y:@8{ n:u32@8>b a:array[<b]@8 of:u8@8 "
		  "} } z:array[<b]" },
	};
	assert_outlines(FIELDS, END_FIELDS, cases, TML_COUNT(cases));
}

static void blocks(void **state)
{
	(void)state;
	static const struct metadata_case cases[] = {
		{ "no stream block", "event { name = 'a\\tb\\x41\\101\\''; };",
		  "stream 0 event 0 a\tbAA\"" },
		{ "one stream needs no field for its id",
		  "event { name = e; }; stream { id = 7; };", "CTF 1 stream 7 event 0 e" },
		{ "sorted by id",
		  "stream { event.header := struct { u8 id; }; }; event { name = b; id = "
		  "18446744073709551615UL; }; event { name = a; id = 3; };",
		  "event 3 a event 18446744073709551615 b" },
		{ "environment",
		  "event { name = e; fields := struct { u8 a[env.n]; }; }; env { n = 1; s "
		  "= 'x'; m = -5; n = 0x10; }; callsite { line = 1; };",
		  "n=16 s=x m=-5 stream 0 event 0 e payload:@8{ a:array[16]" },
		{ "a length in an earlier scope",
		  "stream { packet.context := struct { u8 n; }; }; event { name = e; "
		  "context := struct { u8 a[stream.packet.context.n]; }; };",
		  "packet:@8{ n:u8@8>a } event 0 e specific:@8{ a:array[<a]" },
		{ "roles in the packet context",
		  "stream { packet.context := struct { u8 timestamp_begin, timestamp_end, "
		  "packet_size, content_size, events_discarded, packet_seq_num, id; struct "
		  "{ u8 packet_size; } s; }; };",
		  "timestamp_begin:u8@8!clock timestamp_end:u8@8!end "
		  "packet_size:u8@8!packet content_size:u8@8!content "
		  "events_discarded:u8@8!discarded packet_seq_num:u8@8!sequence id:u8@8 "
		  "s:@8{ packet_size:u8@8 }" },
		{ "roles at any depth, in the header only",
		  "struct h { struct { u8 id, timestamp; } s; string id; }; stream { "
		  "event.header := struct h; event.context := struct h; };",
		  "header:@8{ s:@8{ id:u8@8!event timestamp:u8@8!clock } id:text[0...]@8 } "
		  "common:@8{ s:@8{ id:u8@8 timestamp:u8@8 }" },
		{ "no clock block", "stream { event.header := struct { u8 timestamp; }; };",
		  "clock default 1000000000Hz 0s+0 from ?" },
		{ "the only clock",
		  "clock { name = c; freq = 10; offset_s = -5; offset = 23; absolute = "
		  "true; }; stream { event.header := struct { u8 timestamp; }; };",
		  "clock c 10Hz -3s+3 from epoch" },
		{ "a mapped field",
		  "stream { event.header := struct { integer { size = 8; map = "
		  "clock.d.value; } t; }; }; clock { name = c; }; clock { name = d; uuid = "
		  "'ABCDEF00-0000-0000-0000-000000000000'; };",
		  "clock d 1000000000Hz 0s+0 from abcdef00-0000-0000-0000-000000000000 "
		  "header:@8{ t:u8@8!clock }" },
		{ "LTTng's clock",
		  "env { tracer_name = 'lttng-ust'; }; clock { name = monotonic; }; stream "
		  "{ event.header := struct { u8 timestamp; }; };",
		  "from epoch" },
	};
	assert_outlines(PRELUDE, "", cases, TML_COUNT(cases));
}

static void the_trace_block(void **state)
{
	(void)state;
	static const struct metadata_case cases[] = {
		{ "native order is settled late",
		  "typedef enum : u8 { a } e; trace { major = 1; minor = 8; byte_order = "
		  "be; packet.header := struct { u32 a; e b; integer { size = 8; "
		  "byte_order = le; } c; }; };",
		  "a:u32be@8 b:u8be@8(a=0) c:u8@8 }" },
		{ "roles",
		  "trace { major = 1; minor = 8; byte_order = le; uuid = "
		  "'12000000-0000-0000-0000-0000000000ef'; packet.header := struct { u32 "
		  "magic; u8 uuid[16], stream_id, stream_instance_id; }; };",
		  "uuid 12..ef is 12000000-0000-0000-0000-0000000000ef header:@8{ "
		  "magic:u32@8!magic uuid:blob[16]@8!uuid stream_id:u8@8!class "
		  "stream_instance_id:u8@8!stream }" },
	};
	assert_outlines(ALIASES, "", cases, TML_COUNT(cases));
}

static void bad_fields(void **state)
{
	(void)state;
	static const struct metadata_case cases[] = {
		{ "syntax", "u8 a;\n\nu8 b c;",
		  "metadata: line 3: the type 'u8 b' is not declared; correct" },
		{ "no size", "integer { align = 8; } a;", "'size' is missing" },
		{ "size twice", "integer { size = 8; size = 8; } a;",
		  "'size' must be given only once" },
		{ "no bits", "integer { size = 0; } a;", "0 bits wide" },
		{ "odd alignment", "integer { size = 8; align = 12; } a;",
		  "12 is not a power of two" },
		{ "unknown spelling", "integer { size = 8; signed = yes; } a;",
		  "'signed' must be one of false, true" },
		{ "bad octal", "u8 a[08];", "'08' is not an integer" },
		{ "negative length", "u8 a[-1];", "a length is negative" },
		{ "label past 64 bits", "enum : u8 { a = 0xffffffffffffffff, b } e;",
		  "'b' exceeds 64 bits" },
		{ "backward range", "enum : u8 { a = 2 ... 1 } e;", "ends before it starts" },
		{ "enum of strings", "typedef string s; enum : s { a } e;", "is not an integer" },
		{ "same name", "u8 a; u32 a;", "the field 'a' is declared twice" },
		{ "recursion", "struct s { struct s inner; } a;",
		  "the struct 's' is not declared" },
		{ "keyword as alias", "typealias u8 := event;", "cannot name a type" },
		{ "later length", "u8 a[n]; u8 n;", "the length 'n' names no earlier field" },
		{ "later by its path", "u8 a[event.fields.n]; u8 n;", "does not come before" },
		{ "signed length", "integer { size = 8; signed = 1; } n; u8 a[n];",
		  "not an unsigned integer" },
		{ "length in an array", "struct { u8 n; } s[2]; u8 a[s.n];",
		  "'s.n' lies in an array" },
		{ "length in one option only",
		  "enum : u8 { x, y } t; variant <t> { struct { u8 n; } x; u8 y; } v; u8 "
		  "a[v.n];",
		  "names no field" },
		{ "absent scope", "u8 a[event.context.n];", "absent or comes later" },
		{ "absent entry", "u8 a[env.n];", "'env.n' is missing" },
		{ "no tag", "typedef variant { u8 x; } v[2]; v a;", "the variant 'a' has no tag" },
		{ "plain tag", "u8 t; variant <t> { u8 x; } v;", "is not one enumeration" },
		{ "option out of reach", "enum : u8 { x } t; variant <t> { u8 x; u8 y; } v;",
		  "no label for the option 'y'" },
	};
	assert_refusals(FIELDS, END_FIELDS, TML_ERROR_DAMAGED, cases, TML_COUNT(cases));
}

static void bad_blocks(void **state)
{
	(void)state;
	static const struct metadata_case cases[] = {
		{ "two events with one id",
		  "\nevent { name = a; id = 0; };\nevent { name = b; id = 0; };",
		  "line 3: the event 'b' has id 0, as has 'a' at line 2" },
		{ "two streams with one id", "stream { };\nstream { };",
		  "line 2: a stream class has id 0, as has the one at line 1" },
		{ "streams with no field for the id", "stream { id = 0; }; stream { id = 1; };",
		  "the packet header has no 'stream_id' field" },
		{ "events with no field for the id",
		  "event { name = a; }; event { name = b; id = 1; };",
		  "its event header has no 'id' field" },
		{ "undeclared stream", "stream { }; event { name = a; stream_id = 4; };",
		  "stream class 4, which is not declared" },
		{ "no name", "event { };", "'name' is missing" },
		{ "scope of another kind", "event { name = e; fields := u8; };",
		  "a payload is not a structure" },
		{ "still clock", "clock { name = c; freq = 0; };", "a frequency of 0" },
		{ "short UUID", "clock { name = c; uuid = '12-34'; };", "32 hexadecimal digits" },
		{ "undeclared clock", "typedef integer { size = 8; map = clock.c.value; } t;",
		  "the clock 'c' is not declared" },
		{ "which clock",
		  "clock { name = a; }; clock { name = b; }; stream { event.header := "
		  "struct { u8 timestamp; }; };",
		  "does not say of which clock" },
		{ "second trace", "trace { };", "a second trace block" },
	};
	assert_refusals(PRELUDE, "", TML_ERROR_DAMAGED, cases, TML_COUNT(cases));
}

static void beyond_what_we_read(void **state)
{
	(void)state;
	static const struct metadata_case cases[] = {
		{ "wide integer", "integer { size = 65; } a;", "65 bits, more than 64" },
		{ "half precision", "floating_point { exp_dig = 5; mant_dig = 11; } a;",
		  "neither a float nor a double" },
		{ "huge alignment", "struct { } align(0x200000000) a;", "above 2^32" },
	};
	assert_refusals(FIELDS, END_FIELDS, TML_ERROR_FORMAT, cases, TML_COUNT(cases));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(scalars),	   cmocka_unit_test(compounds),
		cmocka_unit_test(locations),	   cmocka_unit_test(blocks),
		cmocka_unit_test(the_trace_block), cmocka_unit_test(bad_fields),
		cmocka_unit_test(bad_blocks),	   cmocka_unit_test(beyond_what_we_read),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
