#include <inttypes.h>
#include <stdio.h>

#include "base/decimal.h"
#include "base/units.h"
#include "support/unit.h"

static void check_decimal(uint64_t value)
{
	char got[TML_DECIMAL_ROOM], right[TML_DECIMAL_ROOM];
	*tml_decimal_uint(got, value) = '\0';
	snprintf(right, sizeof(right), "%" PRIu64, value);
	assert_string_equal(got, right);
	*tml_decimal_int(got, (int64_t)value) = '\0';
	snprintf(right, sizeof(right), "%" PRId64, (int64_t)value);
	assert_string_equal(got, right);
	*tml_decimal_nine(got, (uint32_t)(value % TML_NS_PER_S)) = '\0';
	snprintf(right, sizeof(right), "%09" PRIu64, value % TML_NS_PER_S);
	assert_string_equal(got, right);
}

static void decimals_match_printf(void **state)
{
	(void)state;
	for (uint64_t triple = 0; triple < 1000; triple++) {
		check_decimal(triple);
		check_decimal(triple * 1001001);
	}
	for (uint64_t power = 1, i = 0; i < 20; i++, power *= 10) {
		check_decimal(power - 1);
		check_decimal(power);
		check_decimal(-power);
	}
	check_decimal(INT64_MAX);
	check_decimal((uint64_t)INT64_MIN);
	for (uint64_t i = 0, seed = 1; i < 20000; i++)
		check_decimal(random_bits(&seed) >> i % 64);
}

static void varints_are_leb128(void **state)
{
	(void)state;
	static const struct {
		uint64_t value;
		size_t size;
		uint8_t bytes[TML_VARINT_MAX];
	} cases[] = {
		{ 0, 1, { 0 } },
		{ 127, 1, { 0x7f } },
		{ 128, 2, { 0x80, 1 } },
		{ 300, 2, { 0xac, 2 } },
		{ UINT64_MAX, 10, { 255, 255, 255, 255, 255, 255, 255, 255, 255, 1 } },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		uint8_t bytes[TML_VARINT_MAX];
		const uint8_t *end = tml_varint_put(bytes, cases[i].value), *pos = bytes;
		assert_int_equal(end - bytes, cases[i].size);
		assert_memory_equal(bytes, cases[i].bytes, cases[i].size);
		uint64_t value = 0;
		assert_true(tml_varint_get(&pos, end, &value));
		assert_int_equal(value, cases[i].value);
		assert_ptr_equal(pos, end);
		pos = bytes;
		assert_false(tml_varint_get(&pos, end - 1, &value));
	}
}

static void an_overlong_varint_is_refused(void **state)
{
	(void)state;
	uint8_t bytes[TML_VARINT_MAX + 1] = { 0 };
	memset(bytes, 0x80, TML_VARINT_MAX);
	const uint8_t *pos = bytes;
	uint64_t value;
	assert_false(tml_varint_get(&pos, bytes + sizeof(bytes), &value));
}

static void zigzag_alternates_signs(void **state)
{
	(void)state;
	static const struct {
		int64_t value;
		uint64_t code;
	} cases[] = {
		{ 0, 0 },
		{ -1, 1 },
		{ 1, 2 },
		{ INT64_MAX, UINT64_MAX - 1 },
		{ INT64_MIN, UINT64_MAX },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++) {
		assert_int_equal(tml_zigzag(cases[i].value), cases[i].code);
		assert_int_equal(tml_unzigzag(cases[i].code), cases[i].value);
	}
}

static void loads_take_either_order_unaligned(void **state)
{
	(void)state;
	uint8_t bytes[9];
	tml_put_le64(bytes + 1, 0x0807060504030201);
	assert_memory_equal(bytes + 1, "\1\2\3\4\5\6\7\10", 8);
	assert_int_equal(tml_le16(bytes + 1), 0x0201);
	assert_int_equal(tml_le32(bytes + 1), 0x04030201);
	assert_int_equal(tml_le64(bytes + 1), 0x0807060504030201);
	assert_int_equal(tml_be16(bytes + 1), 0x0102);
	assert_int_equal(tml_be32(bytes + 1), 0x01020304);
	assert_int_equal(tml_be64(bytes + 1), 0x0102030405060708);
}

static void labels_read_well(void **state)
{
	(void)state;
	const struct {
		struct tml_label got;
		const char *right;
	} cases[] = {
		{ tml_count_label(0), "0" },
		{ tml_count_label(999), "999" },
		{ tml_count_label(1000), "1,000" },
		{ tml_count_label(UINT64_MAX), "18,446,744,073,709,551,615" },
		{ tml_duration_label(0), "0 ns" },
		{ tml_duration_label(999), "999 ns" },
		{ tml_duration_label(1000), "1.00 us" },
		{ tml_duration_label(9994), "9.99 us" },
		{ tml_duration_label(9995), "10.0 us" },
		{ tml_duration_label(99949), "99.9 us" },
		{ tml_duration_label(99950), "100 us" },
		{ tml_duration_label(999499), "999 us" },
		{ tml_duration_label(999500), "1.00 ms" },
		{ tml_duration_label(UINT64_MAX), "18446744074 s" },
		{ tml_time_label(0), "0.000000000" },
		{ tml_time_label(-1), "-0.000000001" },
		{ tml_time_label(INT64_MAX), "9223372036.854775807" },
		{ tml_time_label(INT64_MIN), "-9223372036.854775808" },
	};
	for (size_t i = 0; i < TML_COUNT(cases); i++)
		assert_string_equal(cases[i].got.text, cases[i].right);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(decimals_match_printf),
		cmocka_unit_test(varints_are_leb128),
		cmocka_unit_test(an_overlong_varint_is_refused),
		cmocka_unit_test(zigzag_alternates_signs),
		cmocka_unit_test(loads_take_either_order_unaligned),
		cmocka_unit_test(labels_read_well),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
