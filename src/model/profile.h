/**
 * The sample model. Readers add to a profile, and analyses go through its samples as often as they
 * like. Stacks are in memory; samples are spooled. Several runs may be read into one profile.
 */
#pragma once

#include "base/spool.h"
#include "model/event.h"
#include "model/ledger.h"
#include "model/measure.h"
#include "model/options.h"
#include "model/stacks.h"

enum {
	TML_MAX_MEASURES = 4096,
	TML_NO_ID = -1,
};

struct tml_sampled_thread {
	int64_t pid, tid; /**< Either may be TML_NO_ID. */
	uint64_t name;	  /**< In the `names` of the stacks. */
};

struct tml_amount {
	uint32_t measure;
	__int128 value;
};

/** Start from TML_BLANK_SAMPLE. */
struct tml_sample {
	int64_t time_ns; /**< Or TML_NO_TIME. */
	/** It stands for so much time before and after it, if that is known. Energy goes by it. */
	uint64_t before_ns, after_ns;
	uint32_t stack;	 /**< 0 if it has none. It is read back as the stack "[no stack]". */
	uint32_t thread; /**< From tml_profile_add_thread(), or 0. */
	int32_t cpu;	 /**< Or TML_NO_CPU. */
	uint64_t hits;	 /**< For how many samples it counts. */
	/** It is a sample of these measures only. */
	const struct tml_amount *amounts;
	size_t amount_count;
};

#define TML_BLANK_SAMPLE \
	((struct tml_sample){ .time_ns = TML_NO_TIME, .cpu = TML_NO_CPU, .hits = 1 })

/** How a table of samples was recorded, as a table of contents says. Unknown texts are NULL. */
struct tml_sampler {
	int64_t run;
	const char *schema;
	const char *trigger, *trigger_event;
	const char *counters; /**< Separated by spaces. */
	int64_t threshold;    /**< Or -1. */
	int64_t start_ns;     /**< Unix time. */
};

/** What one input recorded. Merged runs may differ in any of it. */
struct tml_run {
	const char *path;
	struct tml_bounds bounds; /**< Of its samples' times. */
	bool has_samples, has_cpus, has_pids, has_tids, has_comms;
	TML_VEC(bool) measured; /**< See tml_run_has_measure(). */
};

static inline bool tml_run_has_measure(const struct tml_run *run, size_t measure)
{
	return measure < run->measured.count && run->measured.data[measure];
}

/** From its first sample to just after its last. It is empty if they have no times. */
static inline struct tml_range tml_run_range(const struct tml_run *run)
{
	bool has_times = run->bounds.first_ns != TML_NO_TIME;
	return (struct tml_range){ run->bounds.first_ns, run->bounds.last_ns + has_times };
}

/** Start from TML_EMPTY_PROFILE. It remembers failure until tml_profile_check(). */
struct tml_profile {
	struct tml_stacks stacks;
	struct tml_intern threads;
	TML_VEC(struct tml_measure) measures;
	uint32_t default_measure;
	struct tml_bounds bounds;    /**< Of the samples' times. */
	struct tml_bounds logged;    /**< Of the readings since it was last reset. */
	int64_t clock_offset_ns;     /**< As in the tml_recording that its times are from, or 0. */
	uint32_t unattributed_stack; /**< For energy that no sample covers, or 0. */
	uint64_t lost_samples;	     /**< By the profiler. Their reader warns of them. */
	uint64_t unknown_frames;     /**< Distinct addresses with no symbol. Likewise. */
	uint64_t damaged_places;     /**< See tml_profile_damage(). */
	bool are_losses_told; /**< With those of the source's events, so the reader need not. */
	struct tml_run *runs; /**< Those that have ended. */
	size_t run_count;
	TML_VEC(struct tml_sampler) samplers;
	/**
	 * If it has routines, the input was attributed already. Each account's `self` is also a
	 * sample, with that function alone as its stack.
	 */
	struct tml_ledger ledger;
	struct tml_arena arena; /**< For texts that live as long as the profile. */

	struct tml_spool samples;
	int64_t last_time_ns;
	struct tml_run open_run;
};

#define TML_EMPTY_PROFILE \
	((struct tml_profile){ .bounds = TML_NO_BOUNDS, .open_run.bounds = TML_NO_BOUNDS })

/**
 * Finds the measure of that name from an earlier run, or adds it. Texts are copied.
 * @param path Of the input, for the error if that run used another unit.
 */
struct tml_error *tml_profile_add_measure(struct tml_profile *profile, const char *path,
					  struct tml_measure measure, uint32_t *ret);

/**
 * Adds a warning about @p path that is given only if samples are weighed by @p measure.
 * @param text Copied. NULL if memory ran short.
 */
void tml_profile_add_caveat(struct tml_profile *profile, uint32_t measure, const char *path,
			    const char *text);

uint32_t tml_profile_add_thread(struct tml_profile *profile, int64_t pid, int64_t tid,
				struct tml_text name);

/** Samples may come in any order. Their stacks and amounts are as in @p profile. */
void tml_profile_add_sample(struct tml_profile *profile, const struct tml_sample *sample);

/** Sets `unattributed_stack`, and returns it. */
uint32_t tml_profile_add_unattributed(struct tml_profile *profile);

/** To the measure at @p index, in any order. @p reading is not negative, and its range is not
 * empty. */
void tml_profile_add_reading(struct tml_profile *profile, uint32_t index,
			     struct tml_reading reading);

/**
 * Consumes @p err, which may be NULL. If it is TML_ERROR_DAMAGED and the user salvages, this warns
 * of it and returns NULL, and the reader skips the place. Otherwise it returns the error, which
 * names --salvage if that would help.
 */
struct tml_error *tml_profile_damage(struct tml_profile *profile, const struct tml_options *options,
				     struct tml_error *err);

/** Call it after each input, before anything is read back. @p path names the input. */
struct tml_error *tml_profile_check(struct tml_profile *profile, const char *path);

/** Makes a run of what was added since the last one, and checks the profile. */
struct tml_error *tml_profile_end_run(struct tml_profile *profile, const char *path);

void tml_profile_deinit(struct tml_profile *profile);

/** Returns an empty profile, or NULL if memory is short. */
struct tml_profile *tml_profile_create(void);

/** Accepts NULL. */
void tml_profile_destroy(struct tml_profile *profile);

static inline bool tml_profile_is_report(const struct tml_profile *profile)
{
	return profile->ledger.routines.texts.count;
}

/** Thread 0 has no ids and no name. */
struct tml_sampled_thread tml_profile_thread(const struct tml_profile *profile, uint32_t id);

/**
 * Finds a measure by its name or alias, in any letter case and with or without perf's modifiers
 * and terms. "time" is any measure in nanoseconds; NULL is the default.
 * @return TML_ERROR_MISSING, with the names that there are.
 */
struct tml_error *tml_profile_find_measure(const struct tml_profile *profile, const char *path,
					   const char *name, uint32_t *ret);

/** Start from `{ .blocks.spool = &profile->samples }`. */
struct tml_sample_reader {
	struct tml_spool_reader blocks;
	struct tml_text rest;
	struct tml_sample sample;
	TML_VEC(struct tml_amount) amounts;
};

/** Yields the next sample, which lives until the next call, or NULL at the end. */
struct tml_error *tml_sample_next(struct tml_sample_reader *reader, const struct tml_sample **ret);

void tml_sample_reader_deinit(struct tml_sample_reader *reader);

/** The amount of @p measure in @p sample, or NULL if it is no sample of that. */
static inline const __int128 *tml_sample_amount(const struct tml_sample *sample, uint32_t measure)
{
	for (size_t i = 0; i < sample->amount_count; i++) {
		if (sample->amounts[i].measure == measure)
			return &sample->amounts[i].value;
	}
	return NULL;
}
