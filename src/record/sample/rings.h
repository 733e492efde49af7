/** A buffer for each CPU, which the kernel fills with records, and their merge by time. */
#pragma once

#include <poll.h>

#include "record/sample/plan.h"
#include "record/sample/record.h"

struct tml_ring {
	int fd; /**< Send the records of other events on its CPU here. */
	struct perf_event_mmap_page *control;
	const uint64_t *words;
	uint64_t tail, head;	  /**< In words, from the start of time. */
	uint64_t next_ns;	  /**< Of the record at the tail. UINT64_MAX: there is none. */
	uint64_t earlier_tail;	  /**< As the latest drain began. */
	bool may_have_overflowed; /**< After its last record. */
};

/** Start from a zeroed one. */
struct tml_rings {
	struct tml_ring *list; /**< One for each of the plan's CPUs. */
	struct pollfd *polled; /**< Likewise. Each wakes when its ring is a quarter full. */
	size_t count;
	size_t word_count; /**< Of each: a power of two. */
	uint64_t *unwrapped;
};

/** They are as large as the limit on locked memory allows. Release them whatever the result. */
struct tml_error *tml_rings_open(struct tml_rings *rings, const struct tml_sample_plan *plan);

/** @p words are one record, and live until it returns. */
typedef struct tml_error *tml_record_handler(void *context, size_t ring, struct tml_words words);

/**
 * Hands over the records from before @p end_ns, in time order. If that time has already come, no
 * record is handed over before one that caused it.
 */
struct tml_error *tml_rings_drain(struct tml_rings *rings, uint64_t end_ns,
				  tml_record_handler *handle, void *context);

void tml_rings_close(struct tml_rings *rings);
