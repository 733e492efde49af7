/** Numbers for processes, for tables that sum by process. They agree with the table `processes`. */
#pragma once

#include "kernel/machine.h"
#include "model/table.h"

/** A zeroed one is empty. */
struct tml_process_list {
	struct tml_intern keys;
	TML_VEC(uint32_t) names; /**< By number. */
};

/**
 * Returns the number of the process that a live thread is in, of which @p pid and @p name may be
 * unknown. Threads of an unknown process go by name. 0 is the process of which nothing is known.
 */
uint32_t tml_process_list_number(struct tml_process_list *list, struct tml_machine *machine,
				 int32_t pid, uint32_t name);

/** @p thread may be NULL. */
static inline uint32_t tml_process_list_number_of(struct tml_process_list *list,
						  struct tml_machine *machine,
						  const struct tml_thread *thread)
{
	return thread ? tml_process_list_number(list, machine, thread->pid, thread->name) : 0;
}

/** Call it from the observer's `on_thread`, so that a process has its last name. */
void tml_process_list_note_end(struct tml_process_list *list, const struct tml_thread *thread);

/** The id of a process's name among the machine's, or 0. */
static inline uint32_t tml_process_list_name(const struct tml_process_list *list, uint32_t number)
{
	return number < list->names.count ? list->names.data[number] : 0;
}

void tml_process_list_deinit(struct tml_process_list *list);

// clang-format off
#define TML_PROCESS_COLUMNS \
	{ "pid", TML_COLUMN_ID, TML_COLUMN_KEY, "the process" }, \
	{ "comm", TML_COLUMN_TEXT, TML_COLUMN_KEY, "the last name of its first thread" }, \
	{ "fork_ns", TML_COLUMN_TIME, TML_COLUMN_KEY | TML_COLUMN_DETAIL, "when it was forked" }
// clang-format on

enum {
	TML_PROCESS_COLUMN_COUNT = 3
};

/** Fills those columns, and returns the next cell. */
struct tml_cell *tml_process_list_cells(const struct tml_process_list *list,
					const struct tml_machine *machine, uint32_t number,
					struct tml_cell *cells);
