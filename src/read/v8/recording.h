/** One profile of one thread, gathered from one part or, in a trace, from many. */
#pragma once

#include "read/v8/nodes.h"

/** The lists that have an item for each sample. */
enum tml_v8_list {
	TML_V8_SAMPLES,
	TML_V8_TIMES,
	TML_V8_LINES,
	TML_V8_LIST_COUNT,
};

struct tml_v8_part {
	uint64_t offset; /**< Of one of its lists. */
	uint64_t counts[TML_V8_LIST_COUNT];
};

/** A zeroed one is empty. */
struct tml_v8_recording {
	struct tml_v8_tree tree;
	/** The items of all parts: each in zigzag form, then its distance from the last. */
	struct tml_spool lists[TML_V8_LIST_COUNT];
	uint64_t last_offsets[TML_V8_LIST_COUNT];
	TML_VEC(struct tml_v8_part) parts;
	struct tml_v8_part part;	   /**< The one that is being read. */
	struct tml_number start, end;	   /**< In microseconds; in the nested form, in seconds. */
	uint64_t start_offset, end_offset; /**< 0 if they are absent. */
	bool has_tree, is_nested;
	bool has_timestamps; /**< Its times are not deltas. */
};

/** Whether it was made without times, so that only its nodes' hit counts say what ran. */
static inline bool tml_v8_goes_by_hits(const struct tml_v8_recording *recording)
{
	return recording->tree.has_hits && !recording->tree.is_cut &&
	       !recording->last_offsets[TML_V8_TIMES] &&
	       (recording->is_nested || !recording->last_offsets[TML_V8_SAMPLES]);
}

/** Reads the member on which @p json stands, if it is one of a profile's. */
void tml_v8_read_member(struct tml_v8_recording *recording, struct tml_json_stream *json,
			struct tml_stacks *stacks);

/** Ends a part. Parts must come in the order of their times. */
struct tml_error *tml_v8_end_part(struct tml_v8_recording *recording,
				  const struct tml_json_job *job);

/** Adds all that was read to the job's profile, as samples of @p thread. */
struct tml_error *tml_v8_deliver(struct tml_v8_recording *recording, const struct tml_json_job *job,
				 uint32_t thread);

/** Leaves it empty. */
void tml_v8_recording_deinit(struct tml_v8_recording *recording);
