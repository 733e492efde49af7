#include "kernel/pass.h"
#include "model/whole.h"
#include "query/events/census.h"
#include "query/tables.h"

#define COUNT_COLUMNS                                                         \
	{ "name", TML_COLUMN_TEXT, TML_COLUMN_KEY, "the kind of event" },     \
		{ "count", TML_COLUMN_COUNT, 0, "how many there are" },       \
	{                                                                     \
		"percent", TML_COLUMN_PERCENT, 0, "their share of all events" \
	}

enum {
	COUNT_COLUMN_COUNT = 3
};

/** By tml_census_split. */
static const struct tml_column columns[][COUNT_COLUMN_COUNT + 1] = {
	{ COUNT_COLUMNS },
	{ COUNT_COLUMNS, { "cpu", TML_COLUMN_ID, TML_COLUMN_KEY, "where they occurred" } },
	{ COUNT_COLUMNS, { "tid", TML_COLUMN_ID, TML_COLUMN_KEY, "the thread that emitted them" } },
};

static const char *const groupings[] = { "cpu", "thread", NULL };

static enum tml_census_split split_of(const struct tml_request *request)
{
	if (!request->by)
		return TML_CENSUS_WHOLE;
	return strcmp(request->by, "cpu") == 0 ? TML_CENSUS_BY_CPU : TML_CENSUS_BY_THREAD;
}

static struct tml_error *make(struct tml_source *source, const struct tml_request *request,
			      struct tml_rows *rows)
{
	TML_AUTO(tml_census_deinit) struct tml_census census = { 0 };
	TML_TRY(tml_census_take(source, request, split_of(request), &census));
	tml_vec_each(count, &census.counts) {
		const struct tml_cell row[] = {
			tml_cell_string(count->name),
			tml_cell_uint(count->count),
			tml_cell_real(100 * (double)count->count / (double)census.event_count),
			tml_id_cell(count->part),
		};
		tml_rows_add(rows, row);
	}
	return NULL;
}

static struct tml_error *open_event_counts(struct tml_source *source,
					   const struct tml_request *request,
					   struct tml_cursor **ret)
{
	enum tml_census_split split = split_of(request);
	const struct tml_whole_table table = { columns[split],
					       COUNT_COLUMN_COUNT + (split != TML_CENSUS_WHOLE),
					       .make = make };
	return tml_whole_table_open(table, source, request, ret);
}

const struct tml_table tml_event_counts_table = {
	.name = "event-counts",
	.doc = "how many events of each kind there are; --by adds the column cpu or tid",
	.columns = columns[TML_CENSUS_WHOLE],
	.column_count = COUNT_COLUMN_COUNT,
	.order = "count:desc",
	.groupings = groupings,
	.open = open_event_counts,
};
