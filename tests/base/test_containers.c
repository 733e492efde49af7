#include <stdio.h>

#include "base/buf.h"
#include "base/intern.h"
#include "support/unit.h"

static void a_map_matches_an_array(void **state)
{
	(void)state;
	// Small maps wrap round often, which is where removal can go wrong.
	static const size_t key_counts[] = { 8, 12, 16, 200 };
	for (uint64_t round = 0, seed = 1; round < 40; round++) {
		size_t key_count = key_counts[round % TML_COUNT(key_counts)];
		uint64_t keys[200] = { 0 }, values[200] = { 0 };
		for (size_t i = 1; i < key_count; i++)
			keys[i] = random_bits(&seed);
		TML_AUTO(tml_map_deinit) struct tml_map map = { 0 };
		for (size_t step = 0; step < 500; step++) {
			size_t chosen = random_below(&seed, key_count), count = 0;
			values[chosen] = random_below(&seed, 3);
			if (values[chosen])
				assert_true(tml_map_set(&map, keys[chosen], values[chosen]));
			else
				tml_map_remove(&map, keys[chosen]);
			for (size_t i = 0; i < key_count; i++) {
				assert_int_equal(tml_map_get(&map, keys[i]), values[i]);
				count += values[i] != 0;
			}
			assert_int_equal(map.count, count);
		}
	}
}

static void equal_texts_share_an_id(void **state)
{
	(void)state;
	TML_AUTO(tml_intern_deinit) struct tml_intern table = { 0 };
	for (uint32_t i = 0; i < 2000; i++) {
		uint32_t number = i % 1000; // its bytes hold NULs
		struct tml_text text = { (const char *)&number, sizeof(number) };
		assert_int_equal(tml_intern_find(&table, text), i < 1000 ? 0 : number + 1);
		assert_int_equal(tml_intern_add(&table, text), number + 1);
		struct tml_text kept = tml_intern_text(&table, number + 1);
		assert_true(tml_text_equal(kept, text));
		assert_ptr_not_equal(kept.data, text.data);
		assert_int_equal(kept.data[kept.size], '\0');
	}
	assert_int_equal(tml_intern_add(&table, (struct tml_text){ 0 }), 1001);
	assert_string_equal(tml_intern_text(&table, 0).data, "");
}

static void arena_room_is_zeroed_aligned_and_apart(void **state)
{
	(void)state;
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	for (uint64_t round = 0, seed = 1; round < 3; round++) {
		uint8_t *starts[100];
		size_t sizes[100];
		for (size_t i = 0; i < TML_COUNT(starts); i++) {
			sizes[i] = i == 50 ? 300000 : random_below(&seed, i * i + 1);
			sizes[i] = i % 3 ? sizes[i] : (sizes[i] | 15) + 1;
			starts[i] = tml_arena_alloc(&arena, sizes[i]);
			assert_non_null(starts[i]);
			assert_int_equal((uintptr_t)starts[i] % (sizes[i] % 16 ? 8 : 16), 0);
			for (size_t j = 0; j < sizes[i]; j++)
				starts[i][j] += (uint8_t)(i + 1);
		}
		for (size_t i = 0; i < TML_COUNT(starts); i++) {
			for (size_t j = 0; j < sizes[i]; j++)
				assert_int_equal(starts[i][j], i + 1);
		}
		tml_arena_reset(&arena);
	}
	assert_string_equal(tml_arena_copy(&arena, "abcdef", 3), "abc");
	assert_string_equal(tml_arena_printf(&arena, "%s-%d", "cpu", 7), "cpu-7");
	assert_null(tml_arena_array(&arena, SIZE_MAX / 2 + 1, 2));
	assert_null(tml_arena_alloc(&arena, SIZE_MAX));
}

static void a_buffer_joins_its_pieces(void **state)
{
	(void)state;
	TML_AUTO(tml_buf_deinit) struct tml_buf buf = { 0 };
	assert_string_equal(tml_buf_string(&buf), "");
	tml_buf_put(&buf, NULL, 0);
	tml_buf_puts(&buf, "a");
	tml_buf_put_int(&buf, INT64_MIN);
	tml_buf_putc(&buf, ' ');
	tml_buf_put_uint(&buf, UINT64_MAX);
	tml_buf_put_varint(&buf, 300);
	assert_string_equal(tml_buf_string(&buf),
			    "a-9223372036854775808 18446744073709551615\xac\2");
	assert_ok(tml_buf_check(&buf));
}

static void buffer_printf_fits_any_length(void **state)
{
	(void)state;
	for (int width = 1; width < 300; width++) {
		TML_AUTO(tml_buf_deinit) struct tml_buf buf = { 0 };
		char right[600];
		snprintf(right, sizeof(right), "%*d%*d", width, 1, width, 2);
		tml_buf_printf(&buf, "%*d", width, 1);
		tml_buf_printf(&buf, "%*d", width, 2);
		assert_string_equal(tml_buf_string(&buf), right);
	}
}

static void a_buffer_remembers_failure(void **state)
{
	(void)state;
	TML_AUTO(tml_buf_deinit) struct tml_buf buf = { 0 };
	assert_null(tml_buf_reserve(&buf, SIZE_MAX));
	tml_buf_puts(&buf, "more");
	assert_string_equal(tml_buf_string(&buf), "");
	assert_error(tml_buf_check(&buf), TML_ERROR_NOMEM, "out of memory");
}

static int compare_ints(const void *a, const void *b)
{
	return TML_COMPARE(*(const int *)a, *(const int *)b);
}

static void a_vector_grows_and_sorts(void **state)
{
	(void)state;
	TML_AUTO(tml_vec_deinit) TML_VEC(int) vec = { 0 };
	for (int i = 0; i < 100; i++)
		assert_true(tml_vec_push(&vec, i * 37 % 100));
	tml_vec_sort(&vec, compare_ints);
	int count = 0;
	tml_vec_each(item, &vec)
		assert_int_equal(*item, count++);
	assert_int_equal(count, 100);
}

static void texts_order_as_strings_do(void **state)
{
	(void)state;
	static const char *const sorted[] = { "", "a", "ab", "b", "\xff" };
	for (size_t i = 0; i < TML_COUNT(sorted); i++) {
		for (size_t j = 0; j < TML_COUNT(sorted); j++) {
			struct tml_text a = tml_text_of(sorted[i]), b = tml_text_of(sorted[j]);
			assert_int_equal(TML_COMPARE(tml_text_compare(a, b), 0), TML_COMPARE(i, j));
			assert_int_equal(tml_text_equal(a, b), i == j);
		}
	}
	assert_string_equal(tml_after_prefix("sys_open", "sys_"), "open");
	assert_null(tml_after_prefix("sy", "sys_"));
	assert_true(tml_has_suffix("a.idx", ".idx"));
	assert_false(tml_has_suffix("idx", ".idx"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_map_matches_an_array),
		cmocka_unit_test(equal_texts_share_an_id),
		cmocka_unit_test(arena_room_is_zeroed_aligned_and_apart),
		cmocka_unit_test(a_buffer_joins_its_pieces),
		cmocka_unit_test(buffer_printf_fits_any_length),
		cmocka_unit_test(a_buffer_remembers_failure),
		cmocka_unit_test(a_vector_grows_and_sorts),
		cmocka_unit_test(texts_order_as_strings_do),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
