/** One line of ftrace's text, up to the event's own fields. */
#pragma once

#include "base/text.h"

enum tml_ftrace_line_kind {
	TML_FTRACE_OTHER, /**< Damage, or more of the event before. */
	TML_FTRACE_REMARK,
	TML_FTRACE_EVENT,
	TML_FTRACE_LOSS,	/**< On `cpu`, of `count` events, or 0 if it does not say. */
	TML_FTRACE_OVERWRITTEN, /**< The same, but before the first event, and on any CPU. */
};

/** "[INSTANCE:] COMM-TID [(PID)] [CPU] [FLAGS] TIME: REST". Texts point into the line. */
struct tml_ftrace_line {
	enum tml_ftrace_line_kind kind;
	struct tml_text instance, comm, rest;
	int32_t tid, pid, cpu;
	bool has_pid, has_flags;
	bool is_in_ticks; /**< The clock does not count seconds. */
	uint8_t flags, preempt_count;
	int64_t time_ns;
	uint64_t count;
};

void tml_ftrace_line_parse(struct tml_text text, struct tml_ftrace_line *ret);

/** These take something from the start of @p text, if it is there. */
static inline bool tml_ftrace_take(struct tml_text *text, const char *word)
{
	size_t size = strlen(word);
	if (size > text->size || memcmp(text->data, word, size) != 0)
		return false;
	*text = (struct tml_text){ text->data + size, text->size - size };
	return true;
}

static inline void tml_ftrace_take_blanks(struct tml_text *text)
{
	while (tml_ftrace_take(text, " ") || tml_ftrace_take(text, "\t"))
		;
}

/** All the digits in @p base, 10 or 16. False if there are none, or too many. */
bool tml_ftrace_take_number(struct tml_text *text, unsigned base, uint64_t *ret);
