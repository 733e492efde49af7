/** The kernel's records, in the layout that probes.h asks for. See <linux/perf_event.h>. */
#pragma once

#include "record/sample/plan.h"
#include "symbols/build_id.h"

/** What the samples of every event have, and so what follows each other record. */
#define TML_SAMPLE_TYPE                                                                     \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD | \
	 PERF_SAMPLE_CALLCHAIN)

struct tml_words {
	const uint64_t *data;
	size_t count;
};

/** From the first word of a record. */
static inline struct perf_event_header tml_record_header(uint64_t word)
{
	struct perf_event_header header;
	memcpy(&header, &word, sizeof(header));
	return header;
}

/** Which word of a record is its time, given the first. */
static inline size_t tml_record_time_index(uint64_t word)
{
	struct perf_event_header header = tml_record_header(word);
	return header.type == PERF_RECORD_SAMPLE ? 3 : header.size / sizeof(word) - 2;
}

struct tml_task {
	int32_t pid, tid;
};

/** What any record says. Its pointers, and those of the structures below, lie in the ring. */
struct tml_record {
	uint32_t type;
	uint16_t misc;
	struct tml_task task; /**< That was running. */
	uint64_t time_ns;
	uint64_t event_id;
	struct tml_words body;
};

// Each returns false if the record is too short.

bool tml_record_parse(struct tml_words words, struct tml_record *ret);

/** The reading of a group, the leader first. */
struct tml_group_reading {
	size_t count;
	const uint64_t *values; /**< Each may be followed by the records that its event lost. */
	size_t stride;
};

struct tml_sample_record {
	uint64_t period;
	struct tml_group_reading group;
	struct tml_words kernel_stack, user_stack;
	struct tml_words registers; /**< In the kernel's order. None for 32-bit code. */
	struct tml_words stack_copy;
};

bool tml_record_sample(const struct tml_sample_plan *plan, const struct tml_record *record,
		       bool has_group, struct tml_sample_record *ret);

struct tml_mapping_record {
	int32_t pid;
	uint64_t start, size, offset;
	struct tml_build_id id;
	uint64_t inode; /**< In place of the ID, if the kernel did not find that. */
	const char *path;
};

bool tml_record_mapping(const struct tml_record *record, struct tml_mapping_record *ret);

/** The thread that a fork made. */
bool tml_record_child(const struct tml_record *record, struct tml_task *ret);

/** @p ret_task is the thread that is named, which need not be the one that was running. */
bool tml_record_name(const struct tml_record *record, struct tml_task *ret_task,
		     const char **ret_name);

bool tml_record_loss(const struct tml_record *record, uint64_t *ret_count);
