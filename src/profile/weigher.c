#include "profile/weigher.h"

#include <fnmatch.h>

#include "base/suggest.h"

bool tml_function_matches(const struct tml_stacks *stacks, uint32_t function, const char *pattern)
{
	const char *name =
		tml_stacks_name(stacks, tml_stacks_function(stacks, function)->name).data;
	return strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0;
}

struct tml_error *tml_function_check(const struct tml_source *source, const char *pattern)
{
	const struct tml_stacks *stacks = &source->profile->stacks;
	for (uint32_t id = 1; id <= stacks->functions.texts.count; id++) {
		if (tml_function_matches(stacks, id, pattern))
			return NULL;
	}
	struct tml_suggestion suggestion = { .typed = pattern };
	for (uint32_t id = 1; id <= stacks->functions.texts.count; id++)
		tml_suggestion_offer(
			&suggestion,
			tml_stacks_name(stacks, tml_stacks_function(stacks, id)->name).data);
	struct tml_error *err = tml_error_new(TML_ERROR_QUERY, "%s: no function is called '%s'",
					      source->path, pattern);
	return tml_suggestion_add(&suggestion, err,
				  "give a whole name, or a glob such as '*part*'");
}

static struct tml_error *choose_stacks(struct tml_weigher *weigher, const struct tml_source *source)
{
	const struct tml_stacks *stacks = &weigher->profile->stacks;
	const struct tml_glob_list *patterns = &weigher->request->functions;
	TML_AUTO_FREE bool *is_wanted = calloc(stacks->functions.texts.count + 1, sizeof(bool));
	bool *allows = weigher->allows_stack = calloc(stacks->nodes.count + 1, sizeof(bool));
	if (!is_wanted || !allows)
		return tml_error_nomem();
	for (size_t i = 0; i < patterns->count; i++) {
		TML_TRY(tml_function_check(source, patterns->globs[i]));
		for (uint32_t id = 1; id <= stacks->functions.texts.count; id++)
			is_wanted[id] |= tml_function_matches(stacks, id, patterns->globs[i]);
	}
	for (uint32_t id = 1; id <= stacks->nodes.count; id++)
		allows[id] = allows[tml_stacks_node(stacks, id).caller] ||
			     is_wanted[tml_stacks_leaf(stacks, id)];
	return NULL;
}

static struct tml_error *choose_threads(struct tml_weigher *weigher, const char *path)
{
	const struct tml_profile *profile = weigher->profile;
	const struct tml_request *request = weigher->request;
	weigher->allows_thread = calloc(profile->threads.texts.count + 1, sizeof(bool));
	if (!weigher->allows_thread)
		return tml_error_nomem();
	bool has_pids = false, has_tids = false, has_names = false;
	for (uint32_t id = 0; id <= profile->threads.texts.count; id++) {
		struct tml_sampled_thread thread = tml_profile_thread(profile, id);
		const char *name = tml_stacks_name(&profile->stacks, thread.name).data;
		weigher->allows_thread[id] =
			tml_request_allows_thread(request, thread.tid, thread.pid, name);
		has_pids |= thread.pid != TML_NO_ID;
		has_tids |= thread.tid != TML_NO_ID;
		has_names |= thread.name != 0;
	}
	const char *flag = request->pids.count && !has_pids	       ? "--pid"
			   : request->tids.count && !has_tids	       ? "--tid"
			   : request->comms.count && !has_names	       ? "--comm"
			   : request->cpus.count && !profile->has_cpus ? "--cpu"
								       : NULL;
	if (!flag)
		return NULL;
	return tml_error_new(TML_ERROR_MISSING,
			     "%s: its samples do not record what %s chooses by; leave that out",
			     path, flag);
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
	TML_TRY(choose_threads(weigher, source->path));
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
	return tml_range_holds(request->range, sample->time_ns) &&
	       weigher->allows_thread[sample->thread] &&
	       (!weigher->allows_stack || weigher->allows_stack[sample->stack]) &&
	       (!request->cpus.count || tml_id_list_allows(&request->cpus, sample->cpu));
}

static struct tml_error *read_sample(struct tml_weigher *weigher, const struct tml_sample **ret)
{
	if (!weigher->samples.rest.size)
		TML_TRY(tml_check_cancel(weigher->monitor));
	return tml_sample_next(&weigher->samples, ret);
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
