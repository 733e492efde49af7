/** A plain list of changes: it builds a history, and says what each query must answer. */
#pragma once

#include "base/vec.h"
#include "history/history.h"

struct change {
	uint64_t key, value;
	int64_t time_ns;
	bool is_release; /**< The value is 0, and the key's track is released. */
};

struct script {
	TML_VEC(struct change) changes;
	unsigned build_count;
	/** If set, it is called before each change, and may fail the build. */
	struct tml_error *(*hook)(struct script *script, size_t step);
	size_t hook_step; /**< For the hook. */

	struct tml_monitor monitor;
	unsigned warning_count;
	char last_warning[512];
	struct tml_history_spec spec;
};

/** An empty script, whose history is kept in the folder "cache". */
void script_init(struct script *script, size_t segment_size);
void script_deinit(struct script *script);

void script_add(struct script *script, struct change change);

/** Adds changes of up to @p key_count keys, some very busy, with ties, repeats and releases. */
void script_add_random(struct script *script, uint64_t seed, size_t count, size_t key_count);

/** Runs a query, and returns an error if it fails or its answer is wrong. */
struct tml_error *script_check(const struct script *script, struct tml_history *history,
			       struct tml_key_filter filter, struct tml_range range);

/** Opens the history, checks all that it holds, and closes it. */
struct tml_error *script_check_all(struct script *script);

#define ALL_KEYS ((struct tml_key_filter){ .last_key = UINT64_MAX })
