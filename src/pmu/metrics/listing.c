#include "pmu/metrics/listing.h"

#include <fnmatch.h>

#include "model/request.h"

static bool matches(const struct tml_metric *metric, const char *word)
{
	if (strpbrk(word, "*?"))
		return fnmatch(word, metric->name, FNM_CASEFOLD) == 0;
	return strcasestr(metric->name, word) || strcasestr(metric->groups, word) ||
	       strcasestr(metric->description, word);
}

void tml_metric_choices_narrow(struct tml_metric_choices *choices, const char *word)
{
	size_t count = 0;
	tml_vec_each(choice, &choices->list) {
		if (matches(choice->metric, word))
			choices->list.data[count++] = *choice;
	}
	choices->list.count = count;
}

static const struct tml_column columns[] = {
	{ "metric", TML_COLUMN_TEXT, TML_COLUMN_KEY, "its name" },
	{ "pmu", TML_COLUMN_TEXT, TML_COLUMN_KEY, "the type of core, if it is for one" },
	{ "level", TML_COLUMN_ID, 0, "in the top-down tree, from 1" },
	{ "parent", TML_COLUMN_TEXT, 0, "the node above it" },
	{ "unit", TML_COLUMN_TEXT, 0, "of its value" },
	{ "groups", TML_COLUMN_TEXT, 0, "with ; between them" },
	{ "description", TML_COLUMN_TEXT, 0, "what it means" },
};

static struct tml_cell cell_or_null(const char *text)
{
	return text && *text ? tml_cell_string(text) : TML_NULL_CELL;
}

static struct tml_error *open_metrics(struct tml_source *source, const struct tml_request *request,
				      struct tml_cursor **ret)
{
	(void)source;
	const struct tml_metric_choices *choices = request->subject;
	struct tml_rows rows = { .width = TML_COUNT(columns) };
	tml_vec_each(choice, &choices->list) {
		const struct tml_metric *metric = choice->metric;
		const struct tml_cell row[TML_COUNT(columns)] = {
			tml_cell_string(metric->name),
			cell_or_null(metric->file->core_pmu),
			tml_cell_if(metric->level, tml_cell_int(metric->level)),
			cell_or_null(metric->parent ? metric->parent->name : NULL),
			cell_or_null(metric->unit),
			cell_or_null(metric->groups),
			cell_or_null(metric->description),
		};
		tml_rows_add(&rows, row);
	}
	return tml_cursor_of_rows(columns, &rows, ret);
}

const struct tml_table tml_metrics_table = {
	.name = "pmu metrics",
	.columns = columns,
	.column_count = TML_COUNT(columns),
	.flags = TML_TABLE_LISTING,
	.open = open_metrics,
};
