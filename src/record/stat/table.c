#include <math.h>

#include "model/request.h"
#include "record/stat/stat.h"

enum column {
	START,
	END,
	LEVEL,
	EVENT,
	PMU,
	SOCKET,
	VALUE,
	UNIT,
	FLAGGED,
	STDDEV,
	MIN,
	MAX,
	RUNS,
	RATE,
	RATE_UNIT,
	COUNTED,
	RAW,
	ENABLED,
	RUNNING,
	DURATION,
	NOTE,
	COLUMN_COUNT,
};

// clang-format off
static const struct tml_column columns[COLUMN_COUNT] = {
	[START] = { "start_ns", TML_COLUMN_TIME, TML_COLUMN_KEY | TML_COLUMN_DETAIL,
		"when the interval began, from the start of counting" },
	[END] = { "end_ns", TML_COLUMN_TIME, 0, "when it ended" },
	[LEVEL] = { "level", TML_COLUMN_ID, 0, "of a metric in the top-down tree, from 1" },
	[EVENT] = { "event", TML_COLUMN_TEXT, TML_COLUMN_KEY,
		"the event, as it was written, or the metric" },
	[PMU] = { "pmu", TML_COLUMN_TEXT, TML_COLUMN_KEY, "the box or the type of core" },
	[SOCKET] = { "socket", TML_COLUMN_ID, TML_COLUMN_KEY, "the package, if the row is of one" },
	[VALUE] = { "value", TML_COLUMN_NUMBER, 0,
		"the count, scaled to all its enabled time; null if it was not counted" },
	[UNIT] = { "unit", TML_COLUMN_TEXT, 0, "of the value; empty for a plain count" },
	[FLAGGED] = { "flagged", TML_COLUMN_TEXT, 0, "yes if a metric meets its threshold" },
	[STDDEV] = { "stddev_percent", TML_COLUMN_PERCENT, 0,
		"the standard deviation of the runs, relative to their mean" },
	[MIN] = { "min", TML_COLUMN_NUMBER, TML_COLUMN_DETAIL,
		"the least value of a run" },
	[MAX] = { "max", TML_COLUMN_NUMBER, TML_COLUMN_DETAIL,
		"the greatest" },
	[RUNS] = { "runs", TML_COLUMN_COUNT, 0, "the runs in which it was counted" },
	[RATE] = { "rate", TML_COLUMN_REAL, 0, "the value in proportion to time or another event" },
	[RATE_UNIT] = { "rate_unit", TML_COLUMN_TEXT, 0, "of the rate" },
	[COUNTED] = { "counted_percent", TML_COLUMN_PERCENT, 0,
		"running_ns of enabled_ns; below 100, the value is an estimate" },
	[RAW] = { "raw", TML_COLUMN_COUNT, TML_COLUMN_DETAIL, "the count before any scaling" },
	[ENABLED] = { "enabled_ns", TML_COLUMN_DURATION, TML_COLUMN_DETAIL,
		"how long it should have counted, summed over threads or boxes" },
	[RUNNING] = { "running_ns", TML_COLUMN_DURATION, TML_COLUMN_DETAIL, "how long it did" },
	[DURATION] = { "duration_ns", TML_COLUMN_DURATION, TML_COLUMN_DETAIL,
		"the length of the run or the interval" },
	[NOTE] = { "note", TML_COLUMN_TEXT, 0, "why there is no value, or what the value covers" },
};
// clang-format on

struct cursor {
	struct tml_cursor cursor;
	struct tml_stat *stat;
	struct tml_column columns[COLUMN_COUNT];
	enum column shown[COLUMN_COUNT];
};

static bool applies(const struct tml_stat *stat, enum column column)
{
	const struct tml_stat_opts *opts = &stat->opts;
	if (column == LEVEL || column == FLAGGED)
		return stat->has_metrics;
	if (column == START || column == END)
		return opts->interval_ns;
	if (column >= STDDEV && column <= RUNS)
		return opts->runs;
	return column != PMU || opts->grouping == TML_STAT_BY_PMU;
}

/** Whether it would tell people nothing. */
static bool is_idle(const struct tml_stat *stat, enum column column)
{
	bool has_only_metrics = stat->has_metrics && stat->sources.count == 1;
	if (column == SOCKET)
		return has_only_metrics ||
		       (stat->opts.grouping == TML_STAT_BY_EVENT && !stat->energy.zones.count);
	if (column == LEVEL)
		return stat->opts.indents_levels;
	return has_only_metrics && (column == RATE || column == RATE_UNIT);
}

static struct tml_cell amount_cell(const struct tml_stat_line *line, long double value)
{
	if (line->gap)
		return TML_NULL_CELL;
	if (line->is_whole && roundl(value) <= UINT64_MAX)
		return tml_cell_as(TML_COLUMN_COUNT, tml_cell_uint((uint64_t)roundl(value)));
	return tml_cell_as(TML_COLUMN_REAL, tml_cell_real((double)value));
}

static struct tml_cell text_cell(const char *text)
{
	return tml_cell_string(text ? text : "");
}

static struct tml_cell name_cell(const struct tml_stat *stat, const struct tml_stat_line *line,
				 struct tml_rows *rows)
{
	if (!stat->opts.indents_levels || !line->level)
		return text_cell(line->name);
	const char *name =
		tml_arena_printf(&rows->arena, "%*s%s", 2 * ((int)line->level - 1), "", line->name);
	rows->failed |= !name;
	return text_cell(name);
}

static struct tml_cell note_cell(const struct tml_stat_line *line, struct tml_rows *rows)
{
	if (!line->gap)
		return text_cell(line->note);
	const char *note = tml_arena_printf(&rows->arena, "not counted: %s", line->gap);
	rows->failed |= !note;
	return text_cell(note);
}

static void set_count(const struct tml_count *count, struct tml_cell *cells)
{
	cells[RAW] = tml_cell_uint(count->raw);
	cells[ENABLED] = tml_cell_uint(count->enabled_ns);
	cells[RUNNING] = tml_cell_uint(count->running_ns);
	if (count->enabled_ns)
		cells[COUNTED] = tml_cell_real(
			100 * ((double)count->running_ns / (double)count->enabled_ns));
}

static void set_metric(const struct tml_stat_line *line, struct tml_cell *cells)
{
	cells[LEVEL] = tml_cell_if(line->level, tml_cell_int(line->level));
	cells[FLAGGED] =
		tml_cell_if(line->has_verdict, tml_cell_string(line->is_flagged ? "yes" : "no"));
	cells[RAW] = TML_NULL_CELL;
}

static void set_spread(const struct tml_stat_line *line, const struct tml_spread *spread,
		       struct tml_cell *cells)
{
	cells[RUNS] = tml_cell_uint(spread->runs);
	cells[MIN] = amount_cell(line, spread->min);
	cells[MAX] = amount_cell(line, spread->max);
	if (spread->runs > 1 && line->value)
		cells[STDDEV] = tml_cell_real(
			(double)(100 * tml_spread_deviation(spread) / fabsl(line->value)));
}

static void add_row(const struct cursor *self, size_t index, struct tml_rows *rows)
{
	const struct tml_stat *stat = self->stat;
	const struct tml_stat_line *line = &stat->lines.list.data[index];
	struct tml_stat_rate rate = tml_stat_rate_of(line, &stat->lines, stat->duration_ns);
	struct tml_cell cells[COLUMN_COUNT] = {
		[START] = tml_cell_int(stat->period.begin_ns),
		[END] = tml_cell_int(stat->period.end_ns),
		[EVENT] = name_cell(stat, line, rows),
		[PMU] = text_cell(line->pmu),
		[SOCKET] = tml_cell_if(line->has_socket, tml_cell_int(line->socket)),
		[VALUE] = amount_cell(line, line->value),
		[UNIT] = text_cell(line->unit),
		[RATE] = tml_cell_if(rate.unit, tml_cell_real(rate.value)),
		[RATE_UNIT] = text_cell(rate.unit),
		[DURATION] = tml_cell_uint(stat->duration_ns),
		[NOTE] = note_cell(line, rows),
	};
	if (line->has_count)
		set_count(&line->count, cells);
	if (line->is_metric)
		set_metric(line, cells);
	if (stat->opts.runs)
		set_spread(line, &stat->spreads.data[index], cells);
	struct tml_cell row[COLUMN_COUNT];
	for (size_t i = 0; i < self->cursor.column_count; i++)
		row[i] = cells[self->shown[i]];
	tml_rows_add(rows, row);
}

static struct tml_error *fill(struct tml_cursor *cursor, struct tml_rows *rows)
{
	const struct cursor *self = (struct cursor *)cursor;
	TML_TRY(tml_stat_next(self->stat));
	for (size_t i = 0; i < self->stat->lines.list.count; i++)
		add_row(self, i, rows);
	cursor->done = self->stat->is_done;
	return NULL;
}

static void destroy(struct tml_cursor *cursor)
{
	free(cursor);
}

static struct tml_error *open_table(struct tml_source *source, const struct tml_request *request,
				    struct tml_cursor **ret)
{
	(void)source;
	struct tml_stat *stat = request->subject;
	struct cursor *self = malloc(sizeof(*self));
	if (!self)
		return tml_error_nomem();
	*self = (struct cursor){
		.cursor = { .columns = self->columns, .fill = fill, .destroy = destroy },
		.stat = stat,
	};
	self->cursor.is_live = stat->opts.interval_ns != 0;

	for (enum column column = 0; column < COLUMN_COUNT; column++) {
		if (!applies(stat, column))
			continue;
		size_t index = self->cursor.column_count++;
		self->shown[index] = column;
		self->columns[index] = columns[column];
		if (is_idle(stat, column))
			self->columns[index].flags |= TML_COLUMN_DETAIL;
	}
	*ret = &self->cursor;
	return NULL;
}

static const char *const groupings[] = {
	[TML_STAT_BY_EVENT] = "event",
	[TML_STAT_BY_SOCKET] = "socket",
	[TML_STAT_BY_PMU] = "pmu",
	NULL,
};

const struct tml_table tml_stat_table = {
	.name = "stat",
	.doc = "what was counted while a command or a process ran",
	.columns = columns,
	.column_count = COLUMN_COUNT,
	.groupings = groupings,
	.flags = TML_TABLE_LISTING,
	.open = open_table,
};
