#include "kernel/spans/list.h"

static struct tml_error *add(void *context, const struct tml_stored_span *span)
{
	struct tml_span_list *list = context;
	struct tml_kept_span kept;
	TML_TRY(tml_span_keep(span, &list->arena, &kept));
	return tml_vec_push(&list->spans, kept) ? NULL : tml_error_nomem();
}

static int compare_spans(const void *left, const void *right)
{
	const struct tml_kept_span *a = left, *b = right;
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
		const struct tml_kept_span *last = count ? &list->spans.data[count - 1] : NULL;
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
	*ret = (struct tml_span_list){ 0 };
	TML_AUTO(tml_span_store_close) struct tml_span_store store = { 0 };
	TML_TRY(tml_span_store_open(&store, source));
	TML_TRY(tml_span_store_query(&store, range, (struct tml_span_visitor){ add, ret }));
	keep_outermost(ret);
	return NULL;
}

const struct tml_kept_span *tml_span_list_find(const struct tml_span_list *list, int32_t tid,
					       int64_t time_ns)
{
	size_t low = 0, high = list->spans.count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		const struct tml_kept_span *span = &list->spans.data[middle];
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
