/** What a cut declares. Each recording of the source becomes a *part*: a CTF trace of its own. */
#pragma once

#include "kernel/dump/dumper.h"
#include "write/ctf/writer.h"

enum {
	TML_CUT_OMITTED = -1
};

/** After the source's, a part has a channel for what the cut adds, and then those for losses. */
struct tml_cut_part {
	const struct tml_recording *recording;
	struct tml_ctf_spec spec;
	uint8_t uuid[TML_CTF_UUID_SIZE];
	TML_VEC(struct tml_ctf_setting) settings;
	TML_VEC(struct tml_event_class) classes;
	TML_VEC(struct tml_ctf_channel_spec) channels;
	int32_t added_channel; /**< Or TML_CUT_OMITTED. */
	size_t first_loss_channel;
	int32_t loss_channels[2][2];	       /**< By whether it has a CPU, and whether times. */
	size_t records[TML_RECORD_KIND_COUNT]; /**< Their classes, if it has the kernel's state. */
};

/** Where a class of the source goes: indexes into its part's classes, or TML_CUT_OMITTED. */
struct tml_cut_class {
	int32_t copy;
	int32_t carried; /**< For its events from before the cut, which later ones rest on. */
};

struct tml_cut_channel {
	size_t part;
	int32_t copy; /**< TML_CUT_OMITTED if none of its classes is kept. */
	const struct tml_event_class *first_class;
	bool merges_contexts; /**< Its classes differ in their common context, which CTF forbids. */
};

/** Set the first group, and zero the rest. */
struct tml_cut_plan {
	const struct tml_source *source;
	const struct tml_request *request;
	const struct tml_dumper *dumper; /**< NULL if there is no kernel state. */
	const struct tml_survey *survey;
	struct tml_bounds bounds;

	struct tml_cut_part *parts;	  /**< By recording. */
	struct tml_cut_class *classes;	  /**< By the source's. */
	struct tml_cut_channel *channels; /**< Likewise. */
	bool *exempt;	     /**< By the source's class: no filter of threads or fields applies. */
	const char *filters; /**< The flags by which it lacks some system calls, or NULL. */
	struct tml_arena arena;
	bool failed;
};

/** Release @p plan, whatever the result. */
struct tml_error *tml_cut_plan_make(struct tml_cut_plan *plan);

void tml_cut_plan_deinit(struct tml_cut_plan *plan);

static inline size_t tml_cut_part_of(const struct tml_cut_plan *plan,
				     const struct tml_recording *recording)
{
	return (size_t)(recording - plan->source->recordings);
}

/** The slot of `loss_channels` for @p loss. */
static inline int32_t *tml_cut_loss_channel(const struct tml_cut_plan *plan,
					    const struct tml_loss *loss)
{
	bool has_times = loss->start_ns != TML_NO_TIME || loss->end_ns != TML_NO_TIME;
	struct tml_cut_part *part = &plan->parts[plan->channels[loss->channel].part];
	return &part->loss_channels[loss->cpu != TML_NO_CPU][has_times];
}
