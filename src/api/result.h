/** What stands behind the public handle of a result. */
#pragma once

#include "api/question.h"

struct tml_result {
	struct tml_question question;
	struct tml_cursor *cursor;
	struct tml_column_info *columns;
	struct tml_rows batch;
	size_t next_row; /**< In `batch`. */
	struct tml_datum *row;
	bool is_started;
};

/** Gives each column of an unread result one type, and describes the columns afresh. */
struct tml_error *tml_result_settle(struct tml_result *result);

/** Replaces `batch` by the next, which is empty only at the end. */
struct tml_error *tml_result_next_batch(struct tml_result *result);

static inline void tml_result_drop(struct tml_result **result)
{
	tml_result_close(*result);
}
