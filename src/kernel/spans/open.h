/** The spans that have begun and not ended, and which of them an end belongs to. */
#pragma once

#include "kernel/spans/rules.h"
#include "kernel/spans/span.h"

/** The open spans of one thread, oldest first. */
struct tml_span_stack {
	TAILQ_HEAD(tml_span_queue, tml_span) spans;
	uint32_t count;
};

/** Start with tml_open_spans_init(). It owns none of the spans. */
struct tml_open_spans {
	struct tml_span_stack all;
	TML_VEC(struct tml_span_stack *) stacks; /**< By emitter. */
	struct tml_map chains; /**< The newest span of each rule, key and reach. */
	struct tml_arena arena;
};

/** What a begin and its end have in common. */
struct tml_span_identity {
	const struct tml_span_rule *rule;
	uint64_t hash; /**< Of the rule and of the key's value. */
	const struct tml_emitter *emitter;
};

static inline void tml_open_spans_init(struct tml_open_spans *open)
{
	*open = (struct tml_open_spans){ 0 };
	TAILQ_INIT(&open->all.spans);
}

/** If memory is short it returns false, and @p span is not in the set. */
bool tml_open_spans_add(struct tml_open_spans *open, struct tml_span *span,
			struct tml_span_identity identity);

void tml_open_spans_remove(struct tml_open_spans *open, struct tml_span *span);

/**
 * Returns the span that an end closes, or NULL. On a known thread that is the innermost. Elsewhere
 * it must be the only one: if not, it has `has_rivals` set, and so will the others in their turn.
 */
struct tml_span *tml_open_spans_match(const struct tml_open_spans *open,
				      struct tml_span_identity identity);

/** The span that began last on the thread of @p emitter, which may be NULL, or NULL. */
struct tml_span *tml_open_spans_innermost(const struct tml_open_spans *open,
					  const struct tml_emitter *emitter);

void tml_open_spans_deinit(struct tml_open_spans *open);
