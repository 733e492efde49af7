#include "kernel/spans/list.h"

#include "kernel/spans/pass.h"
#include "kernel/tables.h"

struct lister {
	struct tml_span_pass spans;
	struct tml_range range;
	struct tml_span_list *list;
};

static void on_end(struct tml_span_pass *spans, struct tml_span *span)
{
	const struct lister *self = (struct lister *)spans;
	struct tml_listed_span listed = { tml_span_edge_tid(&span->begin), span->begin.time_ns,
					  .end_ns = span->end.time_ns };
	if (tml_span_is_on_one_thread(span) && listed.tid != TML_UNKNOWN_ID &&
	    tml_range_overlap(self->range, listed.start_ns, listed.end_ns)) {
		listed.label =
			tml_arena_printf(&self->list->arena, "%s%s%s", tml_span_name(spans, span),
					 *span->key ? " " : "", span->key);
		spans->failed |= !listed.label || !tml_vec_push(&self->list->spans, listed);
	}
	tml_span_destroy(span);
}

static struct tml_error *conclude(struct tml_pass *pass, size_t *ret_count)
{
	*ret_count = 0;
	return tml_span_pass_finish((struct tml_span_pass *)pass);
}

static int compare_spans(const void *left, const void *right)
{
	const struct tml_listed_span *a = left, *b = right;
	if (a->tid != b->tid)
		return TML_COMPARE(a->tid, b->tid);
	if (a->start_ns != b->start_ns)
		return TML_COMPARE(a->start_ns, b->start_ns);
	return a->end_ns != b->end_ns ? TML_COMPARE(b->end_ns, a->end_ns)
				      : strcmp(a->label, b->label);
}

/** Of two that only overlap, the later keeps what lies beyond the earlier. */
static void keep_outermost(struct tml_span_list *list)
{
	tml_vec_sort(&list->spans, compare_spans);
	size_t count = 0;
	tml_vec_each(span, &list->spans) {
		const struct tml_listed_span *last = count ? &list->spans.data[count - 1] : NULL;
		if (last && last->tid == span->tid)
			span->start_ns = TML_MAX(span->start_ns, last->end_ns);
		if (span->start_ns < span->end_ns)
			list->spans.data[count++] = *span;
	}
	list->spans.count = count;
}

struct tml_error *tml_span_list_read(struct tml_source *source, struct tml_range range,
				     struct tml_span_list *ret)
{
	static const struct tml_pass_spec spec = {
		.table = &tml_spans_table,
		.size = sizeof(struct lister),
		TML_SPAN_PASS_HOOKS,
		.conclude = conclude,
		.deinit = tml_span_pass_deinit,
	};
	*ret = (struct tml_span_list){ 0 };
	const struct tml_request request = { .range = { INT64_MIN, range.end_ns } };
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_span_pass_open(&spec, (struct tml_span_listener){ .on_end = on_end }, source,
				   &request, &cursor));
	struct lister *self = (struct lister *)cursor;
	if (!self->spans.rules.rules.count)
		return NULL;
	self->range = range;
	self->list = ret;
	TML_AUTO(tml_rows_deinit) struct tml_rows none = { 0 };
	TML_TRY(tml_cursor_next(cursor, &none));
	keep_outermost(ret);
	return NULL;
}

const struct tml_listed_span *tml_span_list_find(const struct tml_span_list *list, int32_t tid,
						 int64_t time_ns)
{
	size_t low = 0, high = list->spans.count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		const struct tml_listed_span *span = &list->spans.data[middle];
		if (span->tid < tid || (span->tid == tid && span->end_ns <= time_ns))
			low = middle + 1;
		else
			high = middle;
	}
	return low < list->spans.count && list->spans.data[low].tid == tid ? &list->spans.data[low]
									   : NULL;
}

void tml_span_list_deinit(struct tml_span_list *list)
{
	tml_vec_deinit(&list->spans);
	tml_arena_deinit(&list->arena);
}
