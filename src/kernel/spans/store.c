#include "kernel/spans/store.h"

#include "history/occurrences.h"
#include "history/reader.h"
#include "kernel/spans/pass.h"

/** Raise it whenever events would pair otherwise. Changes to the machine count by themselves. */
enum {
	SPANS_VERSION = 1
};

/** A span's record is a little-endian word, with the TID above the rule, and then its key. */
enum {
	KEY_OFFSET = sizeof(uint64_t)
};

struct recorder {
	struct tml_span_pass spans;
	struct tml_occurrence_writer writer;
	struct tml_buf record;
	struct tml_error *err;
};

static struct tml_error *add(struct recorder *self, const struct tml_span *span, int32_t tid)
{
	uint64_t word = (uint64_t)tid << 32 | span->rule;
	tml_convert_words(&word, sizeof(word));
	self->record.size = 0;
	tml_buf_put(&self->record, &word, sizeof(word));
	tml_buf_puts(&self->record, span->key);
	TML_TRY(tml_buf_check(&self->record));
	return tml_occurrence_add(&self->writer,
				  (struct tml_occurrence){ span->begin.time_ns, span->end.time_ns,
							   tml_buf_text(&self->record) });
}

static void on_end(struct tml_span_pass *spans, struct tml_span *span)
{
	struct recorder *self = (struct recorder *)spans;
	int32_t tid = tml_span_edge_tid(&span->begin);
	if (!self->err && tml_span_is_on_one_thread(span) && tid > 0)
		self->err = add(self, span, tid);
	tml_span_destroy(span);
}

static struct tml_error *conclude(struct tml_pass *pass, size_t *ret_count)
{
	struct recorder *self = (struct recorder *)pass;
	*ret_count = 0;
	TML_TRY(tml_span_pass_finish(&self->spans));
	tml_span_pass_warn(&self->spans);
	return TML_TAKE(self->err);
}

static void deinit(struct tml_pass *pass)
{
	struct recorder *self = (struct recorder *)pass;
	tml_occurrence_writer_deinit(&self->writer);
	tml_buf_deinit(&self->record);
	tml_error_destroy(self->err);
	tml_span_pass_deinit(pass);
}

static struct tml_error *record(struct tml_source *source, struct tml_history_writer *writer,
				struct tml_intern *ret_names)
{
	(void)ret_names;
	static const struct tml_pass_spec spec = {
		.size = sizeof(struct recorder),
		TML_SPAN_PASS_HOOKS,
		.conclude = conclude,
		.deinit = deinit,
	};
	const struct tml_request request = { .range = TML_ALL_TIME };
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_span_pass_open(&spec, (struct tml_span_listener){ .on_end = on_end }, source,
				   &request, &cursor));
	((struct recorder *)cursor)->writer.writer = writer;
	return tml_pass_run((struct tml_pass *)cursor);
}

uint64_t tml_spans_version(const struct tml_source *source)
{
	uint64_t version = TML_STATE_VERSION << 16 | SPANS_VERSION;
	const struct tml_strings *typed = &source->options.span_rules;
	for (size_t i = 0; i < typed->count; i++)
		version = XXH3_64bits_withSeed(typed->items[i], strlen(typed->items[i]), version);
	return version;
}

struct tml_error *tml_span_store_open(struct tml_span_store *store, struct tml_source *source)
{
	TML_TRY(tml_span_rules_bind(source, &store->rules));
	if (!store->rules.rules.count)
		return NULL;
	store->part = (struct tml_index_part){ 2, tml_spans_version(source), record };
	return tml_state_index_open(&store->index, source, &store->part);
}

void tml_span_store_close(struct tml_span_store *store)
{
	tml_state_index_close(&store->index);
	tml_span_rules_deinit(&store->rules);
}

struct query {
	struct tml_span_store *store;
	struct tml_span_visitor visitor;
};

static struct tml_error *visit(void *context, struct tml_occurrence occurrence)
{
	const struct query *self = context;
	const struct tml_span_rules *rules = &self->store->rules;
	struct tml_text record = occurrence.record;
	if (record.size < KEY_OFFSET || tml_le32(record.data) >= rules->rules.count)
		return tml_history_malformed(self->store->index.history);
	const struct tml_stored_span span = {
		(int32_t)(tml_le64(record.data) >> 32),
		occurrence.start_ns,
		occurrence.end_ns,
		rules->rules.data[tml_le32(record.data)].name,
		{ record.data + KEY_OFFSET, record.size - KEY_OFFSET },
	};
	TML_TRY(self->visitor.visit(self->visitor.context, &span));
	return tml_check_cancel(&self->store->index.monitor);
}

struct tml_error *tml_span_store_query(struct tml_span_store *store, struct tml_range range,
				       struct tml_span_visitor visitor)
{
	if (!store->index.history)
		return NULL;
	struct query query = { store, visitor };
	return tml_occurrences_query(store->index.history, range,
				     (struct tml_occurrence_visitor){ visit, &query });
}

struct tml_error *tml_span_keep(const struct tml_stored_span *span, struct tml_arena *arena,
				struct tml_kept_span *ret)
{
	const char *label =
		tml_arena_printf(arena, "%s%s%.*s", span->name, span->key.size ? " " : "",
				 (int)span->key.size, span->key.data);
	*ret = (struct tml_kept_span){ span->tid, span->start_ns, span->end_ns, label };
	return label ? NULL : tml_error_nomem();
}
