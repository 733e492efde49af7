#include "read/ctf/metadata/outline.h"
#include "support/unit.h"

#define PRELUDE                                                           \
	"\036{'type': 'preamble', 'version': 2}\n"                        \
	"\036{'type': 'field-class-alias', 'name': 'u8', 'field-class': " \
	"{'type': 'fixed-length-unsigned-integer', 'length': 8, 'byte-order': 'little-endian'}}\n"
#define FIELDS                                                               \
	PRELUDE "\036{'type': 'data-stream-class'}\n"                        \
		"\036{'type': 'event-record-class', 'payload-field-class': " \
		"{'type': 'structure', 'member-classes': ["
#define END_FIELDS "]}}"

static void field_classes(void **state)
{
	(void)state;
	static const struct metadata_case cases[] = {
		{ "an alias, and underscores stay", "{'name': '_a', 'field-class': 'u8'}",
		  "event 0 ? payload:{ _a:u8 }" },
		{ "mappings",
		  "{'name': 'a', 'field-class': {'type': 'fixed-length-signed-integer', "
		  "'length': 8, 'byte-order': 'little-endian', 'alignment': 16, "
		  "'preferred-display-base': 2, 'mappings': {'z': [[1, 1]], 'n': [[-9, -2]]}, "
		  "'attributes': {'any': [1.5]}}}",
		  "a:s8/2@16(n=-9--2)(z=1) }" },
		{ "mirrored flags",
		  "{'name': 'a', 'field-class': {'type': 'fixed-length-bit-map', 'length': 8, "
		  "'byte-order': 'little-endian', 'bit-order': 'last-to-first', 'flags': "
		  "{'f': [[0, 1], [7, 7]]}}}",
		  "a:b8~/16(f=0-1,7) }" },
		{ "real",
		  "{'name': 'a', 'field-class': {'type': 'fixed-length-floating-point-number', "
		  "'length': 32, 'byte-order': 'little-endian'}}",
		  "a:f32 }" },
		{ "LEB128",
		  "{'name': 'a', 'field-class': {'type': 'variable-length-signed-integer'}}",
		  "a:s64[0...]@8 }" },
		{ "UTF-16",
		  "{'name': 'a', 'field-class': {'type': 'static-length-string', 'length': 4, "
		  "'encoding': 'utf-16be'}}",
		  "a:text16be[4]@8 }" },
		{ "empty structures",
		  "{'name': 'a', 'field-class': {'type': 'static-length-array', 'length': 2, "
		  "'minimum-alignment': 4, 'element-field-class': {'type': 'structure'}}}",
		  "a:array[2]@4 of:{ } }" },
		{ "names belong to their structure",
		  "{'name': 'tag', 'field-class': 'u8'}, "
		  "{'name': 'a', 'field-class': {'type': 'structure', 'member-classes': ["
		  "{'name': 'tag', 'field-class': 'u8'}]}}",
		  "tag:u8 a:{ tag:u8 } }" },
		{ "optional by boolean",
		  "{'name': 's', 'field-class': {'type': 'fixed-length-boolean', 'length': 8, "
		  "'byte-order': 'little-endian'}}, "
		  "{'name': 'a', 'field-class': {'type': 'optional', 'field-class': 'u8', "
		  "'selector-field-location': {'path': ['s']}}}",
		  "s:bool8>a a:optional<a 1--1:0> of:u8 }" },
		{ "optional by ranges",
		  "{'name': 's', 'field-class': 'u8'}, "
		  "{'name': 'a', 'field-class': {'type': 'optional', 'field-class': 'u8', "
		  "'selector-field-location': {'path': ['s']}, "
		  "'selector-field-ranges': [[2, 3]]}}",
		  "a:optional<a 2-3:0>" },
		{ "variant",
		  "{'name': 's', 'field-class': {'type': 'fixed-length-signed-integer', "
		  "'length': 8, 'byte-order': 'little-endian'}}, "
		  "{'name': 'a', 'field-class': {'type': 'variant', 'selector-field-location': "
		  "{'path': ['s']}, 'options': [{'name': 'x', 'selector-field-ranges': [[0, 4]], "
		  "'field-class': 'u8'}, "
		  "{'selector-field-ranges': [[-3, -1]], 'field-class': 'u8'}]}}",
		  "a:variant<a -3--1:1 0-4:0>{ x:u8 ?:u8 }" },
		{ "up and down a path",
		  "{'name': 'n', 'field-class': 'u8'}, "
		  "{'name': 's', 'field-class': {'type': 'structure', 'member-classes': ["
		  "{'name': 'n', 'field-class': 'u8'}, "
		  "{'name': 'a', 'field-class': {'type': 'dynamic-length-blob', "
		  "'length-field-location': {'path': [null, 's', null, 'n']}}}]}}",
		  "n:u8>a s:@8{ n:u8 a:blob[<a]@8 }" },
		{ "through a variant",
		  "{'name': 's', 'field-class': 'u8'}, "
		  "{'name': 'v', 'field-class': {'type': 'variant', 'selector-field-location': "
		  "{'path': ['s']}, 'options': ["
		  "{'selector-field-ranges': [[0, 0]], 'field-class': 'u8'}, "
		  "{'selector-field-ranges': [[1, 1]], 'field-class': 'u8'}]}}, "
		  "{'name': 'a', 'field-class': {'type': 'dynamic-length-blob', "
		  "'length-field-location': {'origin': 'event-record-payload', 'path': ['v']}}}",
		  "{ ?:u8>b ?:u8>b } a:blob[<b]" },
	};
	assert_outlines(FIELDS, END_FIELDS, cases, TML_COUNT(cases));
}

static void fragments(void **state)
{
	(void)state;
	static const struct metadata_case cases[] = {
		{ "trace",
		  "\036{'type': 'trace-class', 'namespace': 'a', 'name': 'b', 'uid': 'c', "
		  "'environment': {'n': -1, 's': 'x'}}",
		  "CTF 2 is a\nb\nc n=-1 s=x" },
		{ "clock",
		  "\036{'type': 'clock-class', 'id': 'c', 'frequency': 10, 'origin': 'unix-epoch', "
		  "'offset-from-origin': {'seconds': -4, 'cycles': 9}}"
		  "\036{'type': 'data-stream-class', 'id': 3, 'default-clock-class-id': 'c', "
		  "'event-record-header-field-class': {'type': 'structure', 'member-classes': ["
		  "{'name': 't', 'field-class': {'type': 'variable-length-unsigned-integer', "
		  "'roles': ['default-clock-timestamp', 'event-record-class-id']}}]}}",
		  "stream 3 clock c 10Hz -4s+9 from epoch header:@8{ "
		  "t:u64[0...]@8!clock!event }" },
		{ "names mean nothing",
		  "\036{'type': 'data-stream-class', 'event-record-header-field-class': "
		  "{'type': 'structure', 'member-classes': ["
		  "{'name': 'timestamp', 'field-class': 'u8'}]}}",
		  "stream 0 header:{ timestamp:u8 }" },
	};
	assert_outlines(PRELUDE, "", cases, TML_COUNT(cases));
}

static void bad_fields(void **state)
{
	(void)state;
	static const struct metadata_case cases[] = {
		{ "unknown alias",
		  "\n"
		  "{'name': 'a', 'field-class': 'u9'}",
		  "line 5: the alias 'u9' is not declared" },
		{ "a type of the drafts",
		  "{'name': 'a', 'field-class': {'type': 'fixed-length-unsigned-enumeration', "
		  "'length': 8, 'byte-order': 'little-endian'}}",
		  "whose drafts differ" },
		{ "unknown property",
		  "{'name': 'a', 'field-class': {'type': 'fixed-length-boolean', 'length': 8, "
		  "'byte-order': 'little-endian', 'alignmnet': 8}}",
		  "the property 'alignmnet'" },
		{ "missing property",
		  "{'name': 'a', 'field-class': {'type': 'static-length-blob'}}",
		  "'length' is missing" },
		{ "fraction",
		  "{'name': 'a', 'field-class': {'type': 'static-length-blob', 'length': 1.0}}",
		  "'length' must be an integer" },
		{ "half a code unit",
		  "{'name': 'a', 'field-class': {'type': 'static-length-string', 'length': 6, "
		  "'encoding': 'utf-32le'}}",
		  "not whole code units" },
		{ "same name",
		  "{'name': 'a', 'field-class': 'u8'}, "
		  "{'name': 'a', 'field-class': 'u8'}",
		  "two members are named 'a'" },
		{ "flag past the end",
		  "{'name': 'a', 'field-class': {'type': 'fixed-length-bit-map', 'length': 8, "
		  "'byte-order': 'little-endian', 'flags': {'f': [[8, 8]]}}}",
		  "outside its field" },
		{ "role in a payload",
		  "{'name': 'a', 'field-class': {'type': 'variable-length-unsigned-integer', "
		  "'roles': ['data-stream-id']}}",
		  "no place in a payload" },
		{ "role on the wrong type",
		  "{'name': 'a', 'field-class': {'type': 'variable-length-unsigned-integer', "
		  "'roles': ['metadata-stream-uuid']}}",
		  "does not suit" },
		{ "path above the root",
		  "{'name': 'a', 'field-class': {'type': 'dynamic-length-blob', "
		  "'length-field-location': {'path': [null, 'a']}}}",
		  "names no earlier field" },
		{ "path to itself",
		  "{'name': 'a', 'field-class': {'type': 'dynamic-length-blob', "
		  "'length-field-location': {'path': ['a']}}}",
		  "does not come before" },
		{ "no ranges",
		  "{'name': 's', 'field-class': 'u8'}, "
		  "{'name': 'a', 'field-class': {'type': 'optional', 'field-class': 'u8', "
		  "'selector-field-location': {'path': ['s']}}}",
		  "the optional has no ranges" },
		{ "negative range",
		  "{'name': 's', 'field-class': 'u8'}, "
		  "{'name': 'a', 'field-class': {'type': 'optional', 'field-class': 'u8', "
		  "'selector-field-location': {'path': ['s']}, "
		  "'selector-field-ranges': [[-1, 0]]}}",
		  "differs in signedness" },
		{ "overlap",
		  "{'name': 's', 'field-class': 'u8'}, "
		  "{'name': 'a', 'field-class': {'type': 'variant', 'selector-field-location': "
		  "{'path': ['s']}, 'options': ["
		  "{'selector-field-ranges': [[0, 9], [1, 2]], 'field-class': 'u8'}, "
		  "{'selector-field-ranges': [[9, 9]], 'field-class': 'u8'}]}}",
		  "overlap" },
	};
	assert_refusals(FIELDS, END_FIELDS, TML_ERROR_DAMAGED, cases, TML_COUNT(cases));
}

static void bad_fragments(void **state)
{
	(void)state;
	static const struct metadata_case cases[] = {
		{ "no preamble", "\036{'type': 'trace-class'}", "a preamble must come first" },
		{ "short UUID", "\036{'type': 'preamble', 'version': 2, 'uuid': [1]}",
		  "an array of 16 bytes" },
		{ "undeclared stream", PRELUDE "\036{'type': 'event-record-class'}",
		  "stream class 0, which is not declared" },
		{ "undeclared clock",
		  PRELUDE "\036{'type': 'data-stream-class', 'default-clock-class-id': 'c'}",
		  "the clock 'c' is not declared" },
		{ "late magic",
		  PRELUDE "\036{'type': 'trace-class', 'packet-header-field-class': "
			  "{'type': 'structure', 'member-classes': ["
			  "{'name': 'a', 'field-class': 'u8'}, "
			  "{'name': 'm', 'field-class': "
			  "{'type': 'variable-length-unsigned-integer', "
			  "'roles': ['packet-magic-number']}}]}}",
		  "not the first 32 bits" },
		{ "cut off", PRELUDE "\036{'type': 'trace-cl",
		  "line 3: the JSON text ends early; the tracer probably had not flushed it" },
	};
	assert_refusals("", "", TML_ERROR_DAMAGED, cases, TML_COUNT(cases));
}

static void beyond_what_we_read(void **state)
{
	(void)state;
	static const struct metadata_case cases[] = {
		{ "later version", "\036{'type': 'preamble', 'version': 3}", "JSON of CTF 3" },
		{ "extension",
		  "\036{'type': 'preamble', 'version': 2, 'extensions': {'acme': {'zip': 1}}}",
		  "the extension 'zip' of 'acme'" },
	};
	assert_refusals("", "", TML_ERROR_FORMAT, cases, TML_COUNT(cases));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(field_classes),       cmocka_unit_test(fragments),
		cmocka_unit_test(bad_fields),	       cmocka_unit_test(bad_fragments),
		cmocka_unit_test(beyond_what_we_read),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
