#include "codec/protobuf.h"
#include "support/unit.h"

#define BYTES(literal)                         \
	{                                      \
		(literal), sizeof(literal) - 1 \
	}

static void each_wire_type_is_read(void **state)
{
	(void)state;
	static const struct {
		const char *name;
		struct tml_text bytes;
		uint32_t number;
		enum tml_wire_type type;
		uint64_t value;
	} cases[] = {
		{ "varint", BYTES("\x08\xac\x02"), 1, TML_WIRE_VARINT, 300 },
		{ "minus one", BYTES("\x10\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"), 2,
		  TML_WIRE_VARINT, UINT64_MAX },
		{ "fixed64", BYTES("\x19\1\0\0\0\0\0\0\2"), 3, TML_WIRE_FIXED64,
		  0x200000000000001 },
		{ "bytes", BYTES("\x22\x02hi"), 4, TML_WIRE_BYTES, 2 },
		{ "fixed32", BYTES("\x2d\1\0\0\2"), 5, TML_WIRE_FIXED32, 0x2000001 },
		{ "the last number", BYTES("\xf8\xff\xff\xff\x0f\0"), (1 << 29) - 1,
		  TML_WIRE_VARINT, 0 },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		struct tml_text rest = cases[i].bytes;
		struct tml_pb_field field;
		if (!tml_pb_take(&rest, &field) || rest.size || field.number != cases[i].number ||
		    field.type != cases[i].type || field.value != cases[i].value)
			fail_msg("%s is misread", cases[i].name);
		for (size_t size = 0; size < cases[i].bytes.size; size++) {
			rest = (struct tml_text){ cases[i].bytes.data, size };
			if (tml_pb_take(&rest, &field) || rest.size != size)
				fail_msg("%s is taken from %zu bytes", cases[i].name, size);
		}
	}
}

static void a_fault_stays_in_the_message(void **state)
{
	(void)state;
	static const struct {
		const char *name;
		struct tml_text bytes;
	} cases[] = {
		{ "number 0", BYTES("\0\1") },
		{ "a group", BYTES("\x0b\x0c") },
		{ "wire type 7", BYTES("\x0f\1") },
		{ "eleven bytes", BYTES("\x08\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x01") },
		{ "a length that wraps", BYTES("\x0a\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01") },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		struct tml_text rest = cases[i].bytes;
		struct tml_pb_field field;
		if (tml_pb_take(&rest, &field) || rest.size != cases[i].bytes.size)
			fail_msg("%s is taken", cases[i].name);
	}
}

static void a_message_gets_its_length_afterwards(void **state)
{
	(void)state;
	static const char filler[200];
	TML_AUTO(tml_buf_deinit) struct tml_buf buf = { 0 };
	size_t outer = tml_pb_begin(&buf, 1);
	tml_pb_put_varint(&buf, 2, 0);
	tml_pb_put_varint(&buf, 2, 300);
	tml_pb_end(&buf, tml_pb_begin(&buf, 3));
	tml_pb_put_bytes(&buf, 4, TML_BYTES_OF(filler));
	tml_pb_end(&buf, outer);
	static const char head[] = "\x0a\xd0\x01\x10\xac\x02\x1a\x00\x22\xc8\x01";
	assert_int_equal(buf.size, sizeof(head) - 1 + sizeof(filler));
	assert_memory_equal(buf.data, head, sizeof(head) - 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_wire_type_is_read),
		cmocka_unit_test(a_fault_stays_in_the_message),
		cmocka_unit_test(a_message_gets_its_length_afterwards),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
