#include "profile/tables/common.h"

static const struct tml_column columns[] = {
	{ "run", TML_COLUMN_ID, TML_COLUMN_KEY, "its number in the recording" },
	{ "schema", TML_COLUMN_TEXT, TML_COLUMN_KEY, "what to ask 'xctrace export' for" },
	{ "trigger", TML_COLUMN_TEXT, 0, "what takes a sample of counters: time, or pmi" },
	{ "trigger_event", TML_COLUMN_TEXT, 0, "for pmi: the event whose count overflows" },
	{ "threshold", TML_COLUMN_COUNT, 0, "between samples: so many events, or microseconds" },
	{ "counters", TML_COLUMN_TEXT, 0, "what pmc0, pmc1... count, separated by spaces" },
	{ "start_ns", TML_COLUMN_TIME, 0, "when the run started, as Unix time" },
};

static struct tml_error *make(struct tml_source *source, const struct tml_request *request,
			      struct tml_rows *rows)
{
	(void)request;
	tml_vec_each(sampler, &source->profile->samplers) {
		const struct tml_cell row[TML_COUNT(columns)] = {
			tml_cell_int(sampler->run),
			tml_cell_optional(sampler->schema),
			tml_cell_optional(sampler->trigger),
			tml_cell_optional(sampler->trigger_event),
			tml_cell_if(sampler->threshold >= 0,
				    tml_cell_uint((uint64_t)sampler->threshold)),
			tml_cell_optional(sampler->counters),
			tml_cell_time(sampler->start_ns),
		};
		tml_rows_add(rows, row);
	}
	return NULL;
}

static struct tml_error *check(const struct tml_source *source)
{
	if (source->profile && source->profile->samplers.count)
		return NULL;
	return tml_error_new(TML_ERROR_MISSING,
			     "%s: it is no table of contents from Instruments; give the file that "
			     "'xctrace export --toc' writes, alone or with --toc",
			     source->path);
}

const struct tml_table tml_xctrace_tables_table = {
	.name = "xctrace-tables",
	.doc = "the tables of samples in an Instruments recording, and how each was taken",
	.columns = columns,
	.column_count = TML_COUNT(columns),
	.flags = TML_TABLE_OF_SAMPLES | TML_TABLE_LISTING,
	.check = check,
	.make = make,
};
