/** What the readers of trace.dat and of text share. To both, an instance is a channel. */
#pragma once

#include "model/source.h"

extern const struct tml_type tml_ftrace_text_type;

/** The TML_SCOPE_PACKET of the classes of an instance that has a name. */
extern const struct tml_type tml_ftrace_instance_scope;

/** Warns if an event was recorded in several instances, since they may hold copies. */
struct tml_error *tml_ftrace_check_instances(const struct tml_source *source,
					     const struct tml_monitor *monitor);

/** The loss of @p count events, or of an unknown number if that is 0, between two of one CPU. */
static inline struct tml_loss tml_ftrace_loss(uint64_t count, int64_t start_ns, int64_t end_ns)
{
	enum tml_loss_kind kind = start_ns == TML_NO_TIME ? TML_LOSS_EARLIER : TML_LOSS_EVENTS;
	// The kernel overwrites whole pages, so at least one is gone.
	return (struct tml_loss){ count ? kind : TML_LOSS_PACKETS, .count = count ? count : 1,
				  .start_ns = start_ns, .end_ns = end_ns };
}
