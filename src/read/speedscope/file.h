/**
 * A speedscope file as it was written. The frames may follow the profiles, and a unit its numbers,
 * so stacks are first kept as paths of frame indexes, and numbers as decimals.
 */
#pragma once

#include "codec/json_job.h"

struct tml_speedscope_unit {
	const char *name;
	int exponent; /**< The power of ten that makes an amount of a number. */
	struct tml_measure measure;
};

enum tml_speedscope_list {
	TML_SPEEDSCOPE_SAMPLES, /**< Each a path. */
	TML_SPEEDSCOPE_WEIGHTS, /**< Each a value. */
	TML_SPEEDSCOPE_EVENTS,	/**< Each the path that was open before it, and its value. */
	TML_SPEEDSCOPE_LIST_COUNT,
};

/** A value is spooled as: its digits' low and high halves, its exponent, and its offset. */
enum {
	TML_SPEEDSCOPE_VALUE_SIZE = 4
};

struct tml_speedscope_profile {
	uint64_t offset;
	uint32_t name;				/**< In the names of the stacks. */
	const struct tml_speedscope_unit *unit; /**< Or NULL. */
	struct tml_number start;
	uint64_t counts[TML_SPEEDSCOPE_LIST_COUNT];
};

/** Start from `{ .job = job }`. */
struct tml_speedscope_file {
	struct tml_json_job job;
	TML_VEC(uint32_t) frames; /**< By index: frames of the job's profile. */
	TML_VEC(struct tml_speedscope_profile) profiles;
	int64_t active_profile;
	struct tml_stacks paths;	/**< Their frames are indexes. */
	TML_VEC(uint64_t) path_offsets; /**< By id less one: where each was first met. */
	struct tml_spool lists[TML_SPEEDSCOPE_LIST_COUNT]; /**< Of all profiles in turn. */
};

struct tml_error *tml_speedscope_parse(struct tml_speedscope_file *file);

/** Adds the samples of all profiles to the job's. */
struct tml_error *tml_speedscope_deliver(struct tml_speedscope_file *file);
