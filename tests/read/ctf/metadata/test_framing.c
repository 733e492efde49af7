#include "read/ctf/metadata/outline.h"
#include "read/ctf/metadata/promises.h"
#include "support/unit.h"

#define TRACE "trace { major = 1; minor = 8; byte_order = le; };"
#define PREAMBLE "\036{\"type\": \"preamble\", \"version\": 2}"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
	CHUNK = 20,
	PADDING = 3,
	PACKET_SIZE = 37 + CHUNK + PADDING, // of CTF 1.8
};

static void put_u32(struct tml_buf *file, size_t value, bool big_endian)
{
	uint32_t ordered = big_endian ? htobe32((uint32_t)value) : htole32((uint32_t)value);
	tml_buf_put(file, &ordered, sizeof(ordered));
}

static void packetize(struct tml_buf *file, const char *text, unsigned major, bool big_endian)
{
	size_t header_size = major == 1 ? 37 : 44;
	for (size_t size; (size = strnlen(text, CHUNK)); text += size) {
		put_u32(file, 0x75d11d57, big_endian);
		tml_buf_puts(file, "sixteen byte id.");
		put_u32(file, 0, big_endian);
		put_u32(file, 8 * (header_size + size), big_endian);
		put_u32(file, 8 * (header_size + size + PADDING), big_endian);
		tml_buf_put(file, major == 1 ? "\0\0\0\1\10" : "\0\0\0\2\0", 5);
		if (major == 2) {
			tml_buf_put(file, "\0\0\0", 3);
			put_u32(file, 8 * header_size, big_endian);
		}
		tml_buf_put(file, text, size);
		tml_buf_put(file, "???", PADDING);
	}
	assert_ok(tml_buf_check(file));
}

static void told_by_content(void **state)
{
	(void)state;
	static const struct metadata_case cases[] = {
		{ "with its opening comment", "/* CTF 1.8 */ " TRACE, "CTF 1" },
		{ "without it", TRACE, "CTF 1" },
		{ "saved on Windows", BYTE_ORDER_MARK "// comment\r\n" TRACE "\r\n// more",
		  "CTF 1" },
		{ "JSON", BYTE_ORDER_MARK PREAMBLE "\r\n", "CTF 2" },
	};
	assert_outlines("", "", cases, TML_COUNT(cases));
}

static void unfinished(void **state)
{
	(void)state;
	static const struct metadata_case cases[] = {
		{ "empty", "",
		  "metadata: the metadata is empty; the tracer probably had not flushed it" },
		{ "blank", " \r\n", "is empty" },
		{ "only a comment", "/* CTF 1.8 */", "ends early, with no trace block" },
		{ "in an event", TRACE "\nevent {\nname = a;\n",
		  "metadata: line 3: the metadata ends early; the tracer probably had not "
		  "flushed it" },
	};
	assert_refusals("", "", TML_ERROR_DAMAGED, cases, TML_COUNT(cases));
}

static void foreign(void **state)
{
	(void)state;
	static const struct {
		const char data[8], *words;
	} cases[] = {
		{ "\xff\xfe/\0*\0", "in UTF-16" }, { "/\0*\0", "in UTF-16" },
		{ "\0/\0*", "in UTF-16" },	   { "\x1f\x8b\x08", "with gzip" },
		{ "\3757zXZ", "with xz" },	   { "\x28\xb5\x2f\xfd", "with zstd" },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++)
		assert_error(parse_and_check(cases[i].data, sizeof(cases[i].data)),
			     TML_ERROR_FORMAT, cases[i].words);
}

static void a_cut_anywhere_is_named(void **state)
{
	(void)state;
	static const char text[] =
		"trace { major = 1; minor = 0x8; byte_order = le; /* comment */ "
		"typealias integer { size = 8; } := unsigned char; x = \"a\\\"b\"; "
		"packet.header := struct { enum : unsigned char { a = 0 ... 1 } t; "
		"variant <t> { unsigned char a[2]; } v; } align(8); };";
	assert_ok(parse_and_check(text, strlen(text)));
	for (size_t size = 1; size < strlen(text); size++)
		assert_error(parse_and_check(text, size), TML_ERROR_DAMAGED, "ends early");
}

static void packets_are_joined(void **state)
{
	(void)state;
	for (unsigned i = 0; i < 4; i++) {
		TML_AUTO(tml_buf_deinit) struct tml_buf file = { 0 };
		packetize(&file, i / 2 ? PREAMBLE : TRACE, 1 + i / 2, i % 2);
		assert_ok(parse_and_check(file.data, file.size));
		assert_error(parse_and_check(file.data, file.size - 1), TML_ERROR_DAMAGED,
			     "ends early");
		tml_buf_putc(&file, '\n');
		assert_ok(parse_and_check(file.data, file.size));
	}
}

static void bad_packets(void **state)
{
	(void)state;
	static const struct {
		uint8_t byte, value;
		enum tml_error_code code;
		const char *words;
	} cases[] = {
		{ 0, 0, TML_ERROR_DAMAGED, "byte 60: a metadata packet lacks its magic number" },
		{ 4, 0, TML_ERROR_DAMAGED, "another UUID" },
		{ 24, 1, TML_ERROR_DAMAGED, "not whole bytes" },
		{ 25, 0, TML_ERROR_DAMAGED, "smaller than its header" },
		{ 29, 0, TML_ERROR_DAMAGED, "smaller than its content" },
		{ 32, 1, TML_ERROR_FORMAT, "is compressed" },
		{ 33, 1, TML_ERROR_FORMAT, "is encrypted" },
		{ 36, 7, TML_ERROR_FORMAT, "is of CTF 1.7" },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		TML_AUTO(tml_buf_deinit) struct tml_buf file = { 0 };
		packetize(&file, TRACE, 1, false);
		file.data[PACKET_SIZE + cases[i].byte] = (char)cases[i].value;
		assert_error(parse_and_check(file.data, file.size), cases[i].code, cases[i].words);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(told_by_content),
		cmocka_unit_test(unfinished),
		cmocka_unit_test(foreign),
		cmocka_unit_test(a_cut_anywhere_is_named),
		cmocka_unit_test(packets_are_joined),
		cmocka_unit_test(bad_packets),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
