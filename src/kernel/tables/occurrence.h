/** When, where and to whom: the first columns of every table with a row for each occurrence. */
#pragma once

#include "kernel/pass.h"

// clang-format off
#define TML_OCCURRENCE_COLUMNS \
	{ "start_ns", TML_COLUMN_TIME, TML_COLUMN_KEY, "when it began" }, \
	{ "end_ns", TML_COLUMN_TIME, TML_COLUMN_DETAIL, "when it ended; the rows come in this order" }, \
	{ "duration_ns", TML_COLUMN_DURATION, 0, "how long it took" }, \
	{ "cpu", TML_COLUMN_ID, TML_COLUMN_KEY, "the CPU" }, \
	{ "tid", TML_COLUMN_ID, TML_COLUMN_KEY, "the thread" }, \
	{ "pid", TML_COLUMN_ID, TML_COLUMN_DETAIL, "its process" }, \
	{ "comm", TML_COLUMN_TEXT, 0, "its name at the time" }
// clang-format on

/**
 * If the pair is whole and the request allows it, fills the start of @p row and returns the next
 * cell. Otherwise returns NULL.
 */
static inline struct tml_cell *tml_occurrence_cells(const struct tml_pass *pass, int64_t start_ns,
						    int64_t end_ns, const struct tml_thread *thread,
						    int32_t cpu, struct tml_cell *row)
{
	if (!tml_pair_is_whole(start_ns, end_ns) ||
	    !tml_pass_allows(pass, start_ns, end_ns, thread, cpu))
		return NULL;
	*row++ = tml_cell_int(start_ns);
	*row++ = tml_cell_int(end_ns);
	*row++ = tml_cell_uint(tml_elapsed(start_ns, end_ns));
	*row++ = tml_cell_int(cpu);
	*row++ = tml_id_cell(thread ? thread->tid : TML_UNKNOWN_ID);
	*row++ = tml_id_cell(thread ? thread->pid : TML_UNKNOWN_ID);
	*row++ = tml_name_cell(pass, thread ? thread->name : 0);
	return row;
}
