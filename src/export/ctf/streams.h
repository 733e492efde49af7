/** The files of a cut: which stream each event, hole and loss goes to. */
#pragma once

#include "export/ctf/plan.h"

struct tml_cut_place {
	int64_t time_ns;
	uint32_t channel, tier;
	int32_t cpu;
};

/** Set the first group, and zero the rest. */
struct tml_cut_streams {
	const struct tml_cut_plan *plan;
	/** It starts at the state dump's time, and ends with the trace at the latest. */
	struct tml_range span;
	bool has_past;	   /**< The trace has events before the range. */
	int32_t added_cpu; /**< For the events that the cut adds. */

	struct tml_ctf_writer **writers; /**< By part. */
	struct tml_map *streams;	 /**< By part. */
	struct tml_cut_place last;	 /**< Of the last event that was copied. */
	uint64_t delayed_count; /**< Events whose times were too far out of order to be kept. */
	struct tml_arena arena;
};

/** Writes the metadata. @p folder is empty. Release @p self, whatever the result. */
struct tml_error *tml_cut_streams_open(struct tml_cut_streams *self, const char *folder);

/** Copies an event of a class that is kept. @p values are those of all its scopes. */
struct tml_error *tml_cut_put_event(struct tml_cut_streams *self, const struct tml_event *event,
				    const union tml_value *values);

/** Adds an event of one of the classes of a part's `added_channel`. */
struct tml_error *tml_cut_put_added(struct tml_cut_streams *self, size_t part, size_t class_id,
				    int64_t time_ns, const union tml_value *payload);

/** Opens or closes a hole. Of those before the span, only one that reaches into it is kept. */
struct tml_error *tml_cut_put_mark(struct tml_cut_streams *self, const struct tml_event *mark);

struct tml_error *tml_cut_put_loss(struct tml_cut_streams *self, const struct tml_loss *loss);

/** Closes the holes that are open, and the files. */
struct tml_error *tml_cut_streams_finish(struct tml_cut_streams *self);

void tml_cut_streams_deinit(struct tml_cut_streams *self);
