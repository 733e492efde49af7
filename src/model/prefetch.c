#include "model/prefetch.h"

#include <sys/queue.h>

#include "base/workers.h"

enum {
	WORTH_A_WAKE_UP = 16 // batches
};

/** A ring of batches. Those from `released` to `filled` hold events; the others are free. */
struct lane {
	struct tml_batch batches[TML_MAX_BATCHES_PER_LANE];
	uint64_t released, taken, filled;
	bool is_queued, is_filling, has_ended;
	TAILQ_ENTRY(lane) link;
};

struct tml_prefetch {
	struct tml_lanes *source;
	size_t depth; // of each ring
	struct tml_workers workers;
	struct tml_buf scratch; // the consumer's

	pthread_mutex_t lock; // guards all below, but the content of batches
	pthread_cond_t work_queued, batch_filled;
	TAILQ_HEAD(, lane) queue; // the lanes that could be filled now, longest waiting first
	size_t free_batches;	  // freed since the workers were last woken
	bool is_stopping;
	struct lane lanes[];
};

static void enqueue_if_fillable(struct tml_prefetch *self, struct lane *lane)
{
	if (lane->is_queued || lane->is_filling || lane->has_ended ||
	    lane->filled - lane->released == self->depth)
		return;
	lane->is_queued = true;
	TAILQ_INSERT_TAIL(&self->queue, lane, link);
}

/** Fills one batch of a queued lane. It lets go of the lock meanwhile. */
static void fill(struct tml_prefetch *self, struct lane *lane, struct tml_buf *scratch)
{
	TAILQ_REMOVE(&self->queue, lane, link);
	lane->is_queued = false;
	lane->is_filling = true;
	struct tml_batch *batch = &lane->batches[lane->filled % self->depth];
	pthread_mutex_unlock(&self->lock);

	tml_batch_clear(batch);
	self->source->fill(self->source, (size_t)(lane - self->lanes), scratch, batch);

	pthread_mutex_lock(&self->lock);
	lane->has_ended = batch->is_last || batch->error;
	lane->is_filling = false;
	lane->filled++;
	enqueue_if_fillable(self, lane);
}

static void *work(void *arg)
{
	struct tml_prefetch *self = arg;
	TML_AUTO(tml_buf_deinit) struct tml_buf scratch = { 0 };
	pthread_mutex_lock(&self->lock);
	while (!self->is_stopping) {
		if (TAILQ_EMPTY(&self->queue)) {
			pthread_cond_wait(&self->work_queued, &self->lock);
		} else {
			fill(self, TAILQ_FIRST(&self->queue), &scratch);
			pthread_cond_signal(&self->batch_filled);
		}
	}
	pthread_mutex_unlock(&self->lock);
	return NULL;
}

struct tml_error *tml_prefetch_create(struct tml_lanes *lanes, uint32_t jobs,
				      struct tml_prefetch **ret)
{
	struct tml_prefetch *self = calloc(1, sizeof(*self) + lanes->count * sizeof(struct lane));
	if (!self)
		return tml_error_nomem();
	self->source = lanes;
	self->depth = jobs > 1 ? tml_batches_per_lane(lanes->count) : 1;
	pthread_mutex_init(&self->lock, NULL);
	pthread_cond_init(&self->work_queued, NULL);
	pthread_cond_init(&self->batch_filled, NULL);
	TAILQ_INIT(&self->queue);
	for (size_t i = 0; i < lanes->count; i++)
		enqueue_if_fillable(self, &self->lanes[i]);
	tml_workers_start(&self->workers, TML_MIN(jobs - 1, lanes->count), work, self);
	*ret = self;
	return NULL;
}

void tml_prefetch_destroy(struct tml_prefetch *prefetch)
{
	if (!prefetch)
		return;
	pthread_mutex_lock(&prefetch->lock);
	prefetch->is_stopping = true;
	pthread_cond_broadcast(&prefetch->work_queued);
	pthread_mutex_unlock(&prefetch->lock);
	tml_workers_join(&prefetch->workers);

	for (size_t i = 0; i < prefetch->source->count; i++) {
		for (size_t j = 0; j < prefetch->depth; j++)
			tml_batch_deinit(&prefetch->lanes[i].batches[j]);
	}
	tml_buf_deinit(&prefetch->scratch);
	pthread_cond_destroy(&prefetch->batch_filled);
	pthread_cond_destroy(&prefetch->work_queued);
	pthread_mutex_destroy(&prefetch->lock);
	free(prefetch);
}

/** A wake-up costs the consumer a system call, so it waits until there is enough to do. */
static void wake_workers_if_due(struct tml_prefetch *self, const struct lane *lane)
{
	bool is_running_dry = lane->filled - lane->released < self->depth - 1;
	if (++self->free_batches < TML_MIN(self->source->count, WORTH_A_WAKE_UP) && !is_running_dry)
		return;
	self->free_batches = 0;
	pthread_cond_broadcast(&self->work_queued);
}

struct tml_batch *tml_prefetch_take(struct tml_prefetch *prefetch, size_t lane_index)
{
	struct lane *lane = &prefetch->lanes[lane_index];
	pthread_mutex_lock(&prefetch->lock);
	lane->released = lane->taken;
	enqueue_if_fillable(prefetch, lane);
	wake_workers_if_due(prefetch, lane);
	while (lane->filled == lane->taken) {
		if (TAILQ_EMPTY(&prefetch->queue)) {
			pthread_cond_wait(&prefetch->batch_filled, &prefetch->lock);
			continue;
		}
		fill(prefetch, lane->is_queued ? lane : TAILQ_FIRST(&prefetch->queue),
		     &prefetch->scratch);
		// A worker that found the only lane taken has gone back to sleep, and the consumer
		// would go on to fill every batch itself.
		if (prefetch->source->count == 1)
			pthread_cond_signal(&prefetch->work_queued);
	}
	struct tml_batch *batch = &lane->batches[lane->taken++ % prefetch->depth];
	pthread_mutex_unlock(&prefetch->lock);
	return batch;
}
