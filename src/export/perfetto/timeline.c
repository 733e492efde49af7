#include "export/perfetto/timeline.h"

uint64_t tml_pf_emitter_track(struct tml_pf_timeline *self, const struct tml_emitter *emitter,
			      struct tml_text comm)
{
	if (!emitter || emitter->tid <= 0)
		return 0;
	const struct tml_thread *thread = tml_emitters_thread(&self->spans.emitters, emitter);
	if (thread)
		tml_pf_mention(self, thread);
	return tml_pf_thread_track(
		tml_pf_thread_named(self->threads, emitter->tid, emitter->pid, comm));
}

static void on_thread(void *context, const struct tml_thread *thread)
{
	struct tml_pf_timeline *self = context;
	tml_pf_threads_retire(self->threads, self->spans.pass.machine, thread);
	tml_span_pass_on_thread(context, thread);
}

static struct tml_error *attach(struct tml_pass *pass)
{
	return tml_counters_attach(&((struct tml_pf_timeline *)pass)->counters);
}

static struct tml_error *apply(struct tml_pass *pass, struct tml_event_run run)
{
	struct tml_pf_timeline *self = (struct tml_pf_timeline *)pass;
	TML_TRY(tml_counters_apply(&self->counters, run));
	return tml_pf_drain(self->writer);
}

static struct tml_error *conclude(struct tml_pass *pass, size_t *ret_count)
{
	struct tml_pf_timeline *self = (struct tml_pf_timeline *)pass;
	*ret_count = 0;
	tml_pf_end_stays(self);
	TML_TRY(tml_span_pass_finish(&self->spans));
	tml_span_pass_warn(&self->spans);
	return NULL;
}

static void deinit(struct tml_pass *pass)
{
	struct tml_pf_timeline *self = (struct tml_pf_timeline *)pass;
	tml_vec_deinit(&self->stays);
	tml_vec_deinit(&self->is_interned);
	tml_map_deinit(&self->interrupt_tracks);
	tml_map_deinit(&self->span_tracks);
	tml_map_deinit(&self->counter_tracks);
	tml_map_deinit(&self->counter_groups);
	tml_rows_deinit(&self->span_texts);
	tml_counters_deinit(&self->counters);
	tml_span_pass_deinit(pass);
}

/** Makes the spans keep their events' fields, but for any that has a name of ours. */
static struct tml_error *keep_fields(struct tml_span_pass *spans)
{
	tml_span_columns_add(&spans->columns, (struct tml_column){ .name = "began_ns" });
	tml_span_columns_add_fields(&spans->columns, spans->pass.source, &spans->rules);
	return tml_span_pass_use_columns(spans);
}

struct tml_error *tml_pf_put_timeline(struct tml_pf_export *export)
{
	static const struct tml_pass_spec spec = {
		.size = sizeof(struct tml_pf_timeline),
		.observer = { .on_slice = tml_pf_on_slice,
			      .on_call = tml_pf_on_call,
			      .on_wait = tml_pf_on_wait,
			      .on_interrupt = tml_pf_on_interrupt,
			      .on_thread = on_thread,
			      .on_change = tml_pf_on_change },
		.wants_returns = true,
		.attach = attach,
		.apply = apply,
		.conclude = conclude,
		.deinit = deinit,
	};
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_span_pass_open(&spec, (struct tml_span_listener){ .on_end = tml_pf_on_span },
				   export->source, export->request, &cursor));
	struct tml_pf_timeline *self = (struct tml_pf_timeline *)cursor;
	self->writer = &export->writer;
	self->threads = &export->threads;
	TML_TRY(tml_counters_init(&self->counters, &self->spans, tml_pf_on_increase));
	TML_TRY(keep_fields(&self->spans));
	return tml_pass_run(&self->spans.pass);
}
