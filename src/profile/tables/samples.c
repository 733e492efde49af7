#include "profile/tables/common.h"
#include "profile/weigher.h"

enum {
	BATCH_ROWS = 1024,
	WEIGHT = 8,
};

static const struct tml_column columns[] = {
	{ "time_ns", TML_COLUMN_TIME, TML_COLUMN_KEY, "when it was taken" },
	{ "cpu", TML_COLUMN_ID, TML_COLUMN_KEY, "on which CPU" },
	{ "pid", TML_COLUMN_ID, TML_COLUMN_DETAIL, "in which process" },
	{ "tid", TML_COLUMN_ID, TML_COLUMN_KEY, "in which thread" },
	{ "comm", TML_COLUMN_TEXT, 0, "that thread's name" },
	{ "stack", TML_COLUMN_ID, TML_COLUMN_KEY, "its row in the table stacks" },
	{ "function", TML_COLUMN_TEXT, 0, "the innermost function of that" },
	{ "hits", TML_COLUMN_COUNT, 0, "for how many samples it counts" },
	[WEIGHT] = { "weight", TML_COLUMN_AMOUNT, 0, "its amount of the measure" },
};

struct samples_cursor {
	struct tml_cursor cursor;
	struct tml_column columns[TML_COUNT(columns)];
	struct tml_weigher weigher;
};

static void add_row(const struct tml_weigher *weigher, const struct tml_sample *sample,
		    __int128 weight, struct tml_rows *rows)
{
	const struct tml_stacks *stacks = &weigher->profile->stacks;
	struct tml_sampled_thread thread = tml_profile_thread(weigher->profile, sample->thread);
	uint32_t function = tml_stacks_leaf(stacks, sample->stack);
	const struct tml_cell row[TML_COUNT(columns)] = {
		tml_cell_time(sample->time_ns),
		tml_cell_cpu(sample->cpu),
		tml_cell_if(thread.pid != TML_NO_ID, tml_cell_int(thread.pid)),
		tml_cell_if(thread.tid != TML_NO_ID, tml_cell_int(thread.tid)),
		tml_cell_name(&stacks->names, (uint32_t)thread.name),
		tml_cell_int(sample->stack),
		tml_cell_name(&stacks->names, tml_stacks_function(stacks, function)->name),
		tml_cell_uint(sample->hits),
		tml_measure_cell(weigher->measure, weight),
	};
	tml_rows_add(rows, row);
}

static struct tml_error *fill(struct tml_cursor *cursor, struct tml_rows *rows)
{
	struct samples_cursor *self = (struct samples_cursor *)cursor;
	while (rows->count < BATCH_ROWS && !rows->failed && !cursor->done) {
		const struct tml_sample *sample;
		__int128 weight;
		TML_TRY(tml_weigher_next(&self->weigher, &sample, &weight));
		cursor->done = !sample;
		if (sample)
			add_row(&self->weigher, sample, weight, rows);
	}
	return NULL;
}

static void destroy(struct tml_cursor *cursor)
{
	struct samples_cursor *self = (struct samples_cursor *)cursor;
	tml_weigher_deinit(&self->weigher);
	free(self);
}

static struct tml_error *open_samples(struct tml_source *source, const struct tml_request *request,
				      struct tml_cursor **ret)
{
	struct samples_cursor *self = calloc(1, sizeof(*self));
	if (!self)
		return tml_error_nomem();
	self->cursor =
		(struct tml_cursor){ self->columns, TML_COUNT(columns), fill, .destroy = destroy };
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = &self->cursor;
	TML_TRY(tml_weigher_init(&self->weigher, source, request, request->measure));
	memcpy(self->columns, columns, sizeof(columns));
	self->columns[WEIGHT].kind = tml_measure_kind(self->weigher.measure);
	*ret = TML_TAKE(cursor);
	return NULL;
}

const struct tml_table tml_samples_table = {
	.name = "samples",
	.doc = "each sample of the measure, as the input has them",
	.columns = columns,
	.column_count = TML_COUNT(columns),
	.flags = TML_TABLE_OF_SAMPLES,
	.open = open_samples,
};
