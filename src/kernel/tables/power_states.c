#include "kernel/power.h"
#include "kernel/tables.h"

static const struct tml_column columns[] = {
	TML_POWER_COLUMNS,
	{ "count", TML_COLUMN_COUNT, 0, "how many intervals it spent so" },
	{ "total_ns", TML_COLUMN_DURATION, 0, "their sum" },
	{ "percent", TML_COLUMN_PERCENT, 0, "the same, as a share of the range" },
	{ "max_ns", TML_COLUMN_DURATION, 0, "the longest" },
};

struct residency {
	uint64_t count, total_ns, max_ns;
};

struct power_states {
	struct tml_power_pass power;
	struct tml_intern states; // each 1 more than the index of its residency
	TML_VEC(struct residency) residencies;
};

static void on_interval(struct tml_power_pass *power, struct tml_power_state state,
			struct tml_range interval)
{
	struct power_states *self = (struct power_states *)power;
	uint32_t id = tml_intern_add(&self->states, TML_BYTES_OF(state));
	if (!id || !tml_vec_cover(&self->residencies, id - 1)) {
		power->pass.rows->failed = true;
		return;
	}
	struct residency *residency = &self->residencies.data[id - 1];
	uint64_t ns = tml_elapsed(interval.begin_ns, interval.end_ns);
	residency->count++;
	residency->total_ns += ns;
	residency->max_ns = TML_MAX(residency->max_ns, ns);
}

static void add_row(struct tml_pass *pass, size_t index)
{
	const struct power_states *self = (struct power_states *)pass;
	const struct tml_power_state *state = tml_intern_record(&self->states, (uint32_t)index + 1);
	const struct residency *residency = &self->residencies.data[index];
	struct tml_cell row[TML_COUNT(columns)], *cell = tml_power_cells(*state, row);
	*cell++ = tml_cell_uint(residency->count);
	*cell++ = tml_cell_uint(residency->total_ns);
	*cell++ = tml_percent_cell(pass, residency->total_ns);
	*cell = tml_cell_uint(residency->max_ns);
	tml_rows_add(pass->rows, row);
}

static struct tml_error *conclude(struct tml_pass *pass, size_t *ret_count)
{
	TML_TRY(tml_power_conclude(pass, ret_count));
	*ret_count = ((struct power_states *)pass)->residencies.count;
	return NULL;
}

static void deinit(struct tml_pass *pass)
{
	struct power_states *self = (struct power_states *)pass;
	tml_power_deinit(pass);
	tml_intern_deinit(&self->states);
	tml_vec_deinit(&self->residencies);
}

static struct tml_error *open_power_states(struct tml_source *source,
					   const struct tml_request *request,
					   struct tml_cursor **ret)
{
	static const struct tml_pass_spec spec = {
		.table = &tml_power_states_table,
		.need = TML_NEED_POWER,
		.size = sizeof(struct power_states),
		.observer.on_hole = tml_power_on_hole,
		.is_stateless = true,
		.attach = tml_power_attach,
		.conclude = conclude,
		.add_row = add_row,
		.deinit = deinit,
	};
	TML_TRY(tml_power_open(&spec, source, request, ret));
	((struct tml_power_pass *)*ret)->on_interval = on_interval;
	return NULL;
}

const struct tml_table tml_power_states_table = {
	.name = "power-states",
	.doc = "how long each CPU spent at each frequency, and in each idle state",
	.columns = columns,
	.column_count = TML_COUNT(columns),
	.order = "cpu,kind,frequency_hz,idle_state",
	.check = tml_check_power,
	.open = open_power_states,
};
