/** Cells as bytes, for sorting. Each function that packs appends to a buffer. */
#pragma once

#include "base/buf.h"
#include "model/table.h"

/**
 * Packs @p cell so that bytes compare as cells do, and no key is the start of another. Null comes
 * last in either direction. In a mixed column, integers come before reals, and those before text.
 */
void tml_pack_key(struct tml_buf *buf, const struct tml_column *column, const struct tml_cell *cell,
		  bool is_descending);

/** Packs @p value as an ascending key. */
void tml_pack_ordinal(struct tml_buf *buf, uint64_t value);

/** Packs @p cell in few bytes, for tml_unpack_cell(). */
void tml_pack_cell(struct tml_buf *buf, const struct tml_column *column,
		   const struct tml_cell *cell);

/** Removes the cell that @p packed ends with. Its text is copied into @p rows. */
struct tml_cell tml_unpack_cell(struct tml_text *packed, struct tml_rows *rows);
