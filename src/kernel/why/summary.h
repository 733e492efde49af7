/** A critical path in short: where its time went, who waited for whom, and its longest segments. */
#pragma once

#include "kernel/why/path.h"

enum {
	TML_CHAIN_COLUMN_COUNT = 7
};

extern const struct tml_column tml_chain_columns[TML_CHAIN_COLUMN_COUNT];

/** Its text lives as long as the path. */
struct tml_path_summary {
	const char *name; /**< The last that the thread had, or NULL. */
	uint64_t ns_in[TML_PATH_STATE_COUNT];
	enum tml_path_state ranking[TML_PATH_STATE_COUNT]; /**< Most time first. */
	struct tml_rows chain;	 /**< A tree, set out in lines, with tml_chain_columns. */
	struct tml_rows longest; /**< With the columns of `critical-path`. */
	/** What the trace did not record, and would have told more. */
	struct tml_path_gap {
		const char *effect;
		struct tml_error *lack; /**< It says what to record. */
	} gaps[2];
	size_t gap_count;
};

/** A path with its summary, which borrows from it. It stays in place. */
struct tml_explanation {
	struct tml_path path;
	struct tml_path_summary summary;
};

/** Takes what tml_path_open() does. Release the zeroed @p ret whatever the result. */
struct tml_error *tml_explain(struct tml_source *source, const struct tml_request *request,
			      bool wants_spans, struct tml_explanation *ret);

void tml_explanation_deinit(struct tml_explanation *explanation);

/** Adds where a thread waited, such as " in read on /etc/passwd". Either may be empty. */
void tml_put_wait_site(struct tml_buf *line, struct tml_text call, struct tml_text object);
