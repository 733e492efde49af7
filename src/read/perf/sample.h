/** The fields of a sample, which its event's `sample_type` chooses. */
#pragma once

#include "read/perf/header.h"

/** Whose a record of the kernel's is, and when it was written. */
struct tml_perf_stamp {
	uint32_t event; /**< An index in the header's. */
	uint64_t time;	/**< 0 if it has none. */
};

/** The general case of the next function. */
struct tml_error *tml_perf_stamp_parse_any(const struct tml_perf_header *header,
					   const struct tml_perf_record *record,
					   struct tml_perf_stamp *ret);

/** Reads no more of @p record than that takes. */
static inline struct tml_error *tml_perf_stamp_parse(const struct tml_perf_header *header,
						     const struct tml_perf_record *record,
						     struct tml_perf_stamp *ret)
{
	// Most are samples that start with these four words.
	const uint64_t usual =
		PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
	struct tml_text body = record->body;
	if (record->type != PERF_RECORD_SAMPLE || body.size < 4 * sizeof(uint64_t))
		return tml_perf_stamp_parse_any(header, record, ret);
	const struct tml_perf_event *events = header->events.data;
	uint64_t event = tml_map_get(&header->event_ids, tml_le64(body.data));
	if (!event || (events[0].sample_type & events[event - 1].sample_type & usual) != usual)
		return tml_perf_stamp_parse_any(header, record, ret);
	*ret = (struct tml_perf_stamp){ (uint32_t)event - 1,
					tml_le64(body.data + 3 * sizeof(uint64_t)) };
	return NULL;
}

/** A field that the event lacks is zero. The texts lie in the record. */
struct tml_perf_sample {
	uint64_t ip;
	unsigned mode; /**< Of that: a PERF_RECORD_MISC_CPUMODE. */
	uint32_t pid, tid;
	uint32_t cpu;
	uint64_t period;
	struct tml_text counters; /**< See tml_perf_sample_counter(). */
	size_t counter_count;
	struct tml_text chain;		  /**< 64-bit addresses and context markers. */
	struct tml_text raw;		  /**< A tracepoint's fields. */
	struct tml_text branches;	  /**< Each is from, to and flags. */
	uint64_t abi;			  /**< Of the next: a PERF_SAMPLE_REGS_ABI_*. */
	struct tml_text registers, stack; /**< The user's. */
};

enum {
	TML_PERF_BRANCH_SIZE = 24
};

/** False if @p record ends before its fields do. */
bool tml_perf_sample_parse(const struct tml_perf_event *event, const struct tml_perf_record *record,
			   struct tml_perf_sample *ret);

/** The offsets in a sample of the usual form for a tracepoint, which ends with its `raw`. */
struct tml_perf_layout {
	uint32_t thread, cpu;
	uint32_t raw; /**< Of its size. 0 if the event's samples have another form. */
};

struct tml_perf_layout tml_perf_layout_of(const struct tml_perf_event *event);

/** Sets just the thread and the CPU, from the end of a record that is no sample. False as above. */
bool tml_perf_origin_parse(const struct tml_perf_event *event, const struct tml_perf_record *record,
			   struct tml_perf_sample *ret);

/**
 * Since Linux 6.16, a sample of off-CPU time has its true thread, period and chain in `raw`. This
 * puts them in their places. False if they are not all there.
 */
bool tml_perf_sample_unwrap(struct tml_perf_sample *sample);

/** What a counter of the sample's group has reached. */
struct tml_perf_counter {
	uint64_t value;
	uint64_t id; /**< If the event's `read_format` has PERF_FORMAT_ID. */
};

struct tml_perf_counter tml_perf_sample_counter(const struct tml_perf_event *event,
						const struct tml_perf_sample *sample, size_t index);
