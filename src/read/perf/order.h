/**
 * The records of a perf.data in time order.
 *
 * perf empties one CPU's buffer after another, and marks the end of each such round. So the file is
 * a series of sorted runs, and nothing after a round is older than the end of the round before it.
 * Runs are kept until that frees their records, and merged through a heap.
 */
#pragma once

#include "read/perf/sample.h"
#include "read/perf/stream.h"

/** With more than this waiting for the end of a round, the oldest records go anyway. */
enum {
	TML_PERF_MAX_WAITING_MIB = 256
};

struct tml_perf_run {
	struct tml_buf entries;
	size_t taken;
	uint64_t time;	 /**< Of the next entry. */
	uint64_t serial; /**< Records of the same time keep the order of the file. */
};

struct tml_perf_order {
	const struct tml_perf_header *header;
	const bool *
		is_skipped; /**< By event: its samples are dropped as they are read. May be NULL. */
	struct tml_perf_stream stream;
	struct tml_perf_run growing;
	uint64_t last_time; /**< In that. */
	TML_VEC(struct tml_perf_run) heap;
	TML_VEC(struct tml_buf) spares;
	struct tml_buf spent; /**< Holds the record that was yielded last, if that ended its run. */
	size_t waiting_size;
	uint64_t newest_time, newest_time_of_last_round;
	uint64_t free_time; /**< Records up to this may go. */
};

/** @p header has been read. The caller tells it of the records that add to it. */
void tml_perf_order_init(struct tml_perf_order *order, const struct tml_perf_header *header,
			 const struct tml_monitor *monitor);

/**
 * Yields a record, which lives until the next call. One with no time comes as soon as it is read.
 * After TML_ERROR_DAMAGED, further calls yield whatever can still be read.
 */
struct tml_error *tml_perf_order_next(struct tml_perf_order *order, struct tml_perf_record *ret,
				      struct tml_perf_stamp *ret_stamp);

void tml_perf_order_deinit(struct tml_perf_order *order);
