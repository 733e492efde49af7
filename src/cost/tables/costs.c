#include "cost/pass.h"
#include "cost/tables.h"

enum grouping {
	BY_THREAD,
	BY_PROCESS,
	BY_SPAN,
};

static const char *const groupings[] = { "thread", "process", "span", NULL };

enum {
	TID,
	PID,
	NAME,
	FORK,
	COLUMN_COUNT,
};

static const struct tml_column columns[COLUMN_COUNT] = {
	[TID] = { "tid", TML_COLUMN_ID, TML_COLUMN_KEY, "by thread: the thread" },
	[PID] = { "pid", TML_COLUMN_ID, TML_COLUMN_KEY, "by thread or process: the process" },
	[NAME] = { "name", TML_COLUMN_TEXT, TML_COLUMN_KEY,
		   "of the thread, process or spans; in brackets for what is none of theirs" },
	[FORK] = { "fork_ns", TML_COLUMN_TIME, TML_COLUMN_KEY | TML_COLUMN_DETAIL,
		   "by thread or process: when it was forked, which tells a reused id apart" },
};

/** A table of sums, each with an amount of every measure. */
struct sums {
	struct tml_intern keys; // a sum's is its index plus 1
	TML_VEC(struct sum {
		__int128 amount;
		bool is_measured;
	}) cells;
};

/** The key of what the spans of one name cost one thread. */
struct spent {
	const struct tml_cost_account *account;
	uint64_t rule;
};

/** The key of a row. */
struct payer {
	const char *label; // or NULL
	int64_t born_ns;
	int32_t tid, pid;
	uint64_t serial; // tells apart what the rest does not
};

struct costs {
	struct tml_cost_pass costs;
	enum grouping by;
	struct sums spent, rows;
	TML_VEC(uint32_t) names; // by row
};

static bool has_column(enum grouping by, size_t column)
{
	return column == NAME || (column == TID ? by == BY_THREAD : by != BY_SPAN);
}

/** Returns the id of the sum, or 0 if memory is short. */
static uint32_t find_sum(struct costs *self, struct sums *sums, struct tml_text key)
{
	uint32_t id = tml_intern_add(&sums->keys, key);
	if (id && tml_vec_cover(&sums->cells, id * self->costs.counters.set.measures.count))
		return id;
	self->costs.book.failed = true;
	return 0;
}

static struct sum *cells_of(const struct costs *self, const struct sums *sums, uint32_t id)
{
	return sums->cells.data + (id - 1) * self->costs.counters.set.measures.count;
}

static void on_bill(void *context, const struct tml_span *span, const struct tml_bill *bill)
{
	struct costs *self = context;
	if (self->by != BY_SPAN || !bill || !tml_span_is_on_one_thread(span))
		return;
	const struct spent key = { bill->account, span->rule };
	uint32_t id = find_sum(self, &self->spent, TML_BYTES_OF(key));
	for (size_t i = 0; id && i < self->costs.counters.set.measures.count; i++)
		cells_of(self, &self->spent, id)[i].amount += bill->lines[i].self;
}

static bool allows(const struct costs *self, const struct tml_cost_account *account)
{
	const struct tml_span_pass *spans = &self->costs.spans;
	return tml_request_allows_thread(spans->pass.request, account->tid, account->pid,
					 tml_intern_text(&spans->comms, account->comm).data);
}

static bool is_measured(const struct costs *self, const struct tml_cost_account *account,
			size_t measure)
{
	const struct tml_balance *balance = &account->balances[measure];
	enum tml_cost_origin origin = self->costs.counters.set.measures.data[measure].origin;
	if (origin == TML_COST_THREAD_TOTAL)
		return balance->read_ns != TML_NO_TIME;
	return balance->total || self->costs.spans.knows_scheduler;
}

static struct payer labelled(const char *label)
{
	return (struct payer){ label, TML_NO_TIME, TML_UNKNOWN_ID, .pid = TML_UNKNOWN_ID };
}

static struct payer no_span(void)
{
	static const char label[] = "[no span]";
	return labelled(label);
}

static struct payer payer_of(const struct costs *self, size_t index)
{
	static const char *const labels[TML_SUNDRY_COUNT] = {
		[TML_SUNDRY_IDLE] = "[idle]",
		[TML_SUNDRY_UNKNOWN] = "[unknown]",
		[TML_SUNDRY_UNTRACED] = "[untraced]",
	};
	const struct tml_cost_account *account = self->costs.book.accounts.data[index];
	if (index == TML_SUNDRY_IDLE && self->costs.spans.pass.machine->dialect.is_partial)
		return labelled("[other]");
	if (index < TML_SUNDRY_COUNT)
		return labelled(labels[index]);
	if (self->by == BY_SPAN)
		return no_span();
	if (self->by == BY_THREAD)
		return (struct payer){ NULL, account->born_ns, account->tid, account->pid, index };
	// As in `processes`, threads of no known process go by their name.
	return (struct payer){ NULL, account->process_born_ns, TML_UNKNOWN_ID, account->pid,
			       account->pid == TML_UNKNOWN_ID ? account->comm : 0 };
}

static void add_account(struct costs *self, size_t index)
{
	const struct tml_cost_account *account = self->costs.book.accounts.data[index];
	const struct payer payer = payer_of(self, index);
	uint32_t id = find_sum(self, &self->rows, TML_BYTES_OF(payer));
	if (!id || !tml_vec_cover(&self->names, id)) {
		self->costs.book.failed = true;
		return;
	}
	if (!self->names.data[id] || (account->tid == account->pid && account->comm))
		self->names.data[id] = account->comm;
	struct sum *cells = cells_of(self, &self->rows, id);
	for (size_t i = 0; i < self->costs.counters.set.measures.count; i++) {
		cells[i].amount += account->balances[i].total;
		cells[i].is_measured |= is_measured(self, account, i);
	}
}

/** Moves what some spans cost from the row of no span to theirs. */
static void add_spent(struct costs *self, uint32_t spent_id)
{
	const struct spent *spent = tml_intern_record(&self->spent.keys, spent_id);
	if (!allows(self, spent->account))
		return;
	const struct payer none = no_span();
	const struct payer named = labelled(self->costs.spans.rules.rules.data[spent->rule].name);
	uint32_t from = find_sum(self, &self->rows, TML_BYTES_OF(none));
	uint32_t to = find_sum(self, &self->rows, TML_BYTES_OF(named));
	for (size_t i = 0; from && to && i < self->costs.counters.set.measures.count; i++) {
		__int128 amount = cells_of(self, &self->spent, spent_id)[i].amount;
		cells_of(self, &self->rows, from)[i].amount -= amount;
		cells_of(self, &self->rows, to)[i].amount += amount;
		cells_of(self, &self->rows, to)[i].is_measured |=
			is_measured(self, spent->account, i);
	}
}

static struct tml_error *conclude(struct tml_pass *pass, size_t *ret_count)
{
	struct costs *self = (struct costs *)pass;
	const struct tml_book *book = &self->costs.book;
	TML_TRY(tml_cost_pass_finish(&self->costs));
	if (self->by == BY_SPAN)
		tml_span_pass_warn(&self->costs.spans);
	for (size_t i = TML_SUNDRY_OUT_OF_RANGE + 1; i < book->accounts.count; i++) {
		if (i < TML_SUNDRY_COUNT ? !pass->is_filtered
					 : allows(self, book->accounts.data[i]))
			add_account(self, i);
	}
	for (uint32_t id = 1; id <= self->spent.keys.texts.count; id++)
		add_spent(self, id);
	*ret_count = self->rows.keys.texts.count;
	return book->failed ? tml_error_nomem() : NULL;
}

static void add_row(struct tml_pass *pass, size_t index)
{
	const struct costs *self = (struct costs *)pass;
	const struct tml_span_pass *spans = &self->costs.spans;
	uint32_t id = (uint32_t)index + 1;
	const struct payer *payer = tml_intern_record(&self->rows.keys, id);
	const struct tml_cell head[COLUMN_COUNT] = {
		[TID] = tml_id_cell(payer->tid),
		[PID] = tml_id_cell(payer->pid),
		[NAME] = payer->label ? tml_cell_string(payer->label)
				      : tml_span_comm_cell(spans, self->names.data[id]),
		[FORK] = tml_cell_time(payer->born_ns),
	};
	struct tml_cell *cell = spans->row;
	for (size_t i = 0; i < COLUMN_COUNT; i++) {
		if (has_column(self->by, i))
			*cell++ = head[i];
	}
	bool has_cost = false;
	for (size_t i = 0; i < self->costs.counters.set.measures.count; i++) {
		const struct sum *sum = &cells_of(self, &self->rows, id)[i];
		*cell++ = tml_cell_if(
			sum->is_measured,
			tml_cost_cell(&self->costs.counters.set.measures.data[i], sum->amount));
		has_cost |= sum->amount != 0;
	}
	if (has_cost)
		tml_rows_add(pass->rows, spans->row);
}

static void sums_deinit(struct sums *sums)
{
	tml_intern_deinit(&sums->keys);
	tml_vec_deinit(&sums->cells);
}

static void deinit(struct tml_pass *pass)
{
	struct costs *self = (struct costs *)pass;
	sums_deinit(&self->spent);
	sums_deinit(&self->rows);
	tml_vec_deinit(&self->names);
	tml_cost_pass_deinit(pass);
}

static struct tml_error *open_costs(struct tml_source *source, const struct tml_request *request,
				    struct tml_cursor **ret)
{
	static const struct tml_pass_spec spec = {
		.table = &tml_costs_table,
		.size = sizeof(struct costs),
		TML_COST_PASS_HOOKS,
		.conclude = conclude,
		.add_row = add_row,
		.deinit = deinit,
	};
	enum grouping by = tml_request_grouping(request, groupings);
	if (request->cpus.count)
		return tml_error_new(
			TML_ERROR_USAGE,
			"costs cannot be split by CPU; leave out --cpu, or see readings");
	if (by == BY_SPAN)
		TML_TRY(tml_check_spans(source));
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_cost_pass_open(&spec, on_bill, source, request, &cursor));
	struct costs *self = (struct costs *)cursor;
	self->by = by;
	self->costs.range = request->range;
	for (size_t i = 0; i < COLUMN_COUNT; i++) {
		if (has_column(by, i))
			tml_span_columns_add(&self->costs.spans.columns, columns[i]);
	}
	tml_vec_each(measure, &self->costs.counters.set.measures)
		tml_span_columns_add(&self->costs.spans.columns, measure->column);
	TML_TRY(tml_span_pass_use_columns(&self->costs.spans));
	*ret = TML_TAKE(cursor);
	return NULL;
}

const struct tml_table tml_costs_table = {
	.name = "costs",
	.doc = "each thread, process or name of span, and then its CPU time, counters and energy",
	.columns = columns,
	.column_count = COLUMN_COUNT,
	.order = "cpu_ns:desc,tid,pid,name",
	.groupings = groupings,
	.flags = TML_TABLE_READS_ENERGY,
	.check = tml_check_costs,
	.open = open_costs,
};
