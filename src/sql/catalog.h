/** The tables of a source, as SQL names and declares them. */
#pragma once

#include "sql/database.h"

/** What a hidden column stands for. Each takes the place of the flag of its name. */
enum tml_sql_parameter {
	TML_SQL_BEGIN,
	TML_SQL_END,
	TML_SQL_TID,
	TML_SQL_PID,
	TML_SQL_CPU,
	TML_SQL_COMM,
	TML_SQL_MEASURE,
	TML_SQL_FUNCTION,
	TML_SQL_CALLERS,
	TML_SQL_CALLEES,
	TML_SQL_PARAMETER_COUNT,
};

extern const char *const tml_sql_parameter_names[TML_SQL_PARAMETER_COUNT];

/**
 * The columns on which a constraint may narrow the request, since that only leaves out rows which
 * the constraint would, and changes no other. -1: there is none.
 */
struct tml_sql_roles {
	int begin, end; /**< A least value of the first begins the range; a greatest ends it. */
	int cpu, tid, class_name, path;
	bool seeks; /**< A short range is quick to read. */
	bool is_in_time_order;
};

struct tml_sql_relation {
	struct tml_sql *sql;
	const char *name;
	const struct tml_table *table;
	const char *by, *class_name; /**< For the request. Either may be NULL. */

	// The rest is known once it is described.
	const struct tml_column *columns;
	size_t column_count;
	const enum tml_sql_parameter *parameters; /**< The hidden columns, after the others. */
	size_t parameter_count;
	struct tml_sql_roles roles;
	double row_count; /**< A guess, for the planner. */
};

/** Fills the `relations` of @p sql. It reads nothing. */
struct tml_error *tml_sql_catalog_init(struct tml_sql *sql);

/** Learns its columns, once. It fails if the source lacks what the table needs. */
struct tml_error *tml_sql_relation_describe(struct tml_sql_relation *relation);

/** What it is asked for when the query says nothing. */
struct tml_request tml_sql_relation_request(const struct tml_sql_relation *relation);

/** The cursor's columns are to be found by name. @p request outlives it. */
struct tml_error *tml_sql_relation_open(const struct tml_sql_relation *relation,
					const struct tml_request *request, struct tml_cursor **ret);
