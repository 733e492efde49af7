#include "export/stacks/sheet.h"

#include "export/stacks/outline.h"

/** Each is a thousandth of the one before. */
static const char *const parts_of_joules[] = { "joules",     "millijoules", "microjoules",
					       "nanojoules", "picojoules",  NULL };
static const char *const parts_of_counts[] = { "count",	    "millicount", "microcount",
					       "nanocount", "picocount",  NULL };

static struct tml_error *add_weight(struct tml_sheet *sheet, struct tml_sheet_column *column,
				    const struct tml_sample *sample, __int128 weight)
{
	uint64_t key = (uint64_t)sample->stack << 32 | sample->thread;
	size_t place = (size_t)tml_map_get(&sheet->row_places, key);
	if (!place) {
		place = sheet->rows.count + 1;
		if (!tml_vec_push(&sheet->rows,
				  (struct tml_sheet_row){ sample->stack, sample->thread }) ||
		    !tml_map_set(&sheet->row_places, key, place))
			return tml_error_nomem();
	}
	if (!tml_vec_cover(&column->values, place - 1))
		return tml_error_nomem();
	column->values.data[place - 1] += weight;
	return NULL;
}

static bool is_whole_in(const struct tml_sheet_column *column, int64_t step)
{
	tml_vec_each(value, &column->values) {
		if (*value % step)
			return false;
	}
	return true;
}

/** Returns the amount that makes one of the chosen unit, or 0 if the sum fits no unit. */
static int64_t choose_unit(struct tml_sheet_column *column)
{
	__int128 magnitude = 0;
	tml_vec_each(value, &column->values)
		magnitude += *value < 0 ? -*value : *value;
	// Rounding may add one to each value.
	__int128 limit = INT64_MAX - (column->measure->has_fractions ? column->values.count : 0);
	int64_t step = column->measure->scale;
	const char *unit = column->measure->unit;
	column->unit = strcmp(unit, TML_UNIT_NS) == 0 ? "nanoseconds" : unit;
	bool is_energy = strcmp(unit, TML_UNIT_JOULES) == 0;
	if (is_energy || strcmp(unit, TML_UNIT_COUNT) == 0) {
		// Energy is as fine as fits, so that runs agree; a count is no finer than it needs.
		const char *const *part = is_energy ? parts_of_joules : parts_of_counts;
		for (; part[1] && step % 1000 == 0 && magnitude / (step / 1000) <= limit &&
		       (is_energy || !is_whole_in(column, step));
		     part++)
			step /= 1000;
		column->unit = *part;
	}
	return magnitude / step <= limit ? step : 0;
}

/** What rounding takes from one value it gives to the next, so that the total holds. */
static void convert(struct tml_sheet_column *column, int64_t step)
{
	__int128 carry = 0;
	tml_vec_each(value, &column->values) {
		if (!*value)
			continue;
		carry += *value;
		*value = (carry + (carry < 0 ? -step : step) / 2) / step;
		carry -= *value * step;
	}
}

static struct tml_error *add_column(struct tml_sheet *sheet, const struct tml_source *source,
				    const struct tml_request *request, const char *measure)
{
	TML_AUTO(tml_weigher_deinit) struct tml_weigher weigher = { 0 };
	TML_TRY(tml_weigher_init(&weigher, source, request, measure));
	if (!tml_vec_push(&sheet->columns, (struct tml_sheet_column){ .measure = weigher.measure }))
		return tml_error_nomem();
	struct tml_sheet_column *column = &sheet->columns.data[sheet->columns.count - 1];
	for (;;) {
		const struct tml_sample *sample;
		__int128 weight;
		TML_TRY(tml_weigher_next(&weigher, &sample, &weight));
		if (!sample)
			break;
		tml_bounds_widen(&sheet->bounds, sample->time_ns);
		if (weight)
			TML_TRY(add_weight(sheet, column, sample, weight));
	}
	int64_t step = choose_unit(column);
	if (!step)
		return tml_error_new(
			TML_ERROR_FORMAT,
			"%s: the total of '%s' exceeds pprof's limit of 2^63; export it "
			"with --to folded",
			source->path, column->measure->name);
	if (step > 1)
		convert(column, step);
	return NULL;
}

struct tml_error *tml_sheet_init(struct tml_sheet *sheet, const struct tml_source *source,
				 const struct tml_request *request)
{
	const struct tml_profile *profile = source->profile;
	*sheet = (struct tml_sheet){ .bounds = TML_NO_BOUNDS };
	if (request->measure || !profile->measures.count) {
		TML_TRY(add_column(sheet, source, request, request->measure));
	} else {
		sheet->default_column = profile->default_measure;
		tml_vec_each(measure, &profile->measures)
			TML_TRY(add_column(sheet, source, request, measure->name));
	}
	if (!sheet->rows.count)
		tml_warn_of_no_weight(source);
	return NULL;
}

void tml_sheet_deinit(struct tml_sheet *sheet)
{
	tml_vec_deinit(&sheet->rows);
	tml_vec_each(column, &sheet->columns)
		tml_vec_deinit(&column->values);
	tml_vec_deinit(&sheet->columns);
	tml_map_deinit(&sheet->row_places);
}
