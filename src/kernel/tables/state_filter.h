/** Which attributes a request for state asks for. */
#pragma once

#include "kernel/attribute.h"
#include "kernel/index.h"
#include "model/request.h"

/** Set the first three members, and zero the rest. */
struct tml_state_filter {
	const struct tml_request *request;
	struct tml_state_index *index;
	struct tml_range range; /**< In which a thread must have had the name or PID asked for. */

	struct tml_buf path;
	uint64_t
		judged_thread; /**< 1 more than the first key of the thread that was judged last. */
	bool is_thread_allowed;
	struct tml_error *error; /**< Met while judging a key. */
};

/** The filter for a history query over `range`. */
struct tml_key_filter tml_state_filter_keys(struct tml_state_filter *filter);

/** Whether the request's glob matches the path of @p key, which is one that users see. */
bool tml_state_filter_matches(struct tml_state_filter *filter, struct tml_key key);

void tml_state_filter_deinit(struct tml_state_filter *filter);
