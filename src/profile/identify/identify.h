/** From the functions of a profile to stable names in the source code. */
#pragma once

#include "model/ledger.h"
#include "model/options.h"
#include "model/stacks.h"

/**
 * Adds a routine to @p ledger for each function of @p stacks that is wanted, and sets the ledger's
 * `root` and `project_id`. A source that cannot be read is a warning, and its functions then go by
 * their recorded names.
 * @param routines By the id of a function. Each that is not 0 is wanted, and becomes its routine.
 */
struct tml_error *tml_identify(const struct tml_stacks *stacks, const struct tml_options *options,
			       struct tml_ledger *ledger, uint32_t *routines);
