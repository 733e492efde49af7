/** What a wake-up is put down to, in the tables that name wakers. */
#pragma once

#include "kernel/pass.h"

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

static inline bool tml_is_text_without_flags(const struct tml_dialect *dialect)
{
	return dialect->tracer == TML_TRACER_FTRACE && !dialect->wakes_have_flags;
}

/** A pass's `attach`, which warns if an interrupt could pass for the thread that it landed on. */
static inline struct tml_error *tml_blame_attach(struct tml_pass *pass)
{
	const struct tml_dialect *dialect = &pass->machine->dialect;
	uint32_t entries = TML_OPS(IRQ_ENTRY) | TML_OPS(SOFTIRQ_ENTRY) | TML_OPS(VECTOR_ENTRY);
	if (tml_is_text_without_flags(dialect) && (dialect->ops & entries) != entries)
		tml_warn(
			&pass->source->options.monitor,
			"%s: it has neither the column of flags nor every kind of interrupt, so a "
			"thread may be taken for the waker when an interrupt landed on it; give the "
			"trace.dat, or the output of 'trace-cmd report -l'",
			dialect->recording->path);
	return NULL;
}

static inline struct tml_blame tml_blame_for(const struct tml_pass *pass,
					     const struct tml_wait *wait)
{
	const struct tml_waker *waker = &wait->waker;
	if (waker->line)
		return (struct tml_blame){ waker->line->kind, TML_UNKNOWN_ID, waker->line->name };
	if (tml_serves_irq(pass->machine, wait->thread))
		return (struct tml_blame){ TML_LINE_IRQ, TML_UNKNOWN_ID, 0 };
	if (tml_is_text_without_flags(&pass->machine->dialect) &&
	    tml_serves_softirqs(pass->machine, wait->thread))
		return (struct tml_blame){ TML_LINE_SOFTIRQ, TML_UNKNOWN_ID, 0 };
	return (struct tml_blame){ TML_LINE_KIND_COUNT, waker->tid, waker->name };
}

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
