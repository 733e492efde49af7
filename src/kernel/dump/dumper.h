/** Follows a trace up to the start of a cut, and tells the state there as records. */
#pragma once

#include "kernel/objects.h"
#include "kernel/why/cause.h"

/** Start from a zeroed one. It stays in place. */
struct tml_dumper {
	struct tml_machine *machine; /**< Apply the events before the cut to it. */
	bool omits_events;	     /**< The cut's names leave out some that change the state. */
	bool filters_calls;	     /**< The cut has only some, so the dump tells of none. */

	struct tml_objects *objects; /**< NULL under a filter of threads or fields. */
	struct tml_clues clues;
	TML_VEC(struct tml_cpu_power) power; /**< By CPU. */
	struct tml_map woken_names;	     /**< By serial. */
	bool has_power, omits_switches;
};

/**
 * The machine heeds only events that the cut will have too, or a call could stay open for ever;
 * and those that tell who is who. Release @p self, whatever the result.
 */
struct tml_error *tml_dumper_init(struct tml_dumper *self, struct tml_source *source,
				  const struct tml_request *request);

void tml_dumper_deinit(struct tml_dumper *self);

/** Whether a cut should declare @p kind. To declare an event says that it was traced. */
bool tml_dumper_has(const struct tml_dumper *self, enum tml_record_kind kind);

/** Whether the class means something to the state, though the trace was found to have none. */
bool tml_dumper_rules_out(const struct tml_dumper *self, size_t class_id);

/** Whether the kernel's tables would be wrong with only some of the class's events. */
bool tml_dumper_needs_all(const struct tml_dumper *self, size_t class_id);

struct tml_error *tml_dumper_dump(struct tml_dumper *self, struct tml_record_sink sink);
