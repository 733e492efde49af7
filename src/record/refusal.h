/** Why the kernel refused an event, and what to do about it. */
#pragma once

#include "base/buf.h"
#include "record/counter.h"

// These take a @p spec whose `refusal` is set.

/** The error of tml_counter_open(). */
TML_NEW_ERROR struct tml_error *tml_refusal_explain(const struct tml_counter_spec *spec);

/** Appends the cause and the remedy alone. False if the errno says it all. */
bool tml_refusal_describe(const struct tml_counter_spec *spec, struct tml_buf *why);

/** How a user gets to measure kernel mode, to end a warning with. */
#define TML_KERNEL_MODE_REMEDY \
	"run 'sysctl kernel.perf_event_paranoid=1' as root, or grant CAP_PERFMON"

/** Why the kernel takes the events off a program, to follow its name. */
#define TML_HIDDEN_CAUSE \
	"gains privileges, as sudo does, or its file is not readable; run tracemill as that user"
