/** A recording's folder, and its events as docs/formats/recording.md defines them. */
#pragma once

#include "base/text.h"
#include "record/rapl.h"
#include "record/sample/record.h"

/** Where and when an event happened. */
struct tml_moment {
	size_t cpu; /**< An index into the plan's CPUs, and so into the rings. */
	uint64_t time_ns;
};

struct tml_journal;

struct tml_journal_spec {
	const char *path;
	const struct tml_sample_plan *plan; /**< It outlives the journal. */
	char *const *command;		    /**< Or NULL. */
	int32_t pid;
	uint64_t begin_ns;	 /**< On CLOCK_MONOTONIC, as all times are. */
	int64_t clock_offset_ns; /**< From that to Unix time. */
};

/** Makes the folder, and notes the beginning. The journal remembers failure until a flush. */
struct tml_error *tml_journal_create(const struct tml_journal_spec *spec, struct tml_journal **ret);

/** Accepts NULL. */
void tml_journal_destroy(struct tml_journal *self);

/** Removes all that it has written. Then only destroy it. */
void tml_journal_remove(struct tml_journal *self);

/** The bytes that wait for a flush. */
size_t tml_journal_pending(const struct tml_journal *self);

/** Symbols reach the disk before the samples that need them. */
struct tml_error *tml_journal_flush(struct tml_journal *self);

/** Notes the end, and closes the files. @p exit_status is -1 if there is none. */
struct tml_error *tml_journal_finish(struct tml_journal *self, uint64_t time_ns, int exit_status);

/** Notes that @p count records were lost before @p end. */
struct tml_error *tml_journal_lose(struct tml_journal *self, struct tml_moment end, uint64_t count);

/** The events that only name a thread. */
enum tml_thread_event {
	TML_SCHED_IN,
	TML_SCHED_RUNNING,
	TML_SCHED_EXIT,
	TML_THROTTLE,
};

void tml_journal_thread_event(struct tml_journal *self, struct tml_moment at,
			      enum tml_thread_event event, struct tml_task task);

/** @p counts has one for each of the plan's counters. */
void tml_journal_sample(struct tml_journal *self, struct tml_moment at, struct tml_task task,
			uint64_t cpu_ns, const uint64_t *counts,
			const struct tml_sample_record *stack);

/** Keeps the stack with which @p task is about to leave @p cpu. */
void tml_journal_hold_stack(struct tml_journal *self, size_t cpu, struct tml_task task,
			    const struct tml_sample_record *stack);

/** It has the stack that is held for @p task, if there is one. */
void tml_journal_sched_out(struct tml_journal *self, struct tml_moment at, struct tml_task task,
			   bool is_preempted);

void tml_journal_fork(struct tml_journal *self, struct tml_moment at, struct tml_task parent,
		      struct tml_task child, const char *name);

void tml_journal_exec(struct tml_journal *self, struct tml_moment at, struct tml_task task,
		      int32_t old_tid, const char *name);

void tml_journal_rename(struct tml_journal *self, struct tml_moment at, struct tml_task task,
			const char *name);

void tml_journal_hidden(struct tml_journal *self, struct tml_moment at, struct tml_task task,
			const char *name);

void tml_journal_mapping(struct tml_journal *self, struct tml_moment at,
			 const struct tml_mapping_record *mapping);

void tml_journal_energy(struct tml_journal *self, uint64_t time_ns,
			const struct tml_rapl_zone *zone, uint64_t duration_ns, uint64_t energy_uj);

void tml_journal_counter_gap(struct tml_journal *self, uint64_t time_ns, const char *counter,
			     uint64_t counted_ns, uint64_t missed_ns);

void tml_journal_sample_gap(struct tml_journal *self, uint64_t time_ns, uint64_t sampled_ns,
			    uint64_t missed_ns);

// These bear the time of the beginning, so they must come before the three above.

void tml_journal_present_thread(struct tml_journal *self, struct tml_task task, int32_t parent_pid,
				const char *name);

void tml_journal_present_mapping(struct tml_journal *self,
				 const struct tml_mapping_record *mapping);

// So do these, which may come at any time.

struct tml_journal_symbol {
	uint64_t start, size;
	struct tml_text name;
};

void tml_journal_kernel_symbol(struct tml_journal *self, struct tml_journal_symbol symbol,
			       struct tml_text module);

void tml_journal_jit_symbol(struct tml_journal *self, int32_t pid,
			    struct tml_journal_symbol symbol);
