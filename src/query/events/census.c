#include "query/events/census.h"

#include "kernel/machine.h"
#include "query/events/stream.h"

struct counter {
	enum tml_census_split split;
	struct tml_map counts; // by class and part
	struct tml_map cpus;
};

static void counter_deinit(struct counter *counter)
{
	tml_map_deinit(&counter->counts);
	tml_map_deinit(&counter->cpus);
}

static struct tml_error *add(struct counter *counter, struct tml_tally tally, int32_t tid)
{
	int32_t part = counter->split == TML_CENSUS_BY_THREAD ? tid : TML_UNKNOWN_ID;
	if (counter->split == TML_CENSUS_BY_CPU && tally.cpu != TML_NO_CPU)
		part = tally.cpu;
	if (!tml_map_add(&counter->counts, (uint64_t)tally.class_id << 32 | (uint32_t)part,
			 tally.count) ||
	    (tally.cpu != TML_NO_CPU && !tml_map_add(&counter->cpus, (uint64_t)tally.cpu, 1)))
		return tml_error_nomem();
	return NULL;
}

/** For what a survey cannot tell: that needs the events in order. */
static struct tml_error *count_in_order(struct tml_source *source,
					const struct tml_request *request, struct counter *counter,
					struct tml_bounds *ret_bounds)
{
	TML_AUTO(tml_event_stream_drop) struct tml_event_stream *stream = NULL;
	TML_TRY(tml_event_stream_open(
		source, request,
		(struct tml_event_wants){ .tid = counter->split == TML_CENSUS_BY_THREAD },
		&stream));
	*ret_bounds = TML_NO_BOUNDS;
	const struct tml_seen_event *seen;
	for (size_t count = 1; count;) {
		TML_TRY(tml_event_stream_next(stream, &seen, &count));
		for (size_t i = 0; i < count; i++) {
			const struct tml_event *event = seen[i].event;
			TML_TRY(add(counter, (struct tml_tally){ event->class_id, event->cpu, 1 },
				    seen[i].tid));
			tml_bounds_widen(ret_bounds, event->time_ns);
		}
	}
	return NULL;
}

static int compare_counts(const void *left, const void *right)
{
	const struct tml_census_count *a = left, *b = right;
	int order = strcmp(a->name, b->name);
	return order ? order : TML_COMPARE(a->part, b->part);
}

/** Classes of one name, from several channels or traces, count as one. */
static struct tml_error *list_counts(const struct tml_source *source, const struct tml_map *counts,
				     struct tml_census *ret)
{
	for (size_t i = 0; i < counts->capacity; i++) {
		struct tml_map_entry entry = counts->entries[i];
		if (entry.value &&
		    !tml_vec_push(&ret->counts,
				  (struct tml_census_count){ source->classes[entry.key >> 32].name,
							     (int32_t)entry.key, entry.value }))
			return tml_error_nomem();
		ret->event_count += entry.value;
	}
	tml_vec_sort(&ret->counts, compare_counts);
	size_t kept = 0;
	tml_vec_each(count, &ret->counts) {
		if (kept && compare_counts(&ret->counts.data[kept - 1], count) == 0)
			ret->counts.data[kept - 1].count += count->count;
		else
			ret->counts.data[kept++] = *count;
	}
	ret->counts.count = kept;
	return NULL;
}

struct tml_error *tml_census_take(struct tml_source *source, const struct tml_request *request,
				  enum tml_census_split split, struct tml_census *ret)
{
	TML_TRY(tml_event_request_check(source, request));
	TML_AUTO(tml_survey_deinit) struct tml_survey survey = { 0 };
	TML_TRY(tml_source_survey(source, request->range, &survey));
	ret->bounds = survey.bounds;
	tml_vec_each(loss, &survey.losses) {
		if (tml_id_list_allows(&request->cpus, loss->cpu))
			tml_loss_totals_add(&ret->losses, loss);
	}

	TML_AUTO(counter_deinit) struct counter counter = { .split = split };
	if (split == TML_CENSUS_BY_THREAD || tml_request_filters_threads(request) ||
	    request->cpus.count || request->names.count) {
		TML_TRY(count_in_order(source, request, &counter, &ret->bounds));
	} else {
		tml_vec_each(tally, &survey.tallies)
			TML_TRY(add(&counter, *tally, TML_UNKNOWN_ID));
	}
	ret->cpu_count = counter.cpus.count;
	return list_counts(source, &counter.counts, ret);
}

void tml_census_deinit(struct tml_census *census)
{
	tml_vec_deinit(&census->counts);
}
