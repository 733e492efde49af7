/** What an event printed, turned back into the kernel's fields. */
#pragma once

#include "read/ftrace/line.h"

/** What a value can be read as, besides text. Where several will do, the first is best. */
enum tml_ftrace_reading {
	TML_FTRACE_STATE = 1 << 0,     /**< The bits of `prev_state`, as from Linux 4.14 on. */
	TML_FTRACE_ARGUMENTS = 1 << 1, /**< Hexadecimal numbers, with ", " between them. */
	TML_FTRACE_HEX = 1 << 2,
	TML_FTRACE_SIGNED = 1 << 3,
	TML_FTRACE_UNSIGNED = 1 << 4,
};

struct tml_ftrace_cell {
	struct tml_text name, text;
	unsigned readings;
	uint64_t number; /**< Of arguments, how many there are. */
};

enum {
	TML_FTRACE_MAX_CELLS = 64
};

struct tml_ftrace_body {
	const char *prefix; /**< The event's name is this, and then `name`. */
	struct tml_text name;
	size_t count;
	struct tml_ftrace_cell cells[TML_FTRACE_MAX_CELLS];
};

/**
 * What cannot be split becomes the one field `buf`.
 * @param text What follows the time. @p ret points into it.
 * @return False if it is no event, or a switch or wake-up that lacks a field.
 */
bool tml_ftrace_body_parse(struct tml_text text, struct tml_ftrace_body *ret);

/** Whether it is free text, which may go on in the next lines. */
bool tml_ftrace_body_may_continue(const struct tml_ftrace_body *body);
