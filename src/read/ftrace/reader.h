/**
 * The traces of ftrace. In both, `tracer_name` is "ftrace", and there is a class for each event
 * that occurs, named without its subsystem. It has the kernel's fields, and the contexts `tid`,
 * `procname` and, if the input has them, `common_flags` and `common_preempt_count`.
 */
#pragma once

#include "model/format.h"

/** trace-cmd's trace.dat. */
extern const struct tml_profile_format tml_trace_dat_format;

/** What the kernel's `trace` file or `trace-cmd report` prints. */
extern const struct tml_profile_format tml_ftrace_text_format;
