/**
 * Open text. It is one lane, so that events within one microsecond keep their order. A first look
 * through it finds the classes, the types of their fields, and the losses.
 */
#pragma once

#include "base/intern.h"
#include "model/source.h"
#include "read/ftrace/entry.h"

/** Where reading can start. Never just after a loss, which may name the next event's instance. */
struct tml_ftrace_place {
	uint64_t offset, line;
	int64_t before_ns; /**< No event before it is later. */
};

/** What is known of one CPU of one instance. */
struct tml_ftrace_ring {
	uint32_t channel;
	int32_t cpu;
	uint64_t first_offset, last_offset; /**< Of its events. */
	int64_t first_ns, last_ns;
	size_t open_loss; /**< One more than the index of the loss that its next event ends, or 0.
			   */
};

struct tml_ftrace_mark {
	uint64_t position; /**< Twice the offset of an event if it precedes that, or one more. */
	struct tml_event event;
};

struct tml_ftrace_text {
	struct tml_source source;
	struct tml_content content;
	struct tml_recording recording;
	struct tml_intern keys; /**< The id of an entry's key is one more than its class's. */
	TML_VEC(struct tml_event_class) classes;
	TML_VEC(struct tml_ftrace_place) places;
	TML_VEC(struct tml_ftrace_ring) rings;
	TML_VEC(struct tml_ftrace_mark) marks; /**< In order. */
	TML_VEC(struct tml_loss) losses;
	bool is_unordered;
	struct tml_arena arena;
};

/** The members of a class's TML_SCOPE_COMMON_CONTEXT. Its flags are the specific context. */
enum tml_ftrace_context {
	TML_FTRACE_TID,
	TML_FTRACE_PROCNAME,
	TML_FTRACE_PID,
};

struct tml_error *tml_ftrace_text_open_lanes(struct tml_source *source,
					     const struct tml_lanes_spec *spec,
					     struct tml_lanes **ret);
