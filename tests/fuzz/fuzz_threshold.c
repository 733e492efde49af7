/** The input is a threshold of `diff`. */
#include "fuzz/fuzz.h"
#include "query/diff/threshold.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct tml_join_figure figures[] = {
		{ "count", .kind = TML_COLUMN_COUNT },
		{ "total_ns", TML_COLUMN_DURATION, .is_time = true },
		{ "cpu_energy", .kind = TML_COLUMN_ENERGY },
	};
	const struct tml_join join = { .table = &(struct tml_table){ .name = "made" },
				       .figures = { figures, .count = TML_COUNT(figures) } };
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	struct tml_threshold threshold;
	TML_AUTO(tml_error_drop)
	struct tml_error *err =
		tml_threshold_parse(tml_arena_copy(&arena, data, size), &join, &threshold);
	// What did not change passes no threshold.
	const struct tml_change none = { .means = { 1, 1 } };
	if (err ? tml_error_code(err) != TML_ERROR_USAGE
		: tml_threshold_is_passed(&threshold, &none))
		abort();
	return 0;
}
