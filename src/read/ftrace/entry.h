/** Reading ftrace's text an entry at a time: a line, or the several of one event. */
#pragma once

#include "base/window.h"
#include "read/ftrace/body.h"

/** Start from `{ .window.content = content }`. The rest tells of the last entry. */
struct tml_ftrace_entry {
	struct tml_window window;
	uint64_t offset, line_number;
	struct tml_ftrace_line line; /**< An event that cannot be read is TML_FTRACE_OTHER. */
	struct tml_ftrace_body body;
	/** What sets an event's class apart: its name, and its fields', each with a NUL; and more.
	 */
	struct tml_buf key;
	struct tml_buf joined, lossy_instance;
};

static inline bool tml_ftrace_entry_is_last(const struct tml_ftrace_entry *entry)
{
	return entry->window.offset >= entry->window.content->size;
}

/** There must be one. */
struct tml_error *tml_ftrace_entry_next(struct tml_ftrace_entry *entry);

void tml_ftrace_entry_deinit(struct tml_ftrace_entry *entry);
