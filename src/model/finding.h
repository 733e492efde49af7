/** The rows of `overview` and `info`, to which each analysis adds what it finds worth saying. */
#pragma once

#include "model/table.h"

enum {
	TML_FINDING_COLUMN_COUNT = 4
};

extern const struct tml_column tml_finding_columns[TML_FINDING_COLUMN_COUNT];

struct tml_finding {
	const char *topic;
	bool has_time;
	int64_t time_ns;
	const char *command; /**< Copied. May be NULL. */
};

void tml_finding_add(struct tml_rows *rows, struct tml_finding finding, const char *format, ...)
	TML_PRINTF(3, 4);

/** Adds a row of `info`: a key and a value. */
void tml_fact_add(struct tml_rows *rows, const char *key, enum tml_column_kind kind,
		  struct tml_cell value);
void tml_fact_add_count(struct tml_rows *rows, const char *key, uint64_t count);

/** Adds `first_ns`, `last_ns` and `duration_ns`. */
void tml_fact_add_bounds(struct tml_rows *rows, struct tml_bounds bounds);
