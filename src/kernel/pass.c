#include "kernel/pass.h"

#include "kernel/dump/filtered.h"

static struct tml_error *start(struct tml_pass *pass)
{
	const struct tml_request *request = pass->request;
	uint32_t ops = tml_sound_ops(pass->source, pass->spec->need);
	struct tml_machine_spec spec = { { pass->spec->is_stateless ? 0 : ops,
					   pass->spec->wants_returns,
					   pass->spec->wants_woken_names },
					 request->range,
					 request->cpus,
					 .observer = pass->spec->observer,
					 .keeps_totals = pass->spec->wants_totals };
	spec.observer.context = pass;
	TML_TRY(tml_machine_create(pass->source, &spec, &pass->machine));
	TML_TRY(tml_dialect_require(&pass->machine->dialect, pass->source, pass->spec->need));
	if (pass->spec->attach)
		TML_TRY(pass->spec->attach(pass));
	// The state at the start of the range is the work of all that came before.
	const struct tml_lanes_spec lanes = {
		.selections = pass->machine->dialect.selections,
		.range = { INT64_MIN,
			   pass->spec->follows_pairs ? INT64_MAX : request->range.end_ns },
	};
	return tml_scan_open(pass->source, &lanes, "analysing", &pass->scan);
}

static bool has_seen_enough(struct tml_pass *pass)
{
	if (pass->machine->now_ns < pass->request->range.end_ns)
		return false;
	// Asking costs a look at every thread, so ask ever more rarely.
	uint64_t runs = ++pass->runs_past_range;
	return !(runs & (runs - 1)) && !tml_machine_has_open_pairs(pass->machine) &&
	       !(pass->spec->has_open_pairs && pass->spec->has_open_pairs(pass));
}

static struct tml_error *scan_some(struct tml_pass *pass)
{
	if (!pass->scan)
		TML_TRY(start(pass));

	struct tml_event_run run = { 0 };
	bool stops_early = has_seen_enough(pass);
	if (!stops_early)
		TML_TRY(tml_scan_next(pass->scan, &run));
	if (run.count)
		return pass->spec->apply ? pass->spec->apply(pass, run)
					 : tml_machine_apply(pass->machine, run);
	tml_scan_close(TML_TAKE(pass->scan));
	tml_machine_warn(pass->machine, &pass->source->options.monitor);
	pass->has_finished = true;
	struct tml_machine *machine = pass->machine;
	if (pass->spec->follows_pairs && !stops_early) // what is open has lasted to the trace's end
		machine->now_ns = TML_MAX(machine->now_ns, machine->bounds.last_ns);
	tml_machine_stop(machine);
	return NULL;
}

static struct tml_error *retire_some(struct tml_pass *pass)
{
	TML_TRY(tml_machine_retire(pass->machine, TML_BATCH_ROWS));
	if (!TAILQ_EMPTY(&pass->machine->all_threads))
		return NULL;
	pass->has_concluded = true;
	return pass->spec->conclude ? pass->spec->conclude(pass, &pass->row_count) : NULL;
}

static struct tml_error *fill(struct tml_cursor *cursor, struct tml_rows *rows)
{
	struct tml_pass *pass = (struct tml_pass *)cursor;
	pass->rows = rows;
	if (!pass->has_concluded)
		return pass->has_finished ? retire_some(pass) : scan_some(pass);
	while (pass->next_row < pass->row_count && rows->count < TML_BATCH_ROWS)
		pass->spec->add_row(pass, pass->next_row++);
	cursor->done = pass->next_row == pass->row_count;
	return NULL;
}

static void destroy(struct tml_cursor *cursor)
{
	struct tml_pass *pass = (struct tml_pass *)cursor;
	if (pass->spec->deinit)
		pass->spec->deinit(pass);
	tml_scan_close(pass->scan);
	tml_machine_destroy(pass->machine);
	free(pass);
}

struct tml_error *tml_pass_open(const struct tml_pass_spec *spec, struct tml_source *source,
				const struct tml_request *request, struct tml_cursor **ret)
{
	struct tml_pass *pass = calloc(1, spec->size);
	if (!pass)
		return tml_error_nomem();
	*pass = (struct tml_pass){
		.cursor = { .fill = fill, .destroy = destroy },
		.spec = spec,
		.source = source,
		.request = request,
		.is_filtered = request->cpus.count || tml_request_filters_threads(request),
	};
	if (spec->table) {
		pass->cursor.columns = spec->table->columns;
		pass->cursor.column_count = spec->table->column_count;
	}
	*ret = &pass->cursor;
	return NULL;
}

struct tml_error *tml_pass_run(struct tml_pass *pass)
{
	TML_AUTO(tml_rows_deinit) struct tml_rows none = { 0 };
	return tml_cursor_next(&pass->cursor, &none);
}

bool tml_pass_allows_thread(const struct tml_pass *pass, const struct tml_thread *thread)
{
	if (!thread)
		return !tml_request_filters_threads(pass->request);
	return tml_request_allows_thread(pass->request, thread->tid, thread->pid,
					 tml_machine_name(pass->machine, thread->name).data);
}

void tml_pass_warn_of_lost_entries(const struct tml_pass *pass)
{
	if (pass->machine->hole_edges && tml_pass_knows(pass, TML_NEED_CALLS))
		tml_warn(&pass->source->options.monitor,
			 "after a loss, a call that is under way counts as user_ns, and not as "
			 "syscall_ns, until it returns");
}

struct tml_cell tml_percent_cell(const struct tml_pass *pass, uint64_t ns)
{
	struct tml_range counted = pass->machine->counted;
	uint64_t whole_ns = tml_elapsed(counted.begin_ns, counted.end_ns);
	return whole_ns ? tml_cell_real(100 * (double)ns / (double)whole_ns) : TML_NULL_CELL;
}
