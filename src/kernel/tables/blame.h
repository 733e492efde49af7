/** What a wake-up is put down to, in the tables that name wakers. */
#pragma once

#include "kernel/pass.h"
#include "kernel/why/cause.h"

// clang-format off
#define TML_BLAME_COLUMNS(flags) \
	{ "waker_kind", TML_COLUMN_TEXT, flags, "what woke it: thread, irq, softirq or vector" }, \
	{ "waker_tid", TML_COLUMN_ID, flags, "the thread that did" }, \
	{ "waker", TML_COLUMN_TEXT, flags, "the name of that thread or handler" }
// clang-format on

/** It has no padding, so it may be a key. */
struct tml_blame {
	uint32_t line_kind; /**< TML_LINE_KIND_COUNT unless it was an interrupt. */
	int32_t tid;
	uint32_t name;
};

/** A table's own struct starts with it. */
struct tml_blame_pass {
	struct tml_pass pass;
	struct tml_clues clues;
	/** By a thread's serial: 1 more than tml_unseen_interrupt() of its last wake-up, if any. */
	struct tml_map unseen;
};

// For the tml_pass_spec of such a table.
struct tml_error *tml_blame_attach(struct tml_pass *pass);
void tml_blame_on_wake(void *context, const struct tml_thread *thread, const struct tml_cpu *cpu,
		       bool is_birth);
void tml_blame_deinit(struct tml_pass *pass);

struct tml_blame tml_blame_for(const struct tml_blame_pass *self, const struct tml_wait *wait);

/** Fills those columns, and returns the next cell. */
static inline struct tml_cell *tml_blame_cells(const struct tml_pass *pass, struct tml_blame blame,
					       struct tml_cell *cells)
{
	*cells++ = blame.line_kind < TML_LINE_KIND_COUNT
			   ? tml_cell_string(tml_line_kind_name(blame.line_kind))
			   : tml_cell_if(blame.tid != TML_UNKNOWN_ID, tml_cell_string("thread"));
	*cells++ = tml_id_cell(blame.tid);
	*cells++ = tml_name_cell(pass, blame.name);
	return cells;
}
