/** A table for programs: complete and exact. */
#pragma once

#include "model/cell.h"
#include "write/output.h"

enum tml_record_format {
	TML_RECORDS_TSV,
	TML_RECORDS_CSV,
	TML_RECORDS_JSON, /**< An array of objects, one to a line. */
};

/**
 * Writes all of @p cursor, or the rows before its error; nothing if the error comes first. The
 * caller flushes @p out.
 * @param is_terminal Escape also what the format would pass on, and a terminal would obey.
 */
struct tml_error *tml_write_records(struct tml_cursor *cursor, enum tml_record_format format,
				    bool is_terminal, struct tml_output *out);

/** Appends the exact value of a cell of a @p kind that is a number. */
static inline void tml_put_number(struct tml_buf *buf, enum tml_column_kind kind,
				  const struct tml_cell *cell)
{
	if (tml_kind_is_real(kind))
		tml_buf_put_real(buf, cell->real);
	else if (tml_cell_as_integer(kind, cell) < 0)
		tml_buf_put_int(buf, cell->i);
	else
		tml_buf_put_uint(buf, cell->u);
}
