/** Asking for a table, the kernel's state or SQL, and reading the rows. */
#ifndef TRACEMILL_RESULT_H
#define TRACEMILL_RESULT_H

#include <tracemill/trace.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Start from `{ .size = sizeof(opts) }`. Zero always means the default. The functions that take it
 * accept NULL, and copy it with all that it points to. A member that is wrong, or does not apply
 * to what is asked, is TML_ERROR_USAGE.
 */
struct tml_query_opts {
	size_t size;
	const char *begin, *end; /**< Such as "+1.5s", "14:03:07" or nanoseconds. */
	const char *duration;	 /**< Such as "20ms". */
	const int64_t *cpus;
	size_t cpu_count;
	const int64_t *pids;
	size_t pid_count;
	const int64_t *tids;
	size_t tid_count;
	const char *const *comms; /**< Globs for the names of threads. */
	const char *const *names; /**< Globs for the names of events. */

	const char *const *where; /**< Each such as "duration_ns>10ms". All must hold. */
	const char *by;		  /**< One of the table's groupings. */
	const char *columns;	  /**< "A,B" */
	const char *sort;	  /**< "A,B:asc,C:desc" */
	uint64_t limit;		  /**< 0: all rows. */

	/* For samples. */
	const char *measure;
	const char *const *functions;  /**< Globs, of which one must be on a sample's stack. */
	const char *callers, *callees; /**< For `top`: a function. */
	uint64_t operations;	       /**< For `ratios`: how many the samples cover. */
};

enum tml_datum_type {
	TML_DATUM_NULL, /**< Unknown, or not applicable. */
	TML_DATUM_INT,
	TML_DATUM_UINT,
	TML_DATUM_REAL,
	TML_DATUM_TEXT,
};

/** The value of a cell or of a field. */
struct tml_datum {
	enum tml_datum_type type;
	uint32_t size; /**< Of `text`, in bytes. */
	union {
		int64_t i;
		uint64_t u;
		double real;
		const char *text; /**< Any bytes; usually UTF-8. No NUL need follow them. */
	};
};

/** It may grow at its end. */
struct tml_column_info {
	const char *name;
	const char *kind;	 /**< As `tracemill tables` has it, such as "duration". */
	const char *unit;	 /**< "ns", "J", "%" or NULL. */
	const char *description; /**< Or NULL. */
	/** Of each cell that is not null. TML_DATUM_NULL: it varies from row to row. */
	enum tml_datum_type type;
	bool is_key; /**< The key columns together identify a row. */
};

/** Rows that are read once, in order. A trace may have several open at a time. */
struct tml_result;

/**
 * Asks for the table @p name. Most of the work is left until the rows are read.
 * @param[out] ret Set only on success. Release it with tml_result_close().
 * @return TML_ERROR_MISSING if the trace lacks what the table needs.
 */
TML_API struct tml_error *tml_trace_table(struct tml_trace *trace, const char *name,
					  const struct tml_query_opts *opts,
					  struct tml_result **ret);

/**
 * Likewise for the kernel's state: `time_ns`, `path` and `value` at each time in the list @p at or,
 * if that is empty, `start_ns`, `end_ns`, `path` and `value` for each interval.
 * @param glob Which attributes, such as "Threads/1234/Status". NULL: all.
 */
TML_API struct tml_error *tml_trace_state(struct tml_trace *trace, const char *glob,
					  const char *const *at, const struct tml_query_opts *opts,
					  struct tml_result **ret);

/**
 * Likewise for SQL whose last statement, and no other, has a result. It runs before this returns.
 * @param opts They narrow every table. `where`, `columns`, `sort` and `limit` are SQL's own job.
 * @return TML_ERROR_QUERY for a wrong statement.
 */
TML_API struct tml_error *tml_trace_sql(struct tml_trace *trace, const char *sql,
					const struct tml_query_opts *opts, struct tml_result **ret);

/** Describes the columns, from @p index 0 until NULL. It lives as long as @p result. */
TML_API const struct tml_column_info *tml_result_column(const struct tml_result *result,
							size_t index);

/**
 * Reads a row. After an error, only close the result; the rows before it are good.
 * @param[out] ret A datum for each column, which lives until the next call. NULL after the last.
 */
TML_API struct tml_error *tml_result_next(struct tml_result *result, const struct tml_datum **ret);

/** Accepts NULL. */
TML_API void tml_result_close(struct tml_result *result);

#ifdef __cplusplus
}
#endif

#endif
