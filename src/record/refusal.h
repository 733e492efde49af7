/** Why the kernel refused an event, and what to do about it. */
#pragma once

#include "record/counter.h"

/** The error of tml_counter_open(), for a @p spec whose `refusal` is set. */
TML_NEW_ERROR struct tml_error *tml_refusal_explain(const struct tml_counter_spec *spec);

/** How a user gets to measure kernel mode, to end a warning with. */
#define TML_KERNEL_MODE_REMEDY \
	"run 'sysctl kernel.perf_event_paranoid=1' as root, or grant CAP_PERFMON"
