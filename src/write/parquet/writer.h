/** A table as a Parquet file. */
#pragma once

#include "model/table.h"
#include "write/output.h"

/**
 * Writes all rows of @p cursor, and leaves the last flush to the caller. A column whose cells state
 * their kinds becomes text, and one with TML_COLUMN_NESTED must hold JSON. After an error there is
 * no footer, so no reader takes the part for the whole.
 * @param jobs Above 1, a second thread encodes. The bytes are the same.
 */
struct tml_error *tml_write_parquet(struct tml_cursor *cursor, uint32_t jobs,
				    struct tml_output *out);
