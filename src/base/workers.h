/** Threads that help the calling one. */
#pragma once

#include <pthread.h>

#include "base/vec.h"

enum {
	TML_MAX_JOBS = 256
};

/** A zeroed set is empty. */
struct tml_workers {
	TML_VEC(pthread_t) threads;
};

/** How many threads to use when the user does not say. */
uint32_t tml_default_jobs(void);

/**
 * Starts up to @p count threads on @p run. Fewer start if the system is short of threads or memory,
 * so the work must get done by the caller alone too.
 */
void tml_workers_start(struct tml_workers *workers, size_t count, void *(*run)(void *), void *arg);

/** Waits for the threads to return, and leaves the set empty. */
void tml_workers_join(struct tml_workers *workers);
