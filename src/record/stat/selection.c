// The items of an event list are resolved one by one, so that those that the machine lacks do not
// keep the others from being counted.
#include <strings.h>

#include "pmu/terms.h"
#include "record/stat/counts.h"
#include "record/stat/energy.h"

#define DURATION "duration_time"

static const char usual_events[] = DURATION
	",task-clock,context-switches,cpu-migrations,page-faults,cycles,instructions,branches,branch-misses,energy";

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

/** A line that takes no counter: the length of the period, or else one with no value. */
struct plain_source {
	struct tml_stat_source source;
	const char *name, *gap;
};

static struct tml_error *add_plain_line(struct tml_stat_source *source, struct tml_stat *stat,
					struct tml_stat_lines *lines)
{
	const struct plain_source *self = TML_CONTAINER(source, struct plain_source, source);
	struct tml_stat_line line = {
		.name = self->name,
		.unit = self->gap ? NULL : "ns",
		.gap = self->gap,
		.value = stat->duration_ns,
		.is_whole = true,
	};
	tml_stat_lines_add(lines, line);
	return NULL;
}

static struct tml_error *add_plain(struct tml_stat *stat, const char *name, const char *gap)
{
	struct plain_source *self = tml_arena_alloc(&stat->arena, sizeof(*self));
	if (!self)
		return tml_error_nomem();
	*self = (struct plain_source){ { add_plain_line }, name, gap };
	stat->needs_no_counter |= !gap;
	return tml_stat_add_source(stat, &self->source);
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

/** Consumes @p err. The resolver knows nothing of our own events, so its message would mislead. */
static struct tml_error *check_own_names(const char *item, struct tml_error *err)
{
	TML_AUTO_FREE char *copy = strdup(item);
	for (char *rest = copy; rest;) {
		const char *word = strsep(&rest, "{},: ");
		if (strcasecmp(word, DURATION) != 0 && strcasecmp(word, "energy") != 0)
			continue;
		tml_error_destroy(err);
		return tml_error_new(
			TML_ERROR_QUERY,
			"%s cannot be in a group, and takes no qualifier; write it alone", word);
	}
	return err;
}

static struct tml_error *add_item(struct selection *selection, const char *item)
{
	struct tml_stat *stat = selection->stat;
	selection->item_count++;
	if (strcasecmp(item, DURATION) == 0)
		return add_plain(stat, item, NULL);
	if (tml_stat_is_energy(item))
		return tml_stat_add_energy(stat, item);

	TML_AUTO(tml_vec_deinit) struct tml_pmu_events events = { 0 };
	struct tml_error *err =
		tml_pmu_resolve_list(stat->opts.platform, item, selection->opts, &events);
	if (err)
		err = check_own_names(item, err);
	if (err && tml_error_code(err) == TML_ERROR_MISSING) {
		tml_stat_gaps_add(&stat->gaps, NULL, tml_error_message(err));
		tml_error_destroy(err);
		return add_plain(stat, item, "not supported");
	}
	TML_TRY(err);
	tml_vec_each(event, &events.list)
		TML_TRY(add_event(selection, event));
	return NULL;
}

/** Up to the first comma that is outside braces and outside a PMU's slashes. */
static size_t item_size(const char *text)
{
	size_t size = 0, depth = 0;
	for (bool is_in_terms = false; text[size] && (text[size] != ',' || depth || is_in_terms);
	     size++) {
		is_in_terms ^= text[size] == '/';
		depth += text[size] == '{';
		depth -= text[size] == '}' && depth;
	}
	return size;
}

static struct tml_error *add_list(struct selection *selection, const char *list)
{
	const char *rest = list;
	do {
		size_t size = item_size(rest);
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
