/** The first columns of every table with a row for each span. */
#pragma once

#include "kernel/spans/pass.h"

// clang-format off
#define TML_SPAN_COLUMNS \
	{ "start_ns", TML_COLUMN_TIME, TML_COLUMN_KEY, "when it began" }, \
	{ "end_ns", TML_COLUMN_TIME, TML_COLUMN_DETAIL, "when it ended" }, \
	{ "duration_ns", TML_COLUMN_DURATION, 0, "how long it took" }, \
	{ "name", TML_COLUMN_TEXT, TML_COLUMN_KEY, "that of its events without their ending, or that of its rule" }, \
	{ "key", TML_COLUMN_TEXT, TML_COLUMN_DETAIL, "the field that its events were paired by, as id=57" }, \
	{ "cpu", TML_COLUMN_ID, TML_COLUMN_DETAIL, "where it began" }, \
	{ "tid", TML_COLUMN_ID, TML_COLUMN_KEY, "the thread that began it, as the kernel numbers it if that was traced" }, \
	{ "end_tid", TML_COLUMN_ID, TML_COLUMN_DETAIL, "the thread that ended it" }, \
	{ "pid", TML_COLUMN_ID, TML_COLUMN_DETAIL, "the process of `tid`" }, \
	{ "comm", TML_COLUMN_TEXT, 0, "its name at the time" }, \
	{ "depth", TML_COLUMN_ID, 0, "how many spans were open on the thread as it began; null unless it ends there" }, \
	{ "parent", TML_COLUMN_TEXT, TML_COLUMN_DETAIL, "the name of the latest of those" }, \
	{ "unpaired", TML_COLUMN_TEXT, TML_COLUMN_DETAIL, "why it has only one event: 'no begin', 'no end', 'loss' or 'ambiguous'" }, \
	TML_SPAN_TIME_COLUMNS
// clang-format on

/** Fills `row` but for the cells between those columns and the fields. Returns the first such. */
struct tml_cell *tml_span_cells(const struct tml_span_pass *self, const struct tml_span *span);
