#include "kernel/why/path.h"

#include <inttypes.h>

#include "base/units.h"

const char *tml_path_state_name(enum tml_path_state state)
{
	static const char *const names[] = { "unknown", "running", "runnable", "timer",
					     "disk",	"network", "interrupt" };
	return names[state];
}

static struct tml_error *push(struct tml_path *path, struct tml_link link)
{
	return tml_vec_push(&path->chain, link) && tml_map_set(&path->on_chain, link.thread, 1)
		       ? NULL
		       : tml_error_nomem();
}

static void identify(const struct tml_path *path, struct tml_link *link, uint64_t identity)
{
	link->tid = (int32_t)tml_pair_number(identity);
	if (tml_pair_name(identity))
		link->name = tml_timelines_name(&path->timelines, tml_pair_name(identity));
}

/**
 * Finds the first holder of @p tid in the range, with its life and its first name there.
 * @param[in,out] ret_reused_ns Lowered to when the next holder came, if one did.
 */
static struct tml_error *find_thread(struct tml_timelines *timelines, int64_t tid,
				     struct tml_interval *ret, int64_t *ret_reused_ns)
{
	TML_AUTO(tml_history_cursor_drop) struct tml_history_cursor *cursor = NULL;
	TML_TRY(tml_timelines_query(timelines, TML_TIMELINE_IDENTITY, &cursor));
	for (;;) {
		struct tml_interval each;
		TML_TRY(tml_history_next(cursor, &each));
		if (!each.value)
			return NULL;
		if (ret->value && each.key == ret->key) {
			ret->end_ns = each.end_ns;
			ret->value = tml_pair_name(ret->value) ? ret->value : each.value;
		} else if (tml_pair_number(each.value) != tid) {
			continue;
		} else if (!ret->value) {
			*ret = each;
		} else {
			*ret_reused_ns =
				TML_MIN(*ret_reused_ns, TML_MAX(each.start_ns, ret->start_ns));
			*ret = each.start_ns < ret->start_ns ? each : *ret;
		}
	}
}

static struct tml_error *check_request(const struct tml_request *request)
{
	if (request->tids.count != 1)
		return tml_error_new(TML_ERROR_USAGE,
				     "a critical path is that of one thread; name one with --tid");
	if (request->cpus.count || request->pids.count || request->comms.count)
		return tml_error_new(TML_ERROR_USAGE,
				     "a critical path crosses CPUs and processes; leave out --cpu, "
				     "--pid and --comm");
	return NULL;
}

struct tml_error *tml_path_open(struct tml_path *path, struct tml_source *source,
				const struct tml_request *request, bool wants_spans)
{
	TML_TRY(check_request(request));
	TML_TRY(tml_timelines_open(&path->timelines, source, request->range));
	int64_t tid = request->tids.ids[0], reused_ns = INT64_MAX;
	struct tml_interval life = { 0 };
	struct tml_range range = path->timelines.range;
	// A span may take no time, and still has a thread.
	path->timelines.range.end_ns += range.begin_ns == range.end_ns && range.end_ns < INT64_MAX;
	TML_TRY(find_thread(&path->timelines, tid, &life, &reused_ns));
	if (!life.value)
		return tml_error_new(TML_ERROR_QUERY,
				     "%s: it shows no thread %" PRId64
				     "%s; 'tracemill report threads' lists them",
				     source->path, tid,
				     tml_range_is_all(request->range) ? "" : " in this range");
	if (reused_ns != INT64_MAX)
		tml_warn(&source->options.monitor,
			 "several threads had the TID %" PRId64
			 ", and this is the first; for the next, use --begin %s",
			 tid, tml_time_label(reused_ns).text);

	if (request->range.begin_ns == INT64_MIN)
		range.begin_ns = life.start_ns;
	if (request->range.end_ns == INT64_MAX)
		range.end_ns = TML_MIN(range.end_ns, life.end_ns);
	path->range = path->timelines.range = range;
	path->now_ns = range.begin_ns;
	struct tml_link root = { tml_timeline_subject(life.key), .end_ns = range.end_ns };
	identify(path, &root, life.value);
	TML_TRY(push(path, root));
	return wants_spans ? tml_span_list_read(source, range, &path->spans) : NULL;
}

void tml_path_close(struct tml_path *path)
{
	tml_vec_deinit(&path->chain);
	tml_map_deinit(&path->on_chain);
	tml_timelines_close(&path->timelines);
	tml_span_list_deinit(&path->spans);
}

/** Reads a timeline at the start of @p segment, and ends that where the value does. */
static struct tml_error *cut_by(struct tml_path *path, uint32_t subject, enum tml_timeline timeline,
				struct tml_segment *segment, struct tml_stretch *ret)
{
	// How a phase ends explains all of it.
	const struct tml_range times = { segment->start_ns, timeline == TML_TIMELINE_PHASE
								    ? INT64_MAX
								    : segment->end_ns };
	TML_TRY(tml_timelines_follow(&path->timelines, subject, timeline, times, ret));
	segment->end_ns = TML_MIN(segment->end_ns, ret->end_ns);
	return NULL;
}

static struct tml_error *identify_at(struct tml_path *path, struct tml_link *link, int64_t time_ns)
{
	uint64_t identity;
	TML_TRY(tml_timelines_at(&path->timelines, link->thread, TML_TIMELINE_IDENTITY, time_ns,
				 &identity));
	if (identity)
		identify(path, link, identity);
	return NULL;
}

static struct tml_error *describe(struct tml_path *path, struct tml_link *link,
				  struct tml_stretch phase, struct tml_segment *segment)
{
	struct tml_stretch identity, site = { 0 };
	TML_TRY(cut_by(path, link->thread, TML_TIMELINE_IDENTITY, segment, &identity));
	// A thread that is new to the trace has no name until it runs, as a waker did.
	if (!link->name && !tml_pair_name(identity.value) && segment->depth)
		TML_TRY(identify_at(path, link, link->deed_ns));
	if (identity.value)
		identify(path, link, identity.value);
	else if (tml_phase_kind(phase.next_value))
		TML_TRY(identify_at(path, link, phase.end_ns));
	if (tml_phase_kind(phase.value) >= TML_PHASE_RUNNABLE)
		TML_TRY(cut_by(path, link->thread, TML_TIMELINE_SITE, segment, &site));
	link->call = tml_timelines_name(&path->timelines, tml_pair_number(site.value));
	link->object = tml_timelines_name(&path->timelines, tml_pair_name(site.value));
	link->is_unborn = false;
	segment->link = *link;
	return NULL;
}

static struct tml_error *explain_queuing(struct tml_path *path, struct tml_stretch phase,
					 struct tml_segment *segment)
{
	segment->state = TML_PATH_RUNNABLE;
	if (tml_phase_cpu(phase.value) == TML_NO_CPU || phase.next_value & TML_PHASE_VOIDS_LAST_CPU)
		return NULL;
	segment->cpu = tml_phase_cpu(phase.value);
	struct tml_stretch holder;
	TML_TRY(cut_by(path, (uint32_t)segment->cpu, TML_TIMELINE_HOLDER, segment, &holder));
	segment->holder_tid = (int32_t)tml_pair_number(holder.value);
	segment->cause = tml_timelines_name(&path->timelines, tml_pair_name(holder.value));
	return NULL;
}

/** Either explains @p segment, or adds the thread that it waits for to the chain. */
static struct tml_error *explain_sleep(struct tml_path *path, struct tml_stretch phase,
				       struct tml_segment *segment)
{
	if (!tml_phase_kind(phase.value) && !tml_phase_kind(phase.next_value)) {
		segment->cause = "it had exited";
		return NULL;
	}
	if (phase.end_ns == INT64_MAX) {
		segment->cause = "it slept until the trace ended";
		return NULL;
	}
	struct tml_timelines *timelines = &path->timelines;
	uint32_t thread = segment->link.thread;
	uint64_t packed, transit_ns = 0;
	TML_TRY(tml_timelines_at(timelines, thread, TML_TIMELINE_CAUSE, phase.end_ns, &packed));
	struct tml_cause cause = tml_cause_unpack(packed);
	if (cause.thread && cause.state)
		TML_TRY(tml_timelines_at(timelines, thread, TML_TIMELINE_TRANSIT, phase.end_ns,
					 &transit_ns));
	if (!cause.thread || transit_ns >= tml_elapsed(segment->start_ns, phase.end_ns)) {
		segment->state = cause.state;
		segment->cause = tml_timelines_name(timelines, cause.name);
		return NULL;
	}
	// All on the chain are asleep now. Only a coarse clock or lost events let one be the waker.
	if (tml_map_get(&path->on_chain, cause.thread)) {
		segment->cause = "the wake-ups form a cycle";
		return NULL;
	}
	path->chain.data[segment->depth].is_unborn = cause.is_birth;
	int64_t deed_ns = (int64_t)((uint64_t)phase.end_ns - transit_ns);
	return push(path, (struct tml_link){ cause.thread, .deed_ns = deed_ns,
					     .end_ns = TML_MIN(segment->end_ns, deed_ns) });
}

/** Looks at the chain's last thread. If the chain grows, @p segment is not to be used. */
static struct tml_error *explain(struct tml_path *path, struct tml_segment *segment)
{
	size_t depth = path->chain.count - 1;
	struct tml_link *link = &path->chain.data[depth];
	*segment =
		(struct tml_segment){ path->now_ns, link->end_ns, .depth = depth,
				      .waiter_tid = depth ? link[-1].tid : 0, .cpu = TML_NO_CPU };
	struct tml_stretch phase;
	TML_TRY(cut_by(path, link->thread, TML_TIMELINE_PHASE, segment, &phase));
	TML_TRY(describe(path, link, phase, segment));
	if (tml_phase_kind(phase.value) && phase.next_value & TML_PHASE_VOIDS_LAST) {
		segment->cause = "its events contradict one another";
		return NULL;
	}
	switch (tml_phase_kind(phase.value)) {
	case TML_PHASE_UNKNOWN:
		segment->cause = "events are missing";
		return NULL;
	case TML_PHASE_RUNNING:
		segment->state = TML_PATH_RUNNING;
		segment->cpu = tml_phase_cpu(phase.value);
		return NULL;
	case TML_PHASE_RUNNABLE:
		return explain_queuing(path, phase, segment);
	default:
		return explain_sleep(path, phase, segment);
	}
}

static void cut_by_span(const struct tml_path *path, struct tml_segment *segment)
{
	const struct tml_kept_span *span =
		tml_span_list_find(&path->spans, segment->link.tid, segment->start_ns);
	if (!span)
		return;
	bool is_in_span = span->start_ns <= segment->start_ns;
	segment->span = is_in_span ? span->label : NULL;
	segment->end_ns = TML_MIN(segment->end_ns, is_in_span ? span->end_ns : span->start_ns);
}

struct tml_error *tml_path_next(struct tml_path *path, struct tml_segment *ret)
{
	while (path->chain.data[path->chain.count - 1].end_ns <= path->now_ns)
		tml_map_remove(&path->on_chain, path->chain.data[--path->chain.count].thread);
	do
		TML_TRY(explain(path, ret));
	while (path->chain.count > ret->depth + 1);
	cut_by_span(path, ret);
	path->now_ns = ret->end_ns;
	return tml_check_cancel(&path->timelines.index.monitor);
}
