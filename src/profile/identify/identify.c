#include "profile/identify/identify.h"

struct tml_error *tml_identify(const struct tml_stacks *stacks, const struct tml_options *options,
			       struct tml_ledger *ledger, uint32_t *routines)
{
	(void)options;
	struct tml_package self = { .name = tml_ledger_add_name(ledger, tml_text_of("{self}")) };
	for (uint32_t id = 1; id <= stacks->functions.texts.count; id++) {
		const struct tml_function *function = tml_stacks_function(stacks, id);
		struct tml_routine routine = {
			tml_ledger_add_package(ledger, self),
			tml_ledger_add_name(ledger, tml_stacks_name(stacks, function->file)),
			tml_ledger_add_name(ledger, tml_stacks_name(stacks, function->name)),
		};
		if (routines[id])
			routines[id] = tml_ledger_add_routine(ledger, routine, 0);
	}
	return ledger->failed ? tml_error_nomem() : NULL;
}
