// Plots come from the tables `readings` and `power-log`, and so agree with them.
#include "chart/build/sketch.h"
#include "cost/tables.h"
#include "kernel/tables.h"
#include "model/cell.h"
#include "query/query.h"

/** Both lists of columns start so. */
enum {
	START,
	END,
	CPU,
};

/** What tells one plot from another. It has no padding, so it may be a key. */
struct plot {
	uint32_t name, unit;
	int32_t cpu, tid;
};

struct plotter {
	struct tml_sketch *sketch;
	struct tml_intern plots;
	TML_VEC(uint32_t) rows; // by plot
};

static void plotter_deinit(struct plotter *self)
{
	tml_intern_deinit(&self->plots);
	tml_vec_deinit(&self->rows);
}

static int32_t id_in(const struct tml_cell *cell)
{
	return cell->present ? (int32_t)cell->i : TML_UNKNOWN_ID;
}

/** Yields the row of @p plot, which is 0 until the caller sets it; or NULL. */
static uint32_t *row_of(struct plotter *self, struct plot plot)
{
	uint32_t id = tml_intern_add(&self->plots, TML_BYTES_OF(plot));
	return tml_sketch_ensure(self->sketch, id && tml_vec_cover(&self->rows, id))
		       ? &self->rows.data[id]
		       : NULL;
}

/** The plots of a measure's CPUs or threads are in a group. */
static uint32_t parent_of(struct plotter *self, struct plot plot)
{
	if (plot.cpu == TML_UNKNOWN_ID && plot.tid == TML_UNKNOWN_ID)
		return TML_COUNTERS_ROW;
	uint32_t *group = row_of(self, (struct plot){ plot.name, .unit = UINT32_MAX });
	if (group && !*group)
		*group = tml_sketch_add_row(self->sketch,
					    (struct tml_row){ TML_ROW_GROUP, TML_COUNTERS_ROW,
							      plot.name, TML_BLANK_ROW });
	return group ? *group : 0;
}

static void add(struct plotter *self, enum tml_row_type type, struct plot plot,
		const struct tml_cell *cells, double level)
{
	uint32_t parent = parent_of(self, plot), *row = row_of(self, plot);
	if (!row)
		return;
	if (!*row)
		*row = tml_sketch_add_row(
			self->sketch, (struct tml_row){ type, parent, plot.name, plot.unit,
							plot.tid, TML_UNKNOWN_ID, plot.cpu,
							.since_ns = tml_sketch_time(
								self->sketch, cells[START].i) });
	struct tml_sketch_interval interval = { tml_lane_key(*row, TML_SLOT_MAIN), cells[START].i,
						.end_ns = cells[END].i };
	memcpy(interval.words, &level, sizeof(level));
	tml_sketch_add(self->sketch, interval);
}

static uint32_t name_of(const struct plotter *self, const char *string)
{
	return tml_sketch_name(self->sketch, tml_text_of(string));
}

#define READING_COLUMNS "start_ns,end_ns,cpu,tid,measure,amount,per_second"

static void add_reading(struct plotter *self, const struct tml_cell *cells)
{
	// clang-format off
	enum { TID = CPU + 1, MEASURE, AMOUNT, RATE };
	// clang-format on
	if (!cells[RATE].present)
		return;
	const struct plot plot = {
		tml_sketch_name(self->sketch, tml_cell_as_text(&cells[MEASURE])),
		name_of(self, tml_kind_is_real(cells[AMOUNT].kind) ? "W" : "/s"),
		id_in(&cells[CPU]),
		id_in(&cells[TID]),
	};
	add(self, TML_ROW_RATES, plot, cells, cells[RATE].real);
}

#define POWER_COLUMNS "start_ns,end_ns,cpu,frequency_hz,idle_state"

static void add_power_state(struct plotter *self, const struct tml_cell *cells)
{
	// clang-format off
	enum { FREQUENCY = CPU + 1, IDLE_STATE };
	// clang-format on
	struct plot plot = { .cpu = id_in(&cells[CPU]), .tid = TML_UNKNOWN_ID };
	if (cells[FREQUENCY].present) {
		plot.name = name_of(self, "frequency");
		plot.unit = name_of(self, "Hz");
		add(self, TML_ROW_PLOT, plot, cells, (double)cells[FREQUENCY].u);
	} else if (cells[IDLE_STATE].present && cells[IDLE_STATE].i >= 0) { // else it is awake
		plot.name = name_of(self, "idle state");
		add(self, TML_ROW_PLOT, plot, cells, (double)cells[IDLE_STATE].i);
	}
}

static struct tml_error *plot_table(struct plotter *self, const struct tml_table *table,
				    const char *columns,
				    void (*add_row)(struct plotter *, const struct tml_cell *))
{
	struct tml_source *source = self->sketch->source;
	TML_AUTO(tml_error_drop) struct tml_error *lack = tml_table_check(table, source);
	if (lack)
		return tml_error_code(lack) == TML_ERROR_MISSING ? NULL : TML_TAKE(lack);
	struct tml_query query = TML_WHOLE_TABLE;
	query.columns = columns;
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_query_run(&query, table, source, &cursor));
	TML_AUTO(tml_rows_deinit) struct tml_rows rows = { 0 };
	do {
		TML_TRY(tml_cursor_next(cursor, &rows));
		for (size_t i = 0; i < rows.count; i++)
			add_row(self, tml_rows_at(&rows, i));
		TML_TRY(TML_TAKE(self->sketch->error));
	} while (rows.count);
	return NULL;
}

struct tml_error *tml_sketch_plots(struct tml_sketch *sketch)
{
	TML_AUTO(plotter_deinit) struct plotter self = { .sketch = sketch };
	TML_TRY(plot_table(&self, &tml_readings_table, READING_COLUMNS, add_reading));
	return plot_table(&self, &tml_power_log_table, POWER_COLUMNS, add_power_state);
}
