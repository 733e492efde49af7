/**
 * Walks a span of one stream, a window of bytes at a time, and either delivers its events or only
 * counts them. walker.c goes from packet to packet; record.c reads any record, and deals with all
 * that is unusual; fast.c reads the usual records under LTTng's headers; holes.c accounts for
 * what is missing.
 */
#pragma once

#include "read/ctf/counter.h"
#include "read/ctf/oddity.h"
#include "read/ctf/program.h"
#include "read/ctf/stream.h"

struct tml_ctf_walk {
	const struct tml_ctf_program *program;
	struct tml_range range;
	size_t window_size;
	bool salvage, marks_packet_ends;
	struct tml_ctf_counter *counter; /**< If set, events are counted and not delivered. */
};

/** What a walker has learnt of its events' times. */
struct tml_ctf_times {
	struct tml_bounds bounds;  /**< Of the events in range. */
	int64_t first_ns, last_ns; /**< Of the first and the latest record, in range or not. */
	const struct tml_file *first_file;
	uint64_t first_offset;
	struct tml_ctf_oddity oddities[TML_CTF_ODDITY_COUNT];
};

/** The running totals of a packet, from which the next one's losses are counted. */
struct tml_ctf_baseline {
	const struct tml_ctf_channel *channel; /**< NULL: there is none. */
	uint64_t discarded, sequence;
	int64_t end_ns;
	bool is_in_pages;
};

struct tml_ctf_walker {
	struct tml_ctf_walk walk;
	struct tml_ctf_times times;

	// Where it is.
	struct tml_ctf_span rest; /**< The extents that it has not entered. */
	const struct tml_file *file;
	uint64_t offset, end; /**< In `file`: the packet at hand or to come, and where to stop. */
	bool has_started, is_in_packet, is_first_packet;
	struct tml_ctf_packet packet;
	int64_t begin_ns; /**< Of the packet. */
	struct tml_ctf_head_reader heads;
	struct tml_ctf_decoder decoder;

	// The batch at hand.
	struct tml_batch *batch;
	struct tml_ctf_window window;
	size_t large_window_size; /**< If not 0, the record to come needs this. */
	bool is_batch_done;

	// The packet's fields, which go with each event that is wanted whole.
	struct tml_buf head_bytes;
	TML_VEC(union tml_value) packet_values;

	// Losses and damage.
	struct tml_ctf_baseline baseline;
	bool is_in_hole;
	/** In bits into the packet: events may be missing after each record that ends beyond this.
	 */
	uint64_t doubt_bits;
	bool is_trial; /**< It vets one packet for another walker. */
	bool was_cut;  /**< The last error is that the file ends, and not that it is corrupt. */
	int32_t last_class_id;
	bool has_warned[TML_CTF_ODDITY_COUNT];

	// While it is steady, records of fewer cycles than `steady_cycles` need no special care.
	bool is_steady, is_in_range;
	uint64_t steady_cycles;
	const struct tml_ctf_channel *range_channel; /**< For which the next two were worked out. */
	uint64_t begin_cycles, end_cycles;
};

/** Release @p walker whatever the result. */
struct tml_error *tml_ctf_walker_init(struct tml_ctf_walker *walker, struct tml_ctf_span span,
				      const struct tml_ctf_walk *walk);
void tml_ctf_walker_deinit(struct tml_ctf_walker *walker);

/** Walks the next window into the empty @p batch, as tml_lanes asks. */
void tml_ctf_walker_fill(struct tml_ctf_walker *walker, struct tml_buf *scratch,
			 struct tml_batch *batch);

/** Loads the next window for the empty @p batch. It is walked by the next two. */
void tml_ctf_walker_begin(struct tml_ctf_walker *walker, struct tml_buf *scratch,
			  struct tml_batch *batch);

/** Walks the rest of the window. */
void tml_ctf_walker_finish(struct tml_ctf_walker *walker);

/** Walks two that count, each with its own counter, until either is done with its window. */
void tml_ctf_walkers_count(struct tml_ctf_walker *a, struct tml_ctf_walker *b);

static inline bool tml_ctf_walker_is_busy(const struct tml_ctf_walker *walker)
{
	return !walker->batch->error && !walker->is_batch_done;
}

/** Adds to @p batch a warning for each kind of oddity that it has met and not yet told. */
void tml_ctf_walker_warn(struct tml_ctf_walker *walker, struct tml_batch *batch);

/** What a walker carries from one packet to the next. It outlives the schema. */
struct tml_ctf_bookmark {
	struct tml_ctf_baseline baseline; /**< With no `channel`. */
	bool has_baseline, is_first_packet, is_in_hole;
	uint64_t stream_class_id, cycles;
	int64_t last_ns;
};

#define TML_CTF_FIRST_BOOKMARK \
	((struct tml_ctf_bookmark){ .is_first_packet = true, .last_ns = TML_NO_TIME })

/** Makes a walker whose span is empty walk @p file, from the packet at @p offset to its end. */
void tml_ctf_walker_resume(struct tml_ctf_walker *walker, const struct tml_ctf_bookmark *bookmark,
			   const struct tml_file *file, uint64_t offset);

/** If it has walked all that it was resumed for, fills @p ret and returns true. */
bool tml_ctf_walker_pause(const struct tml_ctf_walker *walker, struct tml_ctf_bookmark *ret);

// For the walker's own files.

/** Reads one record, or ends the batch if it has no room for it. */
struct tml_error *tml_ctf_read_record(struct tml_ctf_walker *walker);

/** Reads records while they are of the usual kind. The walker is steady. */
void tml_ctf_read_fast(struct tml_ctf_walker *walker);

/** The same for two walkers that count. One may stop early, when the other has to. */
void tml_ctf_count_fast(struct tml_ctf_walker *a, struct tml_ctf_walker *b);

/** Starts an event's values at `decoder.slots`. False unless @p extra more would fit too. */
static TML_INLINE bool tml_ctf_begin_values(struct tml_ctf_walker *walker,
					    const struct tml_ctf_action *action, size_t extra)
{
	struct tml_ctf_decoder *d = &walker->decoder;
	size_t shared = action->all_fields ? walker->packet_values.count : 0;
	union tml_value *out = d->slots = d->out;
	if (tml_unlikely((size_t)(d->end - out) < action->slot_count + shared + extra))
		return false;
	out += action->slot_count;
	if (shared == 1) // LTTng's `cpu_id`; not worth a call
		*out = walker->packet_values.data[0];
	else if (shared)
		memcpy(out, walker->packet_values.data, shared * sizeof(*out));
	d->out = out + shared;
	return true;
}

/** Decodes what follows an event header. */
static inline enum tml_ctf_status tml_ctf_read_body(struct tml_ctf_walker *walker,
						    const struct tml_ctf_action *action)
{
	walker->decoder.empty_elements = 0;
	return tml_ctf_begin_values(walker, action, 0)
		       ? tml_ctf_decode(&walker->decoder, action->plan)
		       : TML_CTF_FULL;
}

/** Whether events may be missing at @p pos in the window. */
static inline bool tml_ctf_is_in_doubt(const struct tml_ctf_walker *walker, uint64_t pos)
{
	return pos + walker->decoder.bias > walker->doubt_bits;
}

static inline void tml_ctf_note_oddity(struct tml_ctf_walker *walker, enum tml_ctf_oddity_kind kind,
				       uint64_t offset, uint64_t step_ns)
{
	if (!walker->times.oddities[kind].file)
		walker->times.oddities[kind] =
			(struct tml_ctf_oddity){ walker->file, offset, step_ns };
}

/** Notes the time of the latest record. */
static inline void tml_ctf_note_time(struct tml_ctf_walker *walker, int64_t time_ns)
{
	walker->times.last_ns = time_ns;
	if (walker->is_in_range)
		tml_bounds_widen(&walker->times.bounds, time_ns);
}
