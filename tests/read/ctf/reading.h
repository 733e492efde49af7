/** Reads a folder of CTF into text, so that two readings, or one and the truth, can be compared. */
#pragma once

#include "base/buf.h"
#include "model/time.h"

struct reading {
	struct tml_range range; /**< Zeroed: all. */
	uint32_t jobs;
	bool salvage;
	bool without_fast_path;
	bool picks_only; /**< Only each class's first payload field, as a pick, if it can be one. */
};

/**
 * Appends a line for each event, as babeltrace2 prints it; "hole CPU at TIME" and "whole CPU at
 * TIME" for marks; and "error: MESSAGE" last, if the reading fails. Returns the text.
 */
const char *read_events(const char *folder, struct reading reading, struct tml_buf *out);

/** The same for a survey: "NAME CPU COUNT", "loss KIND COUNT START END" and "bounds FIRST LAST". */
const char *read_survey(const char *folder, struct reading reading, struct tml_buf *out);

/** Appends the warnings of a survey, a line each. */
const char *read_warnings(const char *folder, struct tml_buf *out);

/** Whether the first channel in @p folder takes the fast path. */
bool has_fast_path(const char *folder);
