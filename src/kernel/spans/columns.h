/** The columns of a table with a row for each span, which end in its events' fields. */
#pragma once

#include "kernel/spans/rules.h"
#include "kernel/spans/span.h"

/** A zeroed one is empty. Like a tml_buf, it remembers failure. */
struct tml_span_columns {
	TML_VEC(struct tml_column) columns;
	struct tml_intern names; /**< A column's is its index plus 1. */
	size_t first_field;
	/** By the address of a role: the column of each member of its class's payload. */
	struct tml_map placements;
	struct tml_buf text;
	struct tml_arena arena;
	bool failed;
};

/** Appends @p column, and copies its name. No other may have that name. */
void tml_span_columns_add(struct tml_span_columns *set, struct tml_column column);

/** Appends a column for each name among the payloads of the events that make spans. */
void tml_span_columns_add_fields(struct tml_span_columns *set, const struct tml_source *source,
				 const struct tml_span_rules *rules);

/**
 * Copies the payload of an event. Returns NULL if it has no columns, or if memory is short.
 * @param values Those of all its scopes.
 */
struct tml_span_values *tml_span_columns_capture(struct tml_span_columns *set,
						 const struct tml_event_class *class,
						 const struct tml_span_role *role,
						 const union tml_value *values);

/** Fills the cells of @p row from `first_field` on, with text that @p rows keeps. */
void tml_span_columns_fill(const struct tml_span_columns *set, const struct tml_span *span,
			   struct tml_rows *rows, struct tml_cell *row);

void tml_span_columns_deinit(struct tml_span_columns *set);
