/** Picks the slowest span of a name, and a typical one to set beside it. */
#pragma once

#include "kernel/spans/store.h"
#include "query/query.h"

struct tml_span_choice {
	const char *name; /**< In full. */
	/** Among those that the query allows. */
	struct tml_kept_span slowest;
	/** The median of all that have its name, whatever the query. It may be the slowest. */
	struct tml_kept_span typical;
	uint64_t allowed_count, count; /**< Of the spans among which each was chosen. */
	struct tml_arena arena;
};

/**
 * Only spans that begin and end on one known thread are chosen. If there is none, that is
 * TML_ERROR_QUERY. Release @p ret whatever the result.
 * @param query Its conditions, range and thread filters apply to the table `spans`.
 * @param name Such as "app:request", or "request" for that of any provider.
 */
struct tml_error *tml_span_choose(struct tml_source *source, const struct tml_query *query,
				  const char *name, struct tml_span_choice *ret);

/**
 * Chooses the span of @p tid that fills @p range exactly. If there is none, `name` is left NULL.
 * Release @p ret whatever the result.
 */
struct tml_error *tml_span_choose_at(struct tml_source *source, int64_t tid, struct tml_range range,
				     struct tml_span_choice *ret);

/** Whether the typical span is another than the chosen one. */
static inline bool tml_span_choice_has_typical(const struct tml_span_choice *choice)
{
	return choice->typical.start_ns != choice->slowest.start_ns ||
	       choice->typical.tid != choice->slowest.tid;
}

void tml_span_choice_deinit(struct tml_span_choice *choice);
