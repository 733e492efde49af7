#include "profile/weigher.h"

#include "profile/match.h"

static struct tml_error *choose_stacks(struct tml_weigher *weigher, const struct tml_source *source)
{
	const struct tml_stacks *stacks = &weigher->profile->stacks;
	const struct tml_glob_list *patterns = &weigher->request->functions;
	TML_AUTO_FREE bool *is_wanted = calloc(stacks->functions.texts.count + 1, sizeof(bool));
	bool *allows = weigher->allows_stack = calloc(stacks->nodes.count + 1, sizeof(bool));
	if (!is_wanted || !allows)
		return tml_error_nomem();
	for (size_t i = 0; i < patterns->count; i++)
		TML_TRY(tml_mark_functions(source, patterns->globs[i], is_wanted));
	for (uint32_t id = 1; id <= stacks->nodes.count; id++)
		allows[id] = allows[tml_stacks_node(stacks, id).caller] ||
			     is_wanted[tml_stacks_leaf(stacks, id)];
	return NULL;
}

static struct tml_error *choose_threads(struct tml_weigher *weigher)
{
	const struct tml_profile *profile = weigher->profile;
	weigher->allows_thread = calloc(profile->threads.texts.count + 1, sizeof(bool));
	if (!weigher->allows_thread)
		return tml_error_nomem();
	for (uint32_t id = 0; id <= profile->threads.texts.count; id++) {
		struct tml_sampled_thread thread = tml_profile_thread(profile, id);
		const char *name = tml_stacks_name(&profile->stacks, thread.name).data;
		weigher->allows_thread[id] =
			tml_request_allows_thread(weigher->request, thread.tid, thread.pid, name);
	}
	return NULL;
}

static struct tml_error *check_filters(const struct tml_run *run, const struct tml_request *request)
{
	const struct {
		const char *name;
		bool is_used, is_recorded;
	} filters[] = {
		{ "--pid", request->pids.count, run->has_pids },
		{ "--tid", request->tids.count, run->has_tids },
		{ "--comm", request->comms.count, run->has_comms },
		{ "--cpu", request->cpus.count, run->has_cpus },
		{ "a time range", !tml_range_is_all(request->range),
		  run->bounds.first_ns != TML_NO_TIME },
	};
	for (size_t i = 0; i < TML_COUNT(filters); i++) {
		if (run->has_samples && filters[i].is_used && !filters[i].is_recorded)
			return tml_error_new(
				TML_ERROR_MISSING,
				"%s: its samples do not record what %s chooses by; leave that out",
				run->path, filters[i].name);
	}
	return NULL;
}

struct tml_error *tml_weigher_init(struct tml_weigher *weigher, const struct tml_source *source,
				   const struct tml_request *request, const char *measure)
{
	const struct tml_profile *profile = source->profile;
	*weigher = (struct tml_weigher){ .profile = profile,
					 .request = request,
					 .monitor = &source->options.monitor,
					 .samples.blocks.spool = &profile->samples };
	TML_TRY(tml_profile_find_measure(profile, source->path, measure,
					 &weigher->sampled_measure));
	weigher->measure = &profile->measures.data[weigher->sampled_measure];
	for (size_t i = 0; i < profile->run_count; i++)
		TML_TRY(check_filters(&profile->runs[i], request));
	tml_vec_each(caveat, &weigher->measure->caveats)
		tml_warn(weigher->monitor, "%s", *caveat);
	TML_TRY(choose_threads(weigher));
	if (request->functions.count)
		TML_TRY(choose_stacks(weigher, source));
	if (!weigher->measure->readings.count)
		return NULL;

	weigher->sampled_measure = profile->default_measure;
	if (!request->functions.count && !request->cpus.count &&
	    !tml_request_filters_threads(request)) {
		weigher->remainder = TML_BLANK_SAMPLE;
		weigher->remainder.stack = profile->unattributed_stack;
		weigher->remainder.hits = 0;
	}
	return tml_meter_init(&weigher->meter, profile, weigher->measure);
}

static bool is_selected(const struct tml_weigher *weigher, const struct tml_sample *sample)
{
	const struct tml_request *request = weigher->request;
	return (sample->time_ns == TML_NO_TIME
			? tml_range_is_all(request->range)
			: tml_range_holds(request->range, sample->time_ns)) &&
	       weigher->allows_thread[sample->thread] &&
	       (!weigher->allows_stack || weigher->allows_stack[sample->stack]) &&
	       (!request->cpus.count || tml_id_list_allows(&request->cpus, sample->cpu));
}

/** The part of @p sample that lies in the request's range, if it is divisible and has one. */
static const struct tml_sample *cut(struct tml_weigher *weigher, const struct tml_sample *sample)
{
	if (sample->amount_count != 1 ||
	    !weigher->profile->measures.data[sample->amounts->measure].is_divisible)
		return sample;
	struct tml_range range = weigher->request->range;
	uint64_t part_ns = tml_range_overlap(
		range, sample->time_ns, (int64_t)((uint64_t)sample->time_ns + sample->after_ns));
	if (!part_ns)
		return sample;
	weigher->part_amount = (struct tml_amount){ sample->amounts->measure, part_ns };
	weigher->part = *sample;
	weigher->part.time_ns = TML_MAX(sample->time_ns, range.begin_ns);
	weigher->part.after_ns = part_ns;
	weigher->part.amounts = &weigher->part_amount;
	return &weigher->part;
}

static struct tml_error *read_sample(struct tml_weigher *weigher, const struct tml_sample **ret)
{
	if (!weigher->samples.rest.size)
		TML_TRY(tml_check_cancel(weigher->monitor));
	TML_TRY(tml_sample_next(&weigher->samples, ret));
	if (*ret && !tml_range_is_all(weigher->request->range))
		*ret = cut(weigher, *ret);
	return NULL;
}

struct tml_error *tml_weigher_next_unweighed(struct tml_weigher *weigher,
					     const struct tml_sample **ret)
{
	do
		TML_TRY(read_sample(weigher, ret));
	while (*ret && !is_selected(weigher, *ret));
	return NULL;
}

struct tml_error *tml_weigher_next(struct tml_weigher *weigher, const struct tml_sample **ret,
				   __int128 *ret_weight)
{
	for (;;) {
		TML_TRY(read_sample(weigher, ret));
		if (!*ret)
			break;
		const __int128 *amount = tml_sample_amount(*ret, weigher->sampled_measure);
		if (!amount)
			continue;
		// Every sample takes its share, so that a filter changes none.
		*ret_weight = weigher->meter.portions
				      ? tml_meter_take(&weigher->meter, *ret, *amount)
				      : *amount;
		if (is_selected(weigher, *ret))
			return NULL;
	}
	if (weigher->remainder.stack) {
		*ret_weight = tml_meter_remainder(&weigher->meter, weigher->request->range);
		weigher->samples.sample = weigher->remainder;
		weigher->remainder.stack = 0;
		*ret = *ret_weight ? &weigher->samples.sample : NULL;
	}
	return NULL;
}

void tml_weigher_deinit(struct tml_weigher *weigher)
{
	tml_sample_reader_deinit(&weigher->samples);
	tml_meter_deinit(&weigher->meter);
	free(weigher->allows_thread);
	free(weigher->allows_stack);
}
