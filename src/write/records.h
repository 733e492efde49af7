/** A table for programs: complete and exact. */
#pragma once

#include "model/table.h"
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
