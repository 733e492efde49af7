// The waits that a program seldom asks for, as opposed to those for a timer or for work to arrive.
#include "kernel/needs.h"
#include "kernel/tables.h"
#include "kernel/why/timeline.h"
#include "model/request.h"

static const struct tml_column columns[] = {
	{ "tid", TML_COLUMN_ID, TML_COLUMN_KEY, "the thread" },
	{ "name", TML_COLUMN_TEXT, 0, "its name, in its longest such wait" },
	{ "kind", TML_COLUMN_TEXT, TML_COLUMN_KEY, "runnable, uninterruptible or lock" },
	{ "count", TML_COLUMN_COUNT, 0, "how many such waits it had" },
	{ "total_ns", TML_COLUMN_DURATION, 0, "their sum" },
	{ "max_ns", TML_COLUMN_DURATION, 0, "the longest, within the range" },
	{ "max_start_ns", TML_COLUMN_TIME, TML_COLUMN_KEY, "when the longest began" },
	{ "syscall", TML_COLUMN_TEXT, 0, "the call that it was in" },
	{ "object", TML_COLUMN_TEXT, 0, "the futex or the file of that call" },
};

static const char *const kinds[8] = {
	[TML_PHASE_RUNNABLE] = "runnable",
	[TML_PHASE_UNINTERRUPTIBLE] = "uninterruptible",
	[TML_PHASE_LOCKED_OUT] = "lock",
};

struct tally {
	uint64_t count, total_ns, longest_ns;
	struct tml_interval longest;
};

struct stalls {
	struct tml_cursor cursor;
	struct tml_source *source;
	const struct tml_request *request;
	struct tml_timelines timelines;
	struct tml_history_cursor *phases;
	struct tml_interval wait;		// the last phase, which may yet grow or prove wrong
	struct tally tallies[TML_COUNT(kinds)]; // of its thread
};

static void count_wait(struct stalls *self)
{
	struct tally *tally = &self->tallies[tml_phase_kind(self->wait.value)];
	if (!kinds[tml_phase_kind(self->wait.value)] ||
	    !tml_id_list_allows(&self->request->cpus, tml_phase_cpu(self->wait.value)))
		return;
	uint64_t ns = tml_elapsed(self->wait.start_ns, self->wait.end_ns);
	tally->count++;
	tally->total_ns += ns;
	if (ns > tally->longest_ns) {
		tally->longest_ns = ns;
		tally->longest = self->wait;
	}
}

static struct tml_error *add_row(struct stalls *self, enum tml_phase_kind kind,
				 struct tml_rows *rows)
{
	struct tml_timelines *timelines = &self->timelines;
	const struct tally *tally = &self->tallies[kind];
	uint32_t thread = tml_timeline_subject(tally->longest.key);
	int64_t last_ns = tally->longest.end_ns - 1;
	uint64_t identity, pid, site;
	TML_TRY(tml_timelines_at(timelines, thread, TML_TIMELINE_IDENTITY, last_ns, &identity));
	TML_TRY(tml_timelines_at(timelines, thread, TML_TIMELINE_PID, last_ns, &pid));
	TML_TRY(tml_timelines_at(timelines, thread, TML_TIMELINE_SITE, last_ns, &site));
	int32_t tid = (int32_t)tml_pair_number(identity);
	const char *name = tml_timelines_name(timelines, tml_pair_name(identity));
	if (!tml_request_allows_thread(self->request, tid, pid ? (int64_t)tml_pair_number(pid) : -1,
				       name ? name : ""))
		return NULL;
	const struct tml_cell row[TML_COUNT(columns)] = {
		tml_cell_int(tid),
		tml_cell_optional(name),
		tml_cell_optional(kinds[kind]),
		tml_cell_uint(tally->count),
		tml_cell_uint(tally->total_ns),
		tml_cell_uint(tally->longest_ns),
		tml_cell_int(tally->longest.start_ns),
		tml_cell_optional(tml_timelines_name(timelines, tml_pair_number(site))),
		tml_cell_optional(tml_timelines_name(timelines, tml_pair_name(site))),
	};
	tml_rows_add(rows, row);
	return NULL;
}

static struct tml_error *end_thread(struct stalls *self, struct tml_rows *rows)
{
	for (enum tml_phase_kind kind = 0; kind < TML_COUNT(kinds); kind++) {
		if (self->tallies[kind].count)
			TML_TRY(add_row(self, kind, rows));
		self->tallies[kind] = (struct tally){ 0 };
	}
	return tml_check_cancel(&self->source->options.monitor);
}

static struct tml_error *take_phase(struct stalls *self, struct tml_interval phase,
				    struct tml_rows *rows)
{
	struct tml_interval *wait = &self->wait;
	bool follows = phase.key == wait->key && phase.start_ns == wait->end_ns;
	uint64_t next_value = follows ? phase.value : 0;
	if (kinds[tml_phase_kind(wait->value)] && wait->end_ns == self->timelines.range.end_ns) {
		struct tml_stretch rest;
		TML_TRY(tml_timelines_follow(
			&self->timelines, tml_timeline_subject(wait->key), TML_TIMELINE_PHASE,
			(struct tml_range){ wait->end_ns - 1, INT64_MAX }, &rest));
		next_value = rest.next_value;
	}
	bool is_sound = !(next_value & TML_PHASE_VOIDS_LAST);
	bool migrates = follows && tml_phase_kind(wait->value) == TML_PHASE_RUNNABLE &&
			tml_phase_kind(phase.value) == TML_PHASE_RUNNABLE;
	if (is_sound && migrates)
		phase.start_ns = wait->start_ns;
	else if (is_sound)
		count_wait(self);
	bool is_last = phase.key != wait->key;
	*wait = phase;
	return is_last ? end_thread(self, rows) : NULL;
}

static struct tml_error *fill(struct tml_cursor *cursor, struct tml_rows *rows)
{
	struct stalls *self = (struct stalls *)cursor;
	if (!self->phases) {
		TML_TRY(tml_timelines_open(&self->timelines, self->source, self->request->range));
		TML_TRY(tml_timelines_query(&self->timelines, TML_TIMELINE_PHASE, &self->phases));
	}
	while (rows->count < TML_BATCH_ROWS && !cursor->done) {
		struct tml_interval phase;
		TML_TRY(tml_history_next(self->phases, &phase));
		cursor->done = !phase.value;
		TML_TRY(take_phase(self, phase.value ? phase : (struct tml_interval){ 0 }, rows));
	}
	return NULL;
}

static void destroy(struct tml_cursor *cursor)
{
	struct stalls *self = (struct stalls *)cursor;
	tml_history_cursor_close(self->phases);
	tml_timelines_close(&self->timelines);
	free(self);
}

static struct tml_error *open_stalls(struct tml_source *source, const struct tml_request *request,
				     struct tml_cursor **ret)
{
	struct stalls *self = malloc(sizeof(*self));
	if (!self)
		return tml_error_nomem();
	*self = (struct stalls){ { columns, TML_COUNT(columns), fill, .destroy = destroy },
				 source,
				 .request = request };
	*ret = &self->cursor;
	return NULL;
}

const struct tml_table tml_stalls_table = {
	.name = "stalls",
	.doc = "each thread's waits that look unwanted: for a CPU, a lock, or uninterruptibly",
	.columns = columns,
	.column_count = TML_COUNT(columns),
	.order = "max_ns",
	.check = tml_check_wakeups,
	.open = open_stalls,
};
