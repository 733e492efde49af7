/** A stand-in for Telegraf's `intel_pmu` input, alone or under its `execd`. See docs/collect.md. */
#pragma once

#include "pmu/platform.h"
#include "write/output.h"

/** What makes it gather. */
enum tml_collect_cue {
	TML_CUE_CLOCK,
	TML_CUE_ONCE,	/**< The clock, once, a whole interval after the start. */
	TML_CUE_LINE,	/**< Each line on standard input. */
	TML_CUE_SIGNAL, /**< It stays blocked afterwards, so that a late one kills nobody. */
};

struct tml_collect_opts {
	const char *const *configs; /**< At least one file or folder. */
	size_t config_count;
	struct tml_platform_opts platform; /**< With the monitor. */
	enum tml_collect_cue cue;
	int signal;
	int64_t interval_ns; /**< In place of those in the files, unless it is 0. */
	/** Telegraf reads the output and adds its tags; the end of standard input says to stop. */
	bool is_under_execd;
};

/**
 * Counts and writes lines until it is told to stop. It takes signals as a target does, so call it
 * before starting any thread. Whatever the result, it leaves no counter open.
 */
struct tml_error *tml_collect(const struct tml_collect_opts *opts, struct tml_output *out);
