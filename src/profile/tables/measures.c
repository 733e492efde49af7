#include "profile/tables/common.h"
#include "profile/totals.h"

static const struct tml_column columns[] = {
	{ "measure", TML_COLUMN_TEXT, TML_COLUMN_KEY, "its name, for --measure" },
	{ "unit", TML_COLUMN_TEXT, 0, "of its amounts" },
	{ "samples", TML_COLUMN_COUNT, 0, "how many samples have it" },
	{ "total", TML_COLUMN_MIXED, 0, "their weight" },
	{ "default", TML_COLUMN_TEXT, 0, "yes if it is used without --measure" },
};

static struct tml_error *make(struct tml_source *source, const struct tml_request *request,
			      struct tml_rows *rows)
{
	const struct tml_profile *profile = source->profile;
	TML_AUTO_FREE struct tml_total *totals = NULL;
	TML_TRY(tml_totals_take(source, request, &totals));
	for (size_t i = 0; i < profile->measures.count; i++) {
		const struct tml_measure *measure = &profile->measures.data[i];
		const struct tml_cell row[TML_COUNT(columns)] = {
			tml_cell_string(measure->name),
			tml_cell_string(measure->unit),
			tml_cell_uint(totals[i].sample_count),
			tml_measure_cell(measure, totals[i].weight),
			tml_cell_string(i == profile->default_measure ? "yes" : "no"),
		};
		tml_rows_add(rows, row);
	}
	return NULL;
}

const struct tml_table tml_measures_table = {
	.name = "measures",
	.doc = "what a profile's samples can be weighed by, and the total of each",
	.columns = columns,
	.column_count = TML_COUNT(columns),
	.flags = TML_TABLE_OF_SAMPLES | TML_TABLE_LISTING,
	.make = make,
};
