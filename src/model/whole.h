/** A cursor for a small table, whose rows are all made at once when they are first asked for. */
#pragma once

#include "model/table.h"

struct tml_whole_table {
	const struct tml_column *columns; /**< Copied. */
	size_t column_count;
	/** Cells may borrow from the source. */
	struct tml_error *(*make)(struct tml_source *source, const struct tml_request *request,
				  struct tml_rows *rows);
	enum tml_column_kind amount_kind; /**< What TML_COLUMN_AMOUNT stands for. */
};

struct tml_error *tml_whole_table_open(struct tml_whole_table table, struct tml_source *source,
				       const struct tml_request *request, struct tml_cursor **ret);
