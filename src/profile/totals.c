#include "profile/totals.h"

static struct tml_error *add_up(const struct tml_source *source, const struct tml_request *request,
				const char *measure, struct tml_total *total)
{
	TML_AUTO(tml_weigher_deinit) struct tml_weigher weigher = { 0 };
	TML_TRY(tml_weigher_init(&weigher, source, request, measure));
	for (;;) {
		const struct tml_sample *sample;
		__int128 weight;
		TML_TRY(tml_weigher_next(&weigher, &sample, &weight));
		if (!sample)
			return NULL;
		total->weight += weight;
		total->sample_count += sample->hits;
	}
}

struct tml_error *tml_totals_take(const struct tml_source *source,
				  const struct tml_request *request, struct tml_total **ret)
{
	const struct tml_profile *profile = source->profile;
	*ret = calloc(profile->measures.count + 1, sizeof(**ret));
	if (!*ret)
		return tml_error_nomem();
	for (size_t i = 0; i < profile->measures.count; i++)
		TML_TRY(add_up(source, request, profile->measures.data[i].name, &(*ret)[i]));
	return NULL;
}
