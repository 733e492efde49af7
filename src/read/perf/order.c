#include "read/perf/order.h"

enum {
	MAX_SPARES = 8,
	// Runs are short, so that their buffers are all of a size, and are soon used again.
	MAX_RUN_SIZE = 1 << 18,
};

/** What precedes the body of a record in a run. */
struct entry {
	uint64_t time, offset;
	uint16_t event, type, misc, size;
};

void tml_perf_order_init(struct tml_perf_order *order, const struct tml_perf_header *header,
			 const struct tml_monitor *monitor)
{
	*order = (struct tml_perf_order){ .header = header };
	tml_perf_stream_init(&order->stream, header, monitor);
}

static bool precedes(const struct tml_perf_run *a, const struct tml_perf_run *b)
{
	return a->time != b->time ? a->time < b->time : a->serial < b->serial;
}

static void swap(struct tml_perf_run *a, struct tml_perf_run *b)
{
	struct tml_perf_run held = *a;
	*a = *b;
	*b = held;
}

static void sift_down(struct tml_perf_run *heap, size_t count)
{
	for (size_t at = 0, child; (child = 2 * at + 1) < count; at = child) {
		child += child + 1 < count && precedes(&heap[child + 1], &heap[child]);
		if (!precedes(&heap[child], &heap[at]))
			break;
		swap(&heap[child], &heap[at]);
	}
}

/** Moves the growing run to the heap. */
static struct tml_error *end_run(struct tml_perf_order *order)
{
	struct tml_perf_run *run = &order->growing;
	if (!run->entries.size)
		return NULL;
	if (!tml_vec_push(&order->heap, *run))
		return tml_error_nomem();
	order->waiting_size += run->entries.capacity + sizeof(*run);
	struct tml_perf_run *heap = order->heap.data;
	for (size_t at = order->heap.count - 1; at && precedes(&heap[at], &heap[(at - 1) / 2]);
	     at = (at - 1) / 2)
		swap(&heap[at], &heap[(at - 1) / 2]);
	*run = (struct tml_perf_run){ .serial = run->serial + 1 };
	if (order->spares.count)
		run->entries = order->spares.data[--order->spares.count];
	return NULL;
}

static struct tml_error *keep(struct tml_perf_order *order, const struct tml_perf_record *record,
			      struct tml_perf_stamp stamp)
{
	struct tml_perf_run *run = &order->growing;
	struct entry entry = { stamp.time,
			       record->offset,
			       (uint16_t)stamp.event,
			       (uint16_t)record->type,
			       record->misc,
			       (uint16_t)record->body.size };
	if (stamp.time < order->last_time ||
	    run->entries.size + sizeof(entry) + entry.size >= MAX_RUN_SIZE)
		TML_TRY(end_run(order));
	if (!run->entries.size)
		run->time = stamp.time;
	char *out = tml_buf_reserve(&run->entries, sizeof(entry) + entry.size);
	if (!out)
		return tml_error_nomem();
	memcpy(out, &entry, sizeof(entry));
	tml_buf_commit(&run->entries, mempcpy(out + sizeof(entry), record->body.data, entry.size));
	order->last_time = stamp.time;
	order->newest_time = TML_MAX(order->newest_time, stamp.time);
	return NULL;
}

static void recycle(struct tml_perf_order *order, struct tml_buf buf)
{
	buf.size = 0;
	if (order->spares.count == MAX_SPARES || !tml_vec_push(&order->spares, buf))
		tml_buf_deinit(&buf);
}

static void take_oldest(struct tml_perf_order *order, struct tml_perf_record *ret,
			struct tml_perf_stamp *ret_stamp)
{
	struct tml_perf_run *run = order->heap.data;
	struct entry entry;
	memcpy(&entry, run->entries.data + run->taken, sizeof(entry));
	struct tml_text body = { run->entries.data + run->taken + sizeof(entry), entry.size };
	*ret = (struct tml_perf_record){ entry.type, entry.misc, body, entry.offset };
	*ret_stamp = (struct tml_perf_stamp){ entry.event, entry.time };
	run->taken += sizeof(entry) + entry.size;
	if (run->taken < run->entries.size) {
		memcpy(&entry, run->entries.data + run->taken, sizeof(entry));
		run->time = entry.time;
	} else {
		order->waiting_size -= run->entries.capacity + sizeof(*run);
		recycle(order, order->spent);
		order->spent = run->entries;
		*run = order->heap.data[--order->heap.count];
	}
	sift_down(order->heap.data, order->heap.count);
}

static bool may_take_oldest(const struct tml_perf_order *order)
{
	return order->heap.count && (order->heap.data[0].time <= order->free_time ||
				     order->waiting_size > (size_t)TML_PERF_MAX_WAITING_MIB << 20);
}

/** If mappings have no times, only the order of the file places samples among them. */
static bool can_order(const struct tml_perf_order *order, struct tml_perf_stamp stamp)
{
	return stamp.time && stamp.time != UINT64_MAX &&
	       order->header->events.data[0].flags & TML_PERF_SAMPLE_ID_ALL;
}

struct tml_error *tml_perf_order_next(struct tml_perf_order *order, struct tml_perf_record *ret,
				      struct tml_perf_stamp *ret_stamp)
{
	while (!may_take_oldest(order)) {
		*ret_stamp = (struct tml_perf_stamp){ 0 };
		TML_TRY(tml_perf_stream_next(&order->stream, ret));
		if (!ret->type) {
			TML_TRY(end_run(order));
			order->free_time = UINT64_MAX;
			if (!order->heap.count)
				return NULL;
		} else if (ret->type == TML_PERF_RECORD_FINISHED_ROUND) {
			TML_TRY(end_run(order));
			order->free_time = order->newest_time_of_last_round;
			order->newest_time_of_last_round = order->newest_time;
		} else if (ret->type >= TML_PERF_FIRST_TOOL_RECORD) {
			return NULL;
		} else {
			TML_TRY(tml_perf_stamp_parse(order->header, ret, ret_stamp));
			if (order->is_skipped && ret->type == PERF_RECORD_SAMPLE &&
			    order->is_skipped[ret_stamp->event]) {
				order->newest_time = TML_MAX(order->newest_time, ret_stamp->time);
				continue;
			}
			if (!can_order(order, *ret_stamp))
				return NULL;
			TML_TRY(keep(order, ret, *ret_stamp));
		}
	}
	take_oldest(order, ret, ret_stamp);
	return NULL;
}

void tml_perf_order_deinit(struct tml_perf_order *order)
{
	tml_perf_stream_deinit(&order->stream);
	tml_buf_deinit(&order->growing.entries);
	tml_buf_deinit(&order->spent);
	tml_vec_each(run, &order->heap)
		tml_buf_deinit(&run->entries);
	tml_vec_deinit(&order->heap);
	tml_vec_each(spare, &order->spares)
		tml_buf_deinit(spare);
	tml_vec_deinit(&order->spares);
}
