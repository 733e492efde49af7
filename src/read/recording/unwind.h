/** From the fields of a recorded stack to a stack of the profile. */
#pragma once

#include "symbols/symbols.h"

/** Set the first group and zero the rest. */
struct tml_recorded_unwinder {
	struct tml_symbols *symbols;
	const char *machine; /**< As `uname` gives it, or NULL. */
	bool has_copies;     /**< The user's callers are in copies of the stack, and not listed. */

	struct tml_chain chain;
	struct tml_map execs; /**< The PIDs that have not been seen in their new program yet. */
	struct tml_missing_callers missing;
};

/** Process @p pid begins to load another program. False if memory is short. */
bool tml_recorded_unwinder_exec(struct tml_recorded_unwinder *self, uint32_t pid);

/** @param fields Those of a `sample` or a `sched_out`. False if memory is short. */
bool tml_recorded_unwind(struct tml_recorded_unwinder *self, const union tml_value *const *fields,
			 uint32_t *ret_stack);

void tml_recorded_unwinder_deinit(struct tml_recorded_unwinder *self);
