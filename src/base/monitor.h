/** How long work talks to whoever asked for it, since the library never prints. */
#pragma once

#include <stdatomic.h>

#include "base/error.h"

/** Every member may be NULL. Callbacks run on the thread that called into the library. */
struct tml_monitor {
	/** @p message is like an error's, and may quote bytes of the input. It may repeat. */
	void (*warn)(void *context, const char *message);
	/** Called often. A task that runs to its end finishes with @p done equal to @p total. */
	void (*progress)(void *context, const char *task, uint64_t done, uint64_t total);
	const atomic_bool *cancel;
	void *context;
};

void tml_warn(const struct tml_monitor *monitor, const char *format, ...) TML_PRINTF(2, 3);

/** Returns TML_ERROR_CANCELLED if the work should stop. */
struct tml_error *tml_check_cancel(const struct tml_monitor *monitor);

/** Reports progress. Returns TML_ERROR_CANCELLED if the work should stop. */
struct tml_error *tml_progress(const struct tml_monitor *monitor, const char *task, uint64_t done,
			       uint64_t total);
