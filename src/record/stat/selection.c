// The items of an event list are resolved one by one, so that those that the machine lacks do not
// keep the others from being counted.
#include "pmu/builtin.h"
#include "pmu/terms.h"
#include "record/stat/counts.h"
#include "record/stat/energy.h"

static const char usual_events[] =
	"duration_time,task-clock,context-switches,cpu-migrations,page-faults,cycles,instructions,branches,branch-misses,energy";

struct selection {
	struct tml_stat *stat;
	const struct tml_resolve_opts *opts;
	struct tml_stat_events events;
	uint32_t item_count;
};

static void selection_deinit(struct selection *selection)
{
	tml_vec_deinit(&selection->events);
}

/** A line that takes no counter: a length of time, or else one with no value. */
struct plain_source {
	struct tml_stat_source source;
	const char *name;
	const uint64_t *time_ns;
};

static struct tml_error *add_plain_line(struct tml_stat_source *source, struct tml_stat *stat,
					struct tml_stat_lines *lines)
{
	(void)stat;
	const struct plain_source *self = TML_CONTAINER(source, struct plain_source, source);
	struct tml_stat_line line = {
		.name = self->name,
		.unit = self->time_ns ? "ns" : NULL,
		.gap = self->time_ns ? NULL : "not supported",
		.value = self->time_ns ? *self->time_ns : 0,
		.is_whole = true,
	};
	tml_stat_lines_add(lines, line);
	return NULL;
}

static struct tml_error *add_plain(struct tml_stat *stat, const char *name, const uint64_t *time_ns)
{
	struct plain_source *self = tml_arena_alloc(&stat->arena, sizeof(*self));
	if (!self)
		return tml_error_nomem();
	*self = (struct plain_source){ { add_plain_line }, name, time_ns };
	if (time_ns)
		stat->needs_no_counter = true;
	return tml_stat_add_source(stat, &self->source);
}

static struct tml_error *add_cpu_time(struct tml_stat *stat, const char *name, bool is_user)
{
	const struct tml_target *target = stat->opts.target;
	if (!target->spec.command || stat->opts.interval_ns)
		return tml_error_new(TML_ERROR_USAGE,
				     "%s is known only when a command has ended; with --pid or -I, "
				     "count task-clock",
				     name);
	return add_plain(stat, name, is_user ? &target->user_ns : &target->system_ns);
}

static struct tml_error *add_event(struct selection *selection, struct tml_pmu_event *event)
{
	if (event->is_retire_latency)
		return tml_error_new(
			TML_ERROR_QUERY,
			"%s is a mean that sampling gives, not a count; leave out retire_latency",
			event->text);
	if (event->group)
		event->group = selection->item_count;
	struct tml_stat_event *added = NULL;
	TML_TRY(tml_stat_add_counts(selection->stat, event, &added));
	return tml_vec_push(&selection->events.list, added) ? NULL : tml_error_nomem();
}

static struct tml_error *add_item(struct selection *selection, const char *item)
{
	struct tml_stat *stat = selection->stat;
	selection->item_count++;
	enum tml_stat_event_kind kind = tml_stat_event_kind_of(item);
	if (kind == TML_STAT_DURATION)
		return add_plain(stat, item, &stat->duration_ns);
	if (kind == TML_STAT_USER_TIME || kind == TML_STAT_SYSTEM_TIME)
		return add_cpu_time(stat, item, kind == TML_STAT_USER_TIME);
	if (tml_stat_is_energy(item))
		return tml_stat_add_energy(stat, item);

	TML_AUTO(tml_vec_deinit) struct tml_pmu_events events = { 0 };
	struct tml_error *err =
		tml_pmu_resolve_list(stat->opts.platform, item, selection->opts, &events);
	if (err && tml_error_code(err) == TML_ERROR_MISSING) {
		tml_stat_gaps_add(&stat->gaps, NULL, tml_error_message(err));
		tml_error_destroy(err);
		return add_plain(stat, item, NULL);
	}
	TML_TRY(err);
	tml_vec_each(event, &events.list)
		TML_TRY(add_event(selection, event));
	return NULL;
}

static struct tml_error *add_list(struct selection *selection, const char *list)
{
	const char *rest = list;
	do {
		size_t size = tml_pmu_list_item_size(rest);
		char *copy = tml_arena_copy(&selection->stat->arena, rest, size);
		if (!copy)
			return tml_error_nomem();
		const char *item = tml_trim(copy);
		if (!*item)
			return tml_error_new(
				TML_ERROR_USAGE,
				"'%s' lacks an event; write one on each side of every comma", list);
		TML_TRY(add_item(selection, item));
		rest += size;
	} while (*rest++);
	return NULL;
}

struct tml_error *tml_stat_add_events(struct tml_stat *stat, const char *const *lists, size_t count,
				      const struct tml_resolve_opts *opts)
{
	static const struct tml_resolve_opts as_perf;
	TML_AUTO(selection_deinit)
	struct selection selection = { .stat = stat, .opts = count ? opts : &as_perf };
	if (!count)
		TML_TRY(add_list(&selection, usual_events));
	for (size_t i = 0; i < count; i++)
		TML_TRY(add_list(&selection, lists[i]));
	return tml_stat_form_groups(&stat->bank, &selection.events, &stat->arena);
}
