/** A pass of the machine that also pairs events into spans: what all tables of spans share. */
#pragma once

#include "kernel/pass.h"
#include "kernel/spans/columns.h"
#include "kernel/spans/open.h"

enum {
	/** Beyond it, the oldest is given up as having no end. */
	TML_MAX_OPEN_SPANS = 250000
};

struct tml_span_pass;

struct tml_span_listener {
	/** May be NULL. */
	void (*on_begin)(struct tml_span_pass *pass, struct tml_span *span);
	/** It is no longer open, whatever its fate. The listener must destroy it, now or later. */
	void (*on_end)(struct tml_span_pass *pass, struct tml_span *span);
};

/** A table's own struct starts with it. */
struct tml_span_pass {
	struct tml_pass pass;
	struct tml_span_listener listener;
	struct tml_span_rules rules;
	struct tml_span_columns columns; /**< Empty unless the table fills it as it opens. */
	struct tml_cell *row;		 /**< Room for one of those columns. */

	struct tml_emitters emitters;
	struct tml_span_clocks clocks;
	struct tml_open_spans open;
	struct tml_intern comms;
	bool knows_scheduler;
	bool *has_span_events; /**< By channel. */
	struct tml_map open_holes;
	struct tml_buf key;
	uint64_t fate_counts[TML_SPAN_FATE_COUNT]; /**< Of those that the request allows. */
	bool lacks_threads; /**< Nothing tells who wrote some user-space event. */
	bool failed;
};

/** What the tml_pass_spec of a table sets, unless it has a function that calls the one here. */
#define TML_SPAN_PASS_HOOKS                                                                  \
	.observer = { .on_change = tml_span_pass_on_change,                                  \
		      .on_doubt = tml_span_pass_on_doubt,                                    \
		      .on_thread = tml_span_pass_on_thread },                                \
	.follows_pairs = true, .attach = tml_span_pass_attach, .apply = tml_span_pass_apply, \
	.has_open_pairs = tml_span_pass_has_open_pairs

void tml_span_pass_on_change(void *context, const struct tml_thread *thread);
void tml_span_pass_on_doubt(void *context, const struct tml_thread *thread);
void tml_span_pass_on_thread(void *context, const struct tml_thread *thread);
struct tml_error *tml_span_pass_attach(struct tml_pass *pass);
struct tml_error *tml_span_pass_apply(struct tml_pass *pass, struct tml_event_run run);
bool tml_span_pass_has_open_pairs(const struct tml_pass *pass);

/** For `conclude`: ends the spans that are still open. */
struct tml_error *tml_span_pass_finish(struct tml_span_pass *self);

/** Warns of the spans that lack an event, if there were any. */
void tml_span_pass_warn(const struct tml_span_pass *self);

/** For `deinit`. */
void tml_span_pass_deinit(struct tml_pass *pass);

/** As tml_pass_open(). The cursor is the start of the table's own struct. */
struct tml_error *tml_span_pass_open(const struct tml_pass_spec *spec,
				     struct tml_span_listener listener, struct tml_source *source,
				     const struct tml_request *request, struct tml_cursor **ret);

/** Makes `columns` those of the cursor, and room for a `row` of them. */
struct tml_error *tml_span_pass_use_columns(struct tml_span_pass *self);

/** Whether the request allows the CPU and the thread of the first event of @p span. */
bool tml_span_pass_allows_place(const struct tml_span_pass *self, const struct tml_span *span);

/** Whether the request allows @p span, by the time, the CPU and the thread of its first event. */
bool tml_span_pass_allows(const struct tml_span_pass *self, const struct tml_span *span);

static inline const char *tml_span_name(const struct tml_span_pass *self,
					const struct tml_span *span)
{
	return self->rules.rules.data[span->rule].name;
}

static inline struct tml_cell tml_span_comm_cell(const struct tml_span_pass *self, uint32_t comm)
{
	return tml_cell_if(comm, tml_cell_text(tml_intern_text(&self->comms, comm)));
}
