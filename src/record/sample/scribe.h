/** Turns the kernel's records, in time order, into the events of a journal. */
#pragma once

#include "record/sample/jit_maps.h"
#include "record/sample/kernel_names.h"
#include "record/sample/probes.h"
#include "record/sample/tasks.h"

struct tml_scribe_cpu {
	struct tml_recorded_thread *current; /**< NULL: none of ours, as far as is known. */
	uint64_t lost;			     /**< Records, so far. */
	uint64_t loss_end_ns;		     /**< Of the latest. */
};

/** Set the first group and zero the rest, then call tml_scribe_begin(). */
struct tml_scribe {
	const struct tml_sample_plan *plan;
	const struct tml_probes *probes;
	struct tml_kernel_names *kernel_names;
	struct tml_journal *journal;
	const struct tml_monitor *monitor;
	int64_t clock_offset_ns;

	uint64_t sample_count, cut_count, throttle_count;
	uint64_t hidden_count;
	char hidden_name[TML_THREAD_NAME_SIZE]; /**< Of the latest. */
	uint64_t running_ns; /**< Of all threads, as far as their switches tell. */
	uint64_t sampled_ns; /**< What the samples stand for. */
	uint64_t lead_ns;    /**< To add to the time of a record, modulo 2^64. */
	struct tml_scribe_cpu *cpus;
	struct tml_tasks tasks;
	struct tml_jit_maps jit_maps;
};

struct tml_error *tml_scribe_begin(struct tml_scribe *self);

/**
 * Records a thread that was there at @p begin_ns.
 * @param[in,out] has_mappings Unless it is set, records the mappings of its process, and sets it.
 */
struct tml_error *tml_scribe_meet(struct tml_scribe *self, struct tml_task task, uint64_t begin_ns,
				  bool *has_mappings);

/** A tml_record_handler, whose context is the scribe. */
struct tml_error *tml_scribe_take(void *context, size_t cpu, struct tml_words words);

/** Records that @p count records were lost before @p end. */
struct tml_error *tml_scribe_lose(struct tml_scribe *self, struct tml_moment end, uint64_t count);

void tml_scribe_deinit(struct tml_scribe *self);
