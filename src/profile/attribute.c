#include "profile/attribute.h"

#include "profile/identify/identify.h"

/** Makes each routine stand for its whole file or package. */
static void coarsen(struct tml_ledger *ledger, enum tml_charged charged, uint32_t *routines,
		    size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (!routines[i])
			continue;
		struct tml_routine routine = *tml_ledger_routine(ledger, routines[i]);
		routines[i] =
			tml_ledger_add_routine(ledger, tml_routine_coarsen(routine, charged), 0);
	}
}

struct tml_error *tml_attribute(const struct tml_source *source, const struct tml_tree *trees,
				size_t tree_count, enum tml_charged charged,
				struct tml_attribution *ret)
{
	const struct tml_profile *profile = source->profile;
	size_t count = profile->stacks.functions.texts.count + 1;
	TML_AUTO_FREE uint32_t *routines = calloc(count, sizeof(*routines));
	if (!routines)
		return tml_error_nomem();
	for (struct tml_walk walk = { 0 }; tml_tree_walk(trees, &walk);)
		routines[tml_stacks_leaf(&profile->stacks, walk.stack)] |=
			walk.stack != profile->unattributed_stack;
	TML_TRY(tml_identify(&profile->stacks, &source->options, &ret->ledger, routines));
	if (charged != TML_CHARGE_FUNCTIONS)
		coarsen(&ret->ledger, charged, routines, count);
	if (ret->ledger.failed)
		return tml_error_nomem();
	ret->ledger.is_merged = profile->run_count > 1;
	for (size_t slot = 0; slot < tree_count; slot++) {
		if (trees[slot].nodes)
			TML_TRY(tml_charge(&trees[slot], slot, routines, ret));
	}
	return NULL;
}

void tml_attribution_deinit(struct tml_attribution *attribution)
{
	tml_ledger_deinit(&attribution->ledger);
	tml_vec_deinit(&attribution->compensations);
}
