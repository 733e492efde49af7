/** A pass over spans that also charges counters and energy: what the tables of costs share. */
#pragma once

#include "cost/tenancy.h"

/** A table's own struct starts with it. */
struct tml_cost_pass {
	struct tml_span_pass spans;
	struct tml_range
		range; /**< Only time in it is charged. A table may narrow it as it opens. */

	struct tml_counters counters;
	struct tml_book book;
	struct tml_tenancy tenancy;
	struct tml_map by_thread;
	struct tml_map by_tid; /**< The accounts of threads that the machine has not met. */
};

/** What the tml_pass_spec of a table sets. */
#define TML_COST_PASS_HOOKS                                                                  \
	.observer = { .on_slice = tml_cost_pass_on_slice,                                    \
		      .on_change = tml_cost_pass_on_change,                                  \
		      .on_doubt = tml_span_pass_on_doubt,                                    \
		      .on_thread = tml_cost_pass_on_thread },                                \
	.follows_pairs = true, .attach = tml_cost_pass_attach, .apply = tml_cost_pass_apply, \
	.has_open_pairs = tml_cost_pass_has_open_pairs

void tml_cost_pass_on_slice(void *context, const struct tml_slice *slice);
void tml_cost_pass_on_change(void *context, const struct tml_thread *thread);
void tml_cost_pass_on_thread(void *context, const struct tml_thread *thread);
struct tml_error *tml_cost_pass_attach(struct tml_pass *pass);
struct tml_error *tml_cost_pass_apply(struct tml_pass *pass, struct tml_event_run run);
bool tml_cost_pass_has_open_pairs(const struct tml_pass *pass);

/** For `conclude`: ends the spans that are still open, and closes the book. */
struct tml_error *tml_cost_pass_finish(struct tml_cost_pass *self);

/** For `deinit`. */
void tml_cost_pass_deinit(struct tml_pass *pass);

/**
 * As tml_span_pass_open().
 * @param on_bill Hears of every span, with the pass as its context. The bill may be NULL, and
 *	is whole only if the span is on one thread.
 */
struct tml_error *tml_cost_pass_open(const struct tml_pass_spec *spec,
				     void (*on_bill)(void *context, const struct tml_span *span,
						     const struct tml_bill *bill),
				     struct tml_source *source, const struct tml_request *request,
				     struct tml_cursor **ret);
