/** One CTF trace: its metadata, prepared for reading, and its data files. */
#pragma once

#include "base/input.h"
#include "read/ctf/clock.h"
#include "read/ctf/lttng_header.h"
#include "read/ctf/plan.h"

/** A data stream class, prepared for reading. */
struct tml_ctf_channel {
	const struct tml_ctf_stream_class *class;
	uint32_t id;		/**< Within the source. */
	int32_t first_class_id; /**< Within the source. The others follow in order. */
	struct tml_ctf_timebase timebase;
	struct tml_lttng_header lttng_header;
	/** What users see of the packet context: the members with no role. May have none. */
	struct tml_type packet_fields;
	bool has_cpu;

	// Indexes into the trace's plans.
	uint32_t context_plan;	     /**< Puts the CPU in slot 0. */
	uint32_t packet_fields_plan; /**< From the start of the packet. */
	uint32_t event_header_plan;
};

/** The folders of a rotated or snapshot session make one trace. */
struct tml_ctf_trace {
	struct tml_ctf_schema *schema;
	const struct tml_file *metadata;
	TML_VEC(const struct tml_file *) files; /**< The data streams. None is empty. */

	struct tml_ctf_channel *channels; /**< One for each stream class. */
	struct tml_ctf_plans plans;
	uint32_t packet_header_plan;
	bool is_cut; /**< See tml_recording_is_cut(). */
};

static inline const char *tml_ctf_class_name(const struct tml_ctf_event_class *class)
{
	return class->name ? class->name : "<unknown>";
}

/** Fills in what follows `files`, and numbers channels and classes on from the two counts. */
struct tml_error *tml_ctf_trace_prepare(struct tml_ctf_trace *trace, size_t *channel_count,
					size_t *class_count);

/** Returns the channel of the stream class @p id, or NULL. */
const struct tml_ctf_channel *tml_ctf_trace_channel(const struct tml_ctf_trace *trace, uint64_t id);

static inline const struct tml_ctf_step *tml_ctf_trace_plan(const struct tml_ctf_trace *trace,
							    uint32_t index)
{
	return &trace->plans.steps.data[index];
}

void tml_ctf_trace_deinit(struct tml_ctf_trace *trace);
