#include "kernel/power.h"
#include "kernel/tables.h"

static const struct tml_column columns[] = {
	{ "start_ns", TML_COLUMN_TIME, TML_COLUMN_KEY, "when the state began, or the range" },
	{ "end_ns", TML_COLUMN_TIME, TML_COLUMN_DETAIL,
	  "when it ended; the rows come in this order" },
	{ "duration_ns", TML_COLUMN_DURATION, 0, "how long it lasted" },
	TML_POWER_COLUMNS,
};

static void on_interval(struct tml_power_pass *self, struct tml_power_state state,
			struct tml_range interval)
{
	struct tml_cell row[TML_COUNT(columns)], *cell = row;
	*cell++ = tml_cell_int(interval.begin_ns);
	*cell++ = tml_cell_int(interval.end_ns);
	*cell++ = tml_cell_uint(tml_elapsed(interval.begin_ns, interval.end_ns));
	tml_power_cells(state, cell);
	tml_rows_add(self->pass.rows, row);
}

static struct tml_error *open_power_log(struct tml_source *source,
					const struct tml_request *request, struct tml_cursor **ret)
{
	static const struct tml_pass_spec spec = {
		.table = &tml_power_log_table,
		.need = TML_NEED_POWER,
		.size = sizeof(struct tml_power_pass),
		.observer.on_hole = tml_power_on_hole,
		.is_stateless = true,
		.attach = tml_power_attach,
		.conclude = tml_power_conclude,
		.deinit = tml_power_deinit,
	};
	TML_TRY(tml_power_open(&spec, source, request, ret));
	((struct tml_power_pass *)*ret)->on_interval = on_interval;
	return NULL;
}

const struct tml_table tml_power_log_table = {
	.name = "power-log",
	.doc = "each interval in which a CPU kept one frequency, or one idle state",
	.columns = columns,
	.column_count = TML_COUNT(columns),
	.check = tml_check_power,
	.open = open_power_log,
};
