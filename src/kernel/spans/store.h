/** The part of the index that holds spans: those that begin and end on one known thread. */
#pragma once

#include "kernel/index.h"
#include "kernel/spans/rules.h"

struct tml_stored_span {
	int32_t tid;
	int64_t start_ns, end_ns;
	const char *name;    /**< It lives as long as the store. */
	struct tml_text key; /**< "id=57", or empty. It lives as long as the visit. */
};

/** It points into itself, so it stays in place. A zeroed one may be closed. */
struct tml_span_store {
	struct tml_span_rules rules;
	struct tml_index_part part;
	struct tml_state_index index;
};

/** For a part of the index. It changes with the machine, the pairing and the source's rules. */
uint64_t tml_spans_version(const struct tml_source *source);

/**
 * The spans are paired by the source's `span_rules`. If no events make any, it builds nothing.
 * Close @p store whatever the result.
 */
struct tml_error *tml_span_store_open(struct tml_span_store *store, struct tml_source *source);

void tml_span_store_close(struct tml_span_store *store);

struct tml_span_visitor {
	struct tml_error *(*visit)(void *context, const struct tml_stored_span *span);
	void *context;
};

/** Visits the spans that touch @p range, in no useful order. An error ends it. */
struct tml_error *tml_span_store_query(struct tml_span_store *store, struct tml_range range,
				       struct tml_span_visitor visitor);

/** A span that outlasts its visit. */
struct tml_kept_span {
	int32_t tid;
	int64_t start_ns, end_ns;
	const char *label; /**< Its name and its key, if it has one: "app:request id=57". */
};

struct tml_error *tml_span_keep(const struct tml_stored_span *span, struct tml_arena *arena,
				struct tml_kept_span *ret);
