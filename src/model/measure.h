/** What samples are weighed by. Amounts are in fixed point, so every sum is exact. */
#pragma once

#include "base/units.h"
#include "model/table.h"

#define TML_UNIT_NS "ns"
#define TML_UNIT_JOULES "J"
#define TML_UNIT_COUNT "count"

/** Energy is kept in picojoules. */
#define TML_ENERGY_SCALE INT64_C(1000000000000)

/** Formats with no unit count "samples", in fractions too. Runs add up only at one scale. */
#define TML_SAMPLES_NAME "samples"
#define TML_SAMPLES_SCALE INT64_C(1000000000000)

/** The time for which threads wait, as opposed to "time". */
#define TML_OFF_CPU_NAME "off_cpu"

/** No total may exceed this, in its unit. */
#define TML_MAX_TOTAL UINT64_MAX

/** What a meter counted over a time, which is shared among the samples in that time. */
struct tml_reading {
	struct tml_range range;
	__int128 amount;
};

/** Sorts them by time. Returns the first that overlaps an earlier one, or NULL. */
const struct tml_reading *tml_readings_sort(struct tml_reading *readings, size_t count);

struct tml_measure {
	const char *name;
	const char *unit;  /**< A TML_UNIT_*, or any other, such as "bytes". */
	int64_t scale;	   /**< The amount that makes one unit. 0 stands for 1. */
	const char *alias; /**< Another name for it, or NULL. */
	/** A sample has it alone, and its amount is `after_ns`. A time range keeps its own part. */
	bool is_divisible;

	// The profile works out the rest.
	__int128 total;
	__int128 magnitude; /**< The sum without signs, which bounds every other sum. */
	bool has_fractions;
	bool has_stretches;	       /**< Some of its samples say what time they stand for. */
	TML_VEC(const char *) caveats; /**< Warnings for whoever weighs by it. */
	/** A metered measure has these, by time and never overlapping, and no sample has it. */
	TML_VEC(struct tml_reading) readings;
};

/** The kind of column that holds amounts of @p measure. */
enum tml_column_kind tml_measure_kind(const struct tml_measure *measure);

/** @p amount in the measure's unit, fit for a column of its kind or a mixed one. */
struct tml_cell tml_measure_cell(const struct tml_measure *measure, __int128 amount);

/** @p amount as people read it, with its unit unless that is a count. */
struct tml_label tml_measure_label(const struct tml_measure *measure, __int128 amount);

static inline __int128 tml_magnitude(__int128 amount)
{
	return amount < 0 ? -amount : amount;
}

/** @p part as a percentage of @p whole; null if that is 0. */
static inline struct tml_cell tml_cell_percent(__int128 part, __int128 whole)
{
	return whole ? tml_cell_real(100 * (double)part / (double)whole) : TML_NULL_CELL;
}
