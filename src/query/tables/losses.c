#include "model/request.h"
#include "model/source.h"
#include "query/tables.h"

static const struct tml_column columns[] = {
	{ "cpu", TML_COLUMN_ID, TML_COLUMN_KEY, "whose stream it is" },
	{ "kind", TML_COLUMN_TEXT, TML_COLUMN_KEY,
	  "events, packets, earlier (events before a stream's first packet ended) or damage (bytes)" },
	{ "count", TML_COLUMN_COUNT, 0, "how many were lost" },
	{ "start_ns", TML_COLUMN_TIME, TML_COLUMN_KEY, "the loss is after this" },
	{ "end_ns", TML_COLUMN_TIME, 0, "and before this" },
	{ "duration_ns", TML_COLUMN_DURATION, 0, "the width of that window" },
	{ "file", TML_COLUMN_TEXT, TML_COLUMN_DETAIL, "the file that tells of it" },
};

static struct tml_error *make(struct tml_source *source, const struct tml_request *request,
			      struct tml_rows *rows)
{
	static const char *const kinds[TML_LOSS_KIND_COUNT] = { "events", "packets", "earlier",
								"damage" };
	TML_AUTO(tml_survey_deinit) struct tml_survey survey = { 0 };
	TML_TRY(tml_source_survey(source, request->range, &survey));
	tml_vec_each(loss, &survey.losses) {
		if (!tml_id_list_allows(&request->cpus, loss->cpu))
			continue;
		const struct tml_cell row[TML_COUNT(columns)] = {
			tml_cell_cpu(loss->cpu),
			tml_cell_string(kinds[loss->kind]),
			tml_cell_uint(loss->count),
			tml_cell_time(loss->start_ns),
			tml_cell_time(loss->end_ns),
			tml_cell_if(loss->start_ns != TML_NO_TIME && loss->start_ns <= loss->end_ns,
				    tml_cell_uint(tml_elapsed(loss->start_ns, loss->end_ns))),
			tml_cell_string(loss->path),
		};
		tml_rows_add(rows, row);
	}
	return NULL;
}

const struct tml_table tml_losses_table = {
	.name = "losses",
	.doc = "what is missing from the trace; any thread may have lost events, so thread filters keep all",
	.columns = columns,
	.column_count = TML_COUNT(columns),
	.order = "start_ns,cpu",
	.make = make,
};
