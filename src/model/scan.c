#include "model/scan.h"

#include "model/prefetch.h"

enum {
	RUN_CAPACITY = 1024
};

/** The time of a lane that has ended. */
#define NEVER (TML_MAX_TIME + 1)

/** The unread part of a lane's current batch. */
struct head {
	const struct tml_event *next, *end;
	struct tml_batch *batch;
};

/** A node of the tournament: the earliest next event among the lanes below it. */
struct contender {
	int64_t time_ns;
	size_t lane;
};

struct tml_scan {
	struct tml_monitor monitor;
	const char *task;
	struct tml_lanes *lanes;
	struct tml_prefetch *prefetch;
	struct tml_loss_totals losses;
	uint64_t input_bytes;

	struct head *heads;
	// Node 1 is the root, and node n has children 2n and 2n + 1. Lane i is node leaf_count + i.
	struct contender *tree;
	size_t leaf_count;
	size_t dry_begin, dry_end; // the lanes that need a batch before the merge can go on

	const struct tml_event *run[RUN_CAPACITY];
};

/** Plays a lane's new time up the tree, and returns the lane that wins. Left wins a tie. */
static TML_INLINE size_t replay(struct contender *tree, size_t leaf_count, size_t lane,
				int64_t time_ns)
{
	// CPUs interleave at random, so any branch on the comparison would be mispredicted.
	for (size_t node = leaf_count + lane; node > 1; node /= 2) {
		tree[node] = (struct contender){ time_ns, lane };
		struct contender rival = tree[node ^ 1];
		size_t rival_wins = -(size_t)(rival.time_ns < time_ns + (int64_t)(node & 1));
		lane ^= (lane ^ rival.lane) & rival_wins;
		time_ns = TML_MIN(time_ns, rival.time_ns);
	}
	tree[1] = (struct contender){ time_ns, lane };
	return lane;
}

struct tml_error *tml_scan_open(struct tml_source *source, const struct tml_lanes_spec *spec,
				const char *task, struct tml_scan **ret)
{
	TML_AUTO(tml_scan_drop) struct tml_scan *scan = calloc(1, sizeof(*scan));
	if (!scan)
		return tml_error_nomem();
	scan->task = task;
	scan->monitor = source->options.monitor;
	if (!task)
		scan->monitor = (struct tml_monitor){ .cancel = scan->monitor.cancel };
	TML_TRY(source->ops->open_lanes(source, spec, &scan->lanes));

	scan->dry_end = scan->lanes->count;
	for (scan->leaf_count = 1; scan->leaf_count < scan->lanes->count;)
		scan->leaf_count *= 2;
	scan->heads = calloc(scan->leaf_count, sizeof(*scan->heads));
	scan->tree = calloc(2 * scan->leaf_count, sizeof(*scan->tree));
	if (!scan->heads || !scan->tree)
		return tml_error_nomem();
	for (size_t node = 1; node < 2 * scan->leaf_count; node++)
		scan->tree[node].time_ns = NEVER;

	TML_TRY(tml_prefetch_create(scan->lanes, source->options.jobs, &scan->prefetch));
	*ret = TML_TAKE(scan);
	return NULL;
}

static struct tml_error *take_batch(struct tml_scan *scan, size_t lane)
{
	struct tml_batch *batch = tml_prefetch_take(scan->prefetch, lane);
	const struct tml_event *events = batch->events.data;
	scan->heads[lane] =
		(struct head){ events, events ? events + batch->events.count : NULL, batch };
	tml_vec_each(warning, &batch->warnings)
		tml_warn(&scan->monitor, "%s", *warning);
	tml_vec_each(loss, &batch->losses)
		tml_loss_report(&scan->losses, loss, &scan->monitor);
	scan->input_bytes += batch->input_bytes;
	uint64_t total = scan->lanes->input_bytes;
	return tml_progress(&scan->monitor, scan->task, TML_MIN(scan->input_bytes, total), total);
}

/** Gives a lane that has run dry its next event, or retires it. */
static struct tml_error *refill(struct tml_scan *scan, size_t lane)
{
	struct head *head = &scan->heads[lane];
	while (head->next == head->end) {
		if (head->batch && head->batch->error)
			return TML_TAKE(head->batch->error);
		if (scan->lanes->is_outdated || (head->batch && head->batch->is_last))
			break;
		TML_TRY(take_batch(scan, lane));
	}
	replay(scan->tree, scan->leaf_count, lane,
	       head->next == head->end ? NEVER : head->next->time_ns);
	return NULL;
}

/** Merges until the run is full or a lane runs dry. */
static size_t merge(struct tml_scan *scan)
{
	struct contender *tree = scan->tree;
	struct head *heads = scan->heads;
	size_t leaf_count = scan->leaf_count, lane = tree[1].lane, count = 0;
	while (count < RUN_CAPACITY) {
		struct head *head = &heads[lane];
		const struct tml_event *event = head->next++;
		scan->run[count++] = event;
		if (tml_unlikely(event + 1 == head->end)) {
			scan->dry_begin = lane;
			scan->dry_end = lane + 1;
			break;
		}
		// The processor can follow only a few lanes by itself.
		__builtin_prefetch((const void *)((uintptr_t)event + 4 * sizeof(*event)));
		__builtin_prefetch(event[1].values);
		lane = replay(tree, leaf_count, lane, event[1].time_ns);
	}
	return count;
}

static void put_back(struct tml_scan *scan)
{
	for (size_t lane = 0; lane < scan->lanes->count; lane++) {
		struct head *head = &scan->heads[lane];
		scan->lanes->put_back(scan->lanes, lane,
				      head->next ? (size_t)(head->end - head->next) : 0);
	}
	scan->tree[1].time_ns = NEVER;
}

struct tml_error *tml_scan_next(struct tml_scan *scan, struct tml_event_run *ret)
{
	for (; scan->dry_begin < scan->dry_end; scan->dry_begin++)
		TML_TRY(refill(scan, scan->dry_begin));
	if (scan->lanes->is_outdated)
		put_back(scan);
	*ret = (struct tml_event_run){ scan->run,
				       scan->tree[1].time_ns == NEVER ? 0 : merge(scan) };
	return NULL;
}

void tml_scan_close(struct tml_scan *scan)
{
	if (!scan)
		return;
	tml_loss_report_totals(&scan->losses, &scan->monitor);
	tml_prefetch_destroy(scan->prefetch);
	if (scan->lanes)
		scan->lanes->destroy(scan->lanes);
	free(scan->tree);
	free(scan->heads);
	free(scan);
}
