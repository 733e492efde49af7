/** The rows of `overview` and `info`, to which each analysis adds what it finds worth saying. */
#pragma once

#include "model/table.h"

enum {
	TML_FINDING_COLUMN_COUNT = 7
};

extern const struct tml_column tml_finding_columns[TML_FINDING_COLUMN_COUNT];

struct tml_finding {
	const char *topic;
	const char *command;		      /**< Copied. May be NULL. */
	struct tml_cell start, end, tid, cpu; /**< Its place, as far as it has one. */
};

void tml_finding_add(struct tml_rows *rows, struct tml_finding finding, const char *format, ...)
	TML_PRINTF(3, 4);

/** Adds a row of `info`: a key and a value. */
void tml_fact_add(struct tml_rows *rows, const char *key, enum tml_column_kind kind,
		  struct tml_cell value);
void tml_fact_add_count(struct tml_rows *rows, const char *key, uint64_t count);

/** Adds `first_ns`, `last_ns` and `duration_ns`. */
void tml_fact_add_bounds(struct tml_rows *rows, struct tml_bounds bounds);
