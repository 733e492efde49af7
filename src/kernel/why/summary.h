/** A critical path in short: where its time went, who waited for whom, and its longest segments. */
#pragma once

#include "kernel/why/path.h"

enum {
	TML_CHAIN_COLUMN_COUNT = 3
};

extern const struct tml_column tml_chain_columns[TML_CHAIN_COLUMN_COUNT];

/** A zeroed one is empty. Its text lives as long as the path. */
struct tml_path_summary {
	const char *name; /**< The last that the thread had, or NULL. */
	uint64_t ns_in[TML_PATH_STATE_COUNT];
	enum tml_path_state ranking[TML_PATH_STATE_COUNT]; /**< Most time first. */
	struct tml_rows chain;	 /**< A tree, set out in lines, with tml_chain_columns. */
	struct tml_rows longest; /**< With the columns of `critical-path`. */
};

/** Walks @p path, which was just opened, to its end. Release @p ret whatever the result. */
struct tml_error *tml_path_summarize(struct tml_path *path, struct tml_path_summary *ret);

void tml_path_summary_deinit(struct tml_path_summary *summary);

/** Adds where a thread waited, such as " in read on /etc/passwd". Either may be empty. */
void tml_put_wait_site(struct tml_buf *line, struct tml_text call, struct tml_text object);
