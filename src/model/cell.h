/** Reading the cells of a table, whatever their column holds. */
#pragma once

#include "model/table.h"

static inline bool tml_kind_is_number(enum tml_column_kind kind)
{
	return kind != TML_COLUMN_TEXT && kind != TML_COLUMN_HISTOGRAM && kind != TML_COLUMN_MIXED;
}

static inline bool tml_kind_is_real(enum tml_column_kind kind)
{
	return kind == TML_COLUMN_PERCENT || kind == TML_COLUMN_REAL || kind == TML_COLUMN_ENERGY;
}

/** The kind of a cell that is present. It is never TML_COLUMN_MIXED or _NUMBER. */
static inline enum tml_column_kind tml_cell_kind(const struct tml_column *column,
						 const struct tml_cell *cell)
{
	bool is_stated = column->kind == TML_COLUMN_MIXED || column->kind == TML_COLUMN_NUMBER;
	return is_stated ? (enum tml_column_kind)cell->kind : column->kind;
}

/** The value of a cell of a @p kind that is stored in `i` or in `u`. */
static inline __int128 tml_cell_as_integer(enum tml_column_kind kind, const struct tml_cell *cell)
{
	return kind == TML_COLUMN_ID || kind == TML_COLUMN_TIME ? (__int128)cell->i : cell->u;
}

/** The value of a cell that is stored in `text`. A null one is empty. */
static inline struct tml_text tml_cell_as_text(const struct tml_cell *cell)
{
	return cell->present && cell->size ? (struct tml_text){ cell->text, cell->size }
					   : (struct tml_text){ "", 0 };
}
