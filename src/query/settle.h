/** One kind for each column, for consumers whose columns have one type. */
#pragma once

#include "model/table.h"

/**
 * Gives each TML_COLUMN_MIXED or _NUMBER column the one kind that holds all of its cells exactly.
 * Where there is none, it is _MIXED. If there are such columns, this reads all rows first, and
 * keeps them in a spool.
 * @param[in,out] cursor Unread. It may be replaced, and stays the caller's whatever the result.
 */
struct tml_error *tml_cursor_settle(struct tml_cursor **cursor);
