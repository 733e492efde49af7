/** Fills the batches of many lanes ahead of their one consumer, on other threads. */
#pragma once

#include "model/batch.h"

struct tml_prefetch;

/** @p lanes outlives it. With one job, the consumer fills each batch when it asks for it. */
struct tml_error *tml_prefetch_create(struct tml_lanes *lanes, uint32_t jobs,
				      struct tml_prefetch **ret);

/** Accepts NULL. */
void tml_prefetch_destroy(struct tml_prefetch *prefetch);

/**
 * Gives back the batch last taken from a lane, which must not have been its last, and returns the
 * next. Rather than wait for a worker, it fills batches itself.
 */
struct tml_batch *tml_prefetch_take(struct tml_prefetch *prefetch, size_t lane_index);
