/**
 * Charges every sample to source functions, so that each measure is conserved:
 *
 * 1. At the deepest place where a package directly calls the project, the stack is cut, and only
 *    what is below the cut remains. So a callback is no cost of whatever led to it.
 * 2. The leaf gets the sample as `self`.
 * 3. Every other routine that remains gets it once, at its deepest frame, as `intern`, `external`
 *    or `lang_internal`, by what that frame calls.
 */
#pragma once

#include "model/ledger.h"
#include "profile/tree.h"

/** What is charged. The coarser ones have routines with no identifier, or no file either. */
enum tml_charged {
	TML_CHARGE_FUNCTIONS,
	TML_CHARGE_FILES,
	TML_CHARGE_PACKAGES,
};

static inline struct tml_routine tml_routine_coarsen(struct tml_routine routine,
						     enum tml_charged charged)
{
	return (struct tml_routine){ routine.package,
				     charged == TML_CHARGE_PACKAGES ? 0 : routine.file,
				     charged == TML_CHARGE_FUNCTIONS ? routine.identifier : 0 };
}

/** What the rule kept out of a routine's `aggregated`. */
struct tml_compensation {
	__int128 recursion; /**< What its other frames in the same sample would have added. */
	__int128 callbacks; /**< The samples in which all its frames were above the cut. */
};

/** A zeroed one may be released. */
struct tml_attribution {
	/** Set beforehand, it spares the references, and puts every account in context 0. */
	bool is_flat;
	struct tml_ledger ledger;
	/** Of the first slot, by the id of a routine. */
	TML_VEC(struct tml_compensation) compensations;
};

/**
 * Fills the slots of an empty @p ret from @p trees, in order. A tree with no `nodes` is skipped.
 * Hits are those of the first, which reaches every stack that the others do.
 */
struct tml_error *tml_attribute(const struct tml_source *source, const struct tml_tree *trees,
				size_t tree_count, enum tml_charged charged,
				struct tml_attribution *ret);

/** Fills one slot, from the routine in the ledger of each function; 0 is the unattributed. */
struct tml_error *tml_charge(const struct tml_tree *tree, enum tml_ledger_slot slot,
			     const uint32_t *routines, struct tml_attribution *ret);

void tml_attribution_deinit(struct tml_attribution *attribution);
