/** An open input, and what a reader must provide to make one. */
#pragma once

#include "base/input.h"
#include "base/map.h"
#include "base/vec.h"
#include "model/batch.h"
#include "model/options.h"

/** How many events of one class occurred on one CPU. */
struct tml_tally {
	int32_t class_id, cpu;
	uint64_t count;
};

/** What a walk through every record found. A zeroed one is empty. */
struct tml_survey {
	TML_VEC(struct tml_tally) tallies; /**< By class, then CPU. No count is 0. */
	TML_VEC(struct tml_loss) losses;   /**< Those that touch the range. */
	struct tml_bounds bounds;
	struct tml_arena arena;
};

/** Stands for a class on a CPU, in a map of counts. */
static inline uint64_t tml_tally_key(int32_t class_id, int32_t cpu)
{
	return (uint64_t)class_id << 32 | (uint32_t)cpu;
}

/** @param counts By tml_tally_key(). */
struct tml_error *tml_survey_set_tallies(struct tml_survey *survey, const struct tml_map *counts);

/** Copies the cause too. */
struct tml_error *tml_survey_add_loss(struct tml_survey *survey, struct tml_loss loss);

void tml_survey_deinit(struct tml_survey *survey);

struct tml_profile;
struct tml_source;

struct tml_source_ops {
	/** Validates and counts all events in @p range, in any order. Warns in a fixed order. */
	struct tml_error *(*survey)(struct tml_source *source, struct tml_range range,
				    struct tml_survey *ret);
	/** Reads only the ends of the input. Damage is an error only if it leaves no event. */
	struct tml_error *(*bounds)(struct tml_source *source, struct tml_bounds *ret);
	struct tml_error *(*open_lanes)(struct tml_source *source,
					const struct tml_lanes_spec *spec, struct tml_lanes **ret);
	void (*destroy)(struct tml_source *source);
	/**
	 * Only a live source has this, and it has neither `survey` nor `bounds`. It is read in
	 * editions, each with its own classes and recordings, and each by one scan. Call this
	 * before every scan. It waits until there is something to read, which is where the last
	 * scan ended.
	 * @param range The same at each call, and in each scan.
	 * @param[out] ret_goes_on False once there is no more in @p range.
	 */
	struct tml_error *(*renew)(struct tml_source *source, struct tml_range range,
				   bool *ret_goes_on);
};

/** How a source of events yields samples too. No command that wants only events pays for them. */
struct tml_sample_ops {
	/** Whether `read` has what it needs, as far as that shows without reading any event. */
	struct tml_error *(*check)(const struct tml_source *source);
	/** Adds each run to the empty @p profile, and ends it. @p source has passed the check. */
	struct tml_error *(*read)(struct tml_source *source, struct tml_profile *profile);
	/** Whether every sample is just one of the events. NULL if that is never so. */
	bool (*repeats_events)(const struct tml_source *source);
};

/**
 * It has events, samples or both. One with no events has of its `ops` only `destroy`. A reader
 * embeds it as its first member. Use it from one thread at a time.
 */
struct tml_source {
	const struct tml_source_ops *ops;
	const char *format; /**< Such as "ctf". */
	const struct tml_event_class *classes;
	size_t class_count;
	const struct tml_recording *recordings;
	size_t recording_count;
	size_t channel_count;
	uint64_t edition;  /**< Changes whenever the above do, which is only if it is live. */
	uint64_t size;	   /**< Bytes of data. */
	uint64_t identity; /**< Changes whenever any file that it reads may have. */

	/** Its samples. If it has `sample_ops`, this is NULL until they are loaded. */
	const struct tml_profile *profile;
	const struct tml_sample_ops *sample_ops; /**< NULL unless it has both. */
	/** With no samples: the readings of its `energy_logs`, once they are loaded. */
	const struct tml_profile *energy;

	// Whoever chooses the reader sets these.
	const char *path;	  /**< The first that was given, for messages. */
	struct tml_strings paths; /**< All of them, as they were given. */
	struct tml_input *input;
	bool borrows_input;
	struct tml_options options;

	// What tml_source_bounds() remembers. If it is live, both are when it was opened.
	bool has_bounds;
	struct tml_bounds bounds;
};

struct tml_reader {
	const char *name;
	/** Sets @p ret to NULL, with no error, if nothing in @p input is of this format. */
	struct tml_error *(*open)(const struct tml_input *input, const struct tml_options *options,
				  struct tml_source **ret);
};

static inline bool tml_source_is_live(const struct tml_source *source)
{
	return source->ops->renew;
}

static inline bool tml_source_has_events(const struct tml_source *source)
{
	return source->sample_ops || !source->profile;
}

static inline bool tml_source_has_samples(const struct tml_source *source)
{
	return source->sample_ops || source->profile;
}

/** The value of a property in the first recording that has it, or NULL. */
const char *tml_source_property(const struct tml_source *source, const char *name);

/** Cheap: it reads the ends of the input, once. */
struct tml_error *tml_source_bounds(struct tml_source *source, struct tml_bounds *ret);

/** Walks every record in @p range, and warns of losses. Release @p ret, whatever the result. */
struct tml_error *tml_source_survey(struct tml_source *source, struct tml_range range,
				    struct tml_survey *ret);

/** A `survey` for a reader that has no faster way than to go through its lanes. */
struct tml_error *tml_survey_lanes(struct tml_source *source, struct tml_range range,
				   struct tml_survey *ret);

/** Destroys its profile too. Accepts NULL. */
void tml_source_close(struct tml_source *source);

static inline void tml_source_drop(struct tml_source **source)
{
	tml_source_close(*source);
}
