#include "cost/counters.h"
#include "cost/tables.h"
#include "model/cell.h"

static const struct tml_column columns[] = {
	{ "start_ns", TML_COLUMN_TIME, 0,
	  "when it was read before; null for a thread's first sample" },
	{ "end_ns", TML_COLUMN_TIME, TML_COLUMN_KEY,
	  "when it was read; the rows come in this order" },
	{ "duration_ns", TML_COLUMN_DURATION, 0, "the time between the two" },
	{ "measure", TML_COLUMN_TEXT, TML_COLUMN_KEY, "the counter or meter, as `costs` calls it" },
	{ "cpu", TML_COLUMN_ID, TML_COLUMN_KEY, "the CPU, if it counts for one" },
	{ "tid", TML_COLUMN_ID, TML_COLUMN_KEY, "the thread, if it counts for one" },
	{ "amount", TML_COLUMN_NUMBER, 0, "what it counted in that time; energy is in joules" },
	{ "per_second", TML_COLUMN_REAL, 0, "the same for each second; of energy, that is watts" },
};

struct readings {
	struct tml_span_pass spans;
	struct tml_counters counters;
	size_t listed_counts[TML_MAX_COST_MEASURES]; // of each meter's readings
};

static void add(const struct readings *self, const struct tml_increase *increase, __int128 amount)
{
	const struct tml_cost_measure *measure =
		&self->counters.set.measures.data[increase->measure];
	int32_t cpu = measure->origin == TML_COST_CPU_TOTAL ? increase->cpu : TML_UNKNOWN_ID;
	if (!tml_counters_allow(&self->counters, increase))
		return;
	bool has_start = increase->start_ns != TML_NO_TIME;
	uint64_t duration_ns = has_start ? tml_elapsed(increase->start_ns, increase->end_ns) : 0;
	struct tml_cell cell = tml_cost_cell(measure, amount);
	double real = tml_kind_is_real(cell.kind) ? cell.real : (double)cell.u;
	const struct tml_cell row[TML_COUNT(columns)] = {
		tml_cell_time(increase->start_ns),
		tml_cell_time(increase->end_ns),
		tml_cell_if(has_start, tml_cell_uint(duration_ns)),
		tml_cell_string(measure->column.name),
		tml_id_cell(cpu),
		tml_id_cell(increase->tid),
		cell,
		duration_ns ? tml_cell_real(real * TML_NS_PER_S / (double)duration_ns)
			    : TML_NULL_CELL,
	};
	tml_rows_add(self->spans.pass.rows, row);
}

/** Lists the meters' reading that ends first, if one ends by @p time_ns. */
static bool add_metered(struct readings *self, int64_t time_ns)
{
	const struct tml_reading *first = NULL;
	uint32_t measure = 0;
	for (uint32_t i = 0; i < self->counters.set.measures.count; i++) {
		const struct tml_measure *meter = self->counters.set.measures.data[i].meter;
		if (!meter || self->listed_counts[i] == meter->readings.count)
			continue;
		const struct tml_reading *next = &meter->readings.data[self->listed_counts[i]];
		if (first ? next->range.end_ns < first->range.end_ns
			  : next->range.end_ns <= time_ns) {
			first = next;
			measure = i;
		}
	}
	if (!first)
		return false;
	self->listed_counts[measure]++;
	add(self,
	    &(struct tml_increase){ measure, .tid = TML_UNKNOWN_ID,
				    .start_ns = first->range.begin_ns,
				    .end_ns = first->range.end_ns },
	    first->amount);
	return true;
}

static void on_increase(struct tml_span_pass *spans, const struct tml_increase *increase)
{
	struct readings *self = (struct readings *)spans;
	while (add_metered(self, increase->end_ns)) {
	}
	if (increase->is_known)
		add(self, increase, increase->amount);
}

static void on_end(struct tml_span_pass *spans, struct tml_span *span)
{
	(void)spans;
	tml_span_destroy(span);
}

static struct tml_error *attach(struct tml_pass *pass)
{
	return tml_counters_attach(&((struct readings *)pass)->counters);
}

static struct tml_error *apply(struct tml_pass *pass, struct tml_event_run run)
{
	return tml_counters_apply(&((struct readings *)pass)->counters, run);
}

static struct tml_error *conclude(struct tml_pass *pass, size_t *ret_count)
{
	const struct readings *self = (struct readings *)pass;
	*ret_count = 0;
	for (size_t i = 0; i < self->counters.set.measures.count; i++) {
		const struct tml_measure *meter = self->counters.set.measures.data[i].meter;
		*ret_count += meter ? meter->readings.count - self->listed_counts[i] : 0;
	}
	return NULL;
}

static void add_row(struct tml_pass *pass, size_t index)
{
	(void)index;
	add_metered((struct readings *)pass, INT64_MAX);
}

static void deinit(struct tml_pass *pass)
{
	struct readings *self = (struct readings *)pass;
	tml_counters_deinit(&self->counters);
	tml_span_pass_deinit(pass);
}

static struct tml_error *open_readings(struct tml_source *source, const struct tml_request *request,
				       struct tml_cursor **ret)
{
	static const struct tml_pass_spec spec = {
		.table = &tml_readings_table,
		.size = sizeof(struct readings),
		.observer.on_thread = tml_span_pass_on_thread,
		.attach = attach,
		.apply = apply,
		.conclude = conclude,
		.add_row = add_row,
		.deinit = deinit,
	};
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_span_pass_open(&spec, (struct tml_span_listener){ .on_end = on_end }, source,
				   request, &cursor));
	struct readings *self = (struct readings *)cursor;
	TML_TRY(tml_counters_init(&self->counters, &self->spans, on_increase));
	*ret = TML_TAKE(cursor);
	return NULL;
}

const struct tml_table tml_readings_table = {
	.name = "readings",
	.doc = "what each counter and energy meter measured from one reading to the next",
	.columns = columns,
	.column_count = TML_COUNT(columns),
	.flags = TML_TABLE_READS_ENERGY,
	.check = tml_check_costs,
	.open = open_readings,
};
