#include "profile/totals.h"

#include "profile/tree.h"

/** All the measures that samples have share one pass. */
static struct tml_error *add_up_sampled(const struct tml_source *source,
					const struct tml_request *request, struct tml_total *totals)
{
	TML_AUTO(tml_weigher_deinit) struct tml_weigher weigher = { 0 };
	TML_TRY(tml_weigher_init(&weigher, source, request, NULL));
	for (;;) {
		const struct tml_sample *sample;
		TML_TRY(tml_weigher_next_unweighed(&weigher, &sample));
		if (!sample)
			return NULL;
		for (size_t i = 0; i < sample->amount_count; i++) {
			struct tml_total *total = &totals[sample->amounts[i].measure];
			total->weight += sample->amounts[i].value;
			total->sample_count += sample->hits;
		}
	}
}

static struct tml_error *add_up_metered(const struct tml_source *source,
					const struct tml_request *request, const char *measure,
					struct tml_total *total)
{
	TML_AUTO(tml_tree_deinit) struct tml_tree tree = { 0 };
	TML_TRY(tml_tree_init(&tree, source, request, measure));
	*total = (struct tml_total){ tree.nodes[0].total, tree.sample_count };
	return NULL;
}

struct tml_error *tml_totals_take(const struct tml_source *source,
				  const struct tml_request *request, struct tml_total **ret)
{
	const struct tml_profile *profile = source->profile;
	*ret = calloc(profile->measures.count + 1, sizeof(**ret));
	if (!*ret)
		return tml_error_nomem();
	if (profile->measures.count)
		TML_TRY(add_up_sampled(source, request, *ret));
	for (size_t i = 0; i < profile->measures.count; i++) {
		const struct tml_measure *measure = &profile->measures.data[i];
		if (measure->readings.count)
			TML_TRY(add_up_metered(source, request, measure->name, &(*ret)[i]));
	}
	return NULL;
}
