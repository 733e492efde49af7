/** How a reader hands events to a scan: in batches, from lanes that are each in time order. */
#pragma once

#include "base/arena.h"
#include "base/buf.h"
#include "base/vec.h"
#include "model/event.h"
#include "model/loss.h"

/** Asks for an integer, or text in two slots, at `values[slot]`. Not for TML_SCOPE_PACKET. */
struct tml_pick {
	struct tml_field field;
	uint32_t slot;
};

/** What a scan wants of one class. A zeroed one skips its events. Nothing else is decoded. */
struct tml_selection {
	bool wanted;
	/** Every scope, in order, from `values[slot_count]` on. */
	bool all_fields;
	uint32_t slot_count; /**< Slots that no pick fills hold junk. */
	uint32_t pick_count;
	const struct tml_pick *picks; /**< Each field at most once. */
};

/** What a scan asks of a reader. */
struct tml_lanes_spec {
	const struct tml_selection *selections; /**< One for each class. Not kept. */
	struct tml_range range;
	/**
	 * Set TML_PACKET_END_MARK at the end of each packet. Where old LTTng let packets overlap,
	 * this holds events back as babeltrace2 does, and so out of time order.
	 */
	bool marks_packet_ends;
	const struct tml_recording *recording; /**< The only one to read. NULL: all. */
};

/** A zeroed batch is empty. The scan reuses it, so its memory is allocated once. */
struct tml_batch {
	TML_VEC(struct tml_event) events;
	TML_VEC(struct tml_loss) losses;
	TML_VEC(const char *) warnings;
	/** What went wrong after the last of `events`. It ends the lane. */
	struct tml_error *error;
	bool is_last;
	uint64_t input_bytes; /**< How far it advanced the lane, for progress. */

	// Whatever the above point into.
	TML_VEC(union tml_value) values;
	struct tml_buf text;
	struct tml_arena arena;
};

/** Empties @p batch, and keeps its memory. */
void tml_batch_clear(struct tml_batch *batch);
void tml_batch_deinit(struct tml_batch *batch);

/** Makes room for @p total values. If they move, the events follow. False if memory is short. */
bool tml_batch_reserve_values(struct tml_batch *batch, size_t total);

/** Returns a copy of a spec's @p count selections, with their picks; or NULL. */
struct tml_selection *tml_selections_copy(const struct tml_selection *selections, size_t count,
					  struct tml_arena *arena);

enum {
	TML_MAX_BATCHES_PER_LANE = 4
};

/** How many batches of one lane may exist at once. Readers size them with this in mind. */
static inline size_t tml_batches_per_lane(size_t lane_count)
{
	// With many lanes, there is enough to do ahead without looking far down any of them.
	return lane_count > 16 ? 2 : TML_MAX_BATCHES_PER_LANE;
}

/** A reader embeds it as its first member. Events of equal time merge in the order of lanes. */
struct tml_lanes {
	size_t count;
	uint64_t input_bytes; /**< What the batches' `input_bytes` will add up to, or more. */
	/**
	 * Fills the empty @p batch with the lane's next events, if any. Threads call it at once for
	 * different lanes. Where batches end depends on the input alone.
	 * @param scratch The calling thread's own, for raw input. A batch does not point into it,
	 *so it stays in that core's cache and only what was asked for travels to the consumer's.
	 */
	void (*fill)(struct tml_lanes *lanes, size_t lane, struct tml_buf *scratch,
		     struct tml_batch *batch);
	void (*destroy)(struct tml_lanes *lanes);

	// The rest is for a live source, whose lanes are filled by the consumer alone.
	/** Set by `fill` to end the scan at once, as the source has to be renewed to go on. */
	bool is_outdated;
	/** Then tells each lane how many events, at the end of its last batch, were not yielded. */
	void (*put_back)(struct tml_lanes *lanes, size_t lane, size_t count);
};
