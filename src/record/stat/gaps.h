/** What is not counted, and why. Events that share a cause share a message. */
#pragma once

#include "base/intern.h"
#include "base/monitor.h"

struct tml_stat_gap {
	uint32_t name, cause;
};

/** A zeroed one is empty. Like a tml_buf, it remembers failure. */
struct tml_stat_gaps {
	TML_VEC(struct tml_stat_gap) list;
	size_t told; /**< How many of the list. */
	struct tml_intern texts;
	bool failed;
};

/** @p cause ends in the remedy. @p name is NULL if the cause names the event itself. */
void tml_stat_gaps_add(struct tml_stat_gaps *gaps, const char *name, const char *cause);

/** Warns of what is new. If @p is_fatal, the last message is returned instead, as an error. */
struct tml_error *tml_stat_gaps_tell(struct tml_stat_gaps *gaps, const struct tml_monitor *monitor,
				     bool is_fatal);

void tml_stat_gaps_deinit(struct tml_stat_gaps *gaps);
