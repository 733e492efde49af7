/** Short tables that are held whole, to be set out for people. */
#pragma once

#include "model/table.h"

/** Appends a copy of @p row, with its text. */
void tml_rows_keep(struct tml_rows *rows, const struct tml_column *columns,
		   const struct tml_cell *row);

/** Keeps all of @p cursor in the zeroed @p ret. Release that, whatever the result. */
struct tml_error *tml_rows_collect(struct tml_cursor *cursor, struct tml_rows *ret);

/** Whether @p column, which is at @p index in @p rows, is no detail and has some value. */
bool tml_column_is_worth_showing(const struct tml_column *column, const struct tml_rows *rows,
				 size_t index);
