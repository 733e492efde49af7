/** A caller's options as a query, which owns all that it points to. */
#pragma once

#include <tracemill/result.h>

#include "api/trace.h"
#include "query/query.h"

/** What a question can make use of. Any takes a range, CPUs and threads. */
enum tml_question_part {
	TML_TAKES_FILTER = 1 << 0, /**< `where` and `limit` */
	TML_TAKES_SHAPE = 1 << 1,  /**< `columns` and `sort` */
	TML_TAKES_GROUPING = 1 << 2,
	TML_TAKES_NAMES = 1 << 3,
	TML_TAKES_SAMPLES = 1 << 4,
	TML_TAKES_CALLS = 1 << 5, /**< `callers` and `callees` */
};

struct tml_question {
	struct tml_trace *trace; /**< Held. */
	struct tml_query query;
	struct tml_condition *conditions; /**< The query's. */
	struct tml_copies copies;
};

/**
 * Call it within a turn at @p trace, and release the zeroed @p ret whatever the result.
 * @param what For messages: what is asked for.
 */
struct tml_error *tml_question_init(struct tml_question *ret, struct tml_trace *trace,
				    const struct tml_query_opts *opts, unsigned parts,
				    const char *what);

/** It may free the trace, so end the turn first unless another holds that. */
void tml_question_deinit(struct tml_question *question);

/** TML_DATUM_NULL if each cell states its own kind. */
enum tml_datum_type tml_datum_type_of(enum tml_column_kind kind);

/** @p kind is the cell's own. The datum borrows its text. */
struct tml_datum tml_datum_of(enum tml_column_kind kind, const struct tml_cell *cell);
