/** The spans of a stretch of time, kept in memory to say what a thread was working on. */
#pragma once

#include "kernel/spans/store.h"
#include "model/request.h"
#include "model/source.h"

/** A zeroed one is empty. */
struct tml_span_list {
	TML_VEC(struct tml_kept_span) spans; /**< By TID, then start. No two overlap. */
	struct tml_arena arena;
};

/** Lists the outermost spans of the index that overlap @p range. Release @p ret in any case. */
struct tml_error *tml_span_list_read(struct tml_source *source, struct tml_range range,
				     struct tml_span_list *ret);

/** The span that holds the thread at @p time_ns, or else its next one, or else NULL. */
const struct tml_kept_span *tml_span_list_find(const struct tml_span_list *list, int32_t tid,
					       int64_t time_ns);

void tml_span_list_deinit(struct tml_span_list *list);
