/** The kernel's state history for a source: from the cache, or built on first need. */
#pragma once

#include "base/intern.h"
#include "history/history.h"
#include "model/source.h"

/** It points into itself, so it stays in place. A zeroed one may be closed. */
struct tml_state_index {
	struct tml_history *history;
	struct tml_intern names; /**< That its keys and values refer to. */
	struct tml_monitor monitor;
	struct tml_history_spec spec;
};

/** Repeats the warnings of the build, whenever that was. Close @p index whatever the result. */
struct tml_error *tml_state_index_open(struct tml_state_index *index, struct tml_source *source);

void tml_state_index_close(struct tml_state_index *index);
