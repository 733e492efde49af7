/** One kind for each column, for consumers whose columns have one type. */
#pragma once

#include "base/monitor.h"
#include "model/table.h"

/**
 * Gives each TML_COLUMN_MIXED or _NUMBER column the one kind that holds all of its cells exactly.
 * Where there is none, it is _MIXED. If there are such columns, this reads all rows first, and
 * keeps them in a spool.
 * @param[in,out] cursor Unread. It may be replaced, and stays the caller's whatever the result.
 * @param most_rows If there are so many, the columns stay as they are, and the rest streams.
 */
struct tml_error *tml_cursor_settle(struct tml_cursor **cursor, uint64_t most_rows,
				    const struct tml_monitor *monitor);
