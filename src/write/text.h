/** A table for people: aligned, with units. */
#pragma once

#include "model/table.h"
#include "write/output.h"

#define TML_NO_ROWS_LINE "(no rows)\n"

struct tml_text_style {
	bool has_color;
	/** May be NULL. Once the cursor has ended, how many rows it left out, for the footer. */
	const uint64_t *omitted_rows;
};

/** Writes all of @p cursor, or the rows before its error. The caller flushes @p out. */
struct tml_error *tml_write_text(struct tml_cursor *cursor, struct tml_text_style style,
				 struct tml_output *out);

/** Writes one value as such a table has it, and returns its width. It draws no histogram. */
size_t tml_put_cell(struct tml_buf *buf, const struct tml_column *column,
		    const struct tml_cell *cell);
