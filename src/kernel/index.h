/** The parts of a source's index: each is a history, from the cache or built on first need. */
#pragma once

#include "base/intern.h"
#include "history/history.h"
#include "model/source.h"

struct tml_index_part {
	uint64_t number; /**< Tells its file from the other parts'. */
	uint64_t version;
	/** Records all changes, and hands over the names that they refer to. */
	struct tml_error *(*record)(struct tml_source *source, struct tml_history_writer *writer,
				    struct tml_intern *ret_names);
};

/** The attributes of attribute.h. */
extern const struct tml_index_part tml_state_part;

/** It points into itself, so it stays in place. A zeroed one may be closed. */
struct tml_state_index {
	struct tml_history *history;
	struct tml_intern names; /**< That its keys and values refer to. */
	struct tml_source *source;
	const struct tml_index_part *part;
	struct tml_monitor monitor;
	struct tml_history_spec spec;
};

/** Repeats the warnings of the build, whenever that was. Close @p index whatever the result. */
struct tml_error *tml_state_index_open(struct tml_state_index *index, struct tml_source *source,
				       const struct tml_index_part *part);

void tml_state_index_close(struct tml_state_index *index);
