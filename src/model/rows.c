#include "model/rows.h"

#include "model/cell.h"

void tml_rows_keep(struct tml_rows *rows, const struct tml_column *columns,
		   const struct tml_cell *row)
{
	tml_rows_add(rows, row);
	for (size_t i = 0; i < rows->width && !rows->failed; i++) {
		if (row[i].present && !tml_kind_is_number(tml_cell_kind(&columns[i], &row[i])))
			tml_rows_at(rows, rows->count - 1)[i].text =
				tml_rows_copy(rows, tml_cell_as_text(&row[i])).text;
	}
}

struct tml_error *tml_rows_collect(struct tml_cursor *cursor, struct tml_rows *ret)
{
	ret->width = cursor->column_count;
	TML_AUTO(tml_rows_deinit) struct tml_rows batch = { 0 };
	do {
		TML_TRY(tml_cursor_next(cursor, &batch));
		for (size_t i = 0; i < batch.count; i++)
			tml_rows_keep(ret, cursor->columns, tml_rows_at(&batch, i));
	} while (batch.count);
	return ret->failed ? tml_error_nomem() : NULL;
}

bool tml_column_is_worth_showing(const struct tml_column *column, const struct tml_rows *rows,
				 size_t index)
{
	for (size_t i = 0; i < rows->count && !(column->flags & TML_COLUMN_DETAIL); i++) {
		if (tml_rows_at(rows, i)[index].present)
			return true;
	}
	return false;
}
