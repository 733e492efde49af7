/** What a table is asked for. Tables apply all of it, but for what query/ does to any table. */
#pragma once

#include "model/condition.h"
#include "model/time.h"

/** An empty list allows everything. */
struct tml_id_list {
	const int64_t *ids;
	size_t count;
};

/** Shell patterns, of which any may match. An empty list allows everything. */
struct tml_glob_list {
	const char *const *globs;
	size_t count;
};

struct tml_request {
	struct tml_range range; /**< TML_ALL_TIME unless it is narrowed. */
	struct tml_id_list cpus, pids, tids;
	struct tml_glob_list comms;
	struct tml_glob_list names; /**< Of events. */
	const char *class_name;	    /**< Only events of exactly this name, or NULL. */
	const char *by;		    /**< One of the table's groupings, or NULL. */

	/** The conditions that name no column, for a table with TML_TABLE_READS_FIELDS. */
	const struct tml_condition *field_conditions;
	size_t field_condition_count;
	/** The columns that nobody will read, a bit each by index. They may be left null. */
	uint64_t unused_columns;
	bool nests_as_json; /**< See TML_COLUMN_NESTED. */
	/**
	 * The rows of one name will be merged, so the table works out what cannot be added up: it
	 * pools their percentiles, or makes one row of a file's functions of one name.
	 */
	bool is_by_name;

	/** For `state`: which attributes, or NULL for all, and at which instants. */
	const char *path_glob;
	const int64_t *instants_ns;
	size_t instant_count;

	/** For profiles. */
	const char *measure;		/**< NULL: the profile's default. */
	struct tml_glob_list functions; /**< Only samples with such a function on their stack. */
	const char *callers_of,
		*callees_of;	 /**< For `top`: a function's name or a glob, or NULL. */
	const char *oak_version; /**< For an export to Oaklean's report, or NULL. */
	uint64_t operations;	 /**< How many the samples cover, or 0. */

	/** For a table that has no source: what its rows are made from. */
	void *subject;
};

bool tml_id_list_allows(const struct tml_id_list *list, int64_t id);
bool tml_glob_list_allows(const struct tml_glob_list *list, const char *name);

static inline bool tml_request_filters_threads(const struct tml_request *request)
{
	return request->pids.count || request->tids.count || request->comms.count;
}

/** A thread must pass every filter that is set. */
static inline bool tml_request_allows_thread(const struct tml_request *request, int64_t tid,
					     int64_t pid, const char *name)
{
	return tml_id_list_allows(&request->tids, tid) && tml_id_list_allows(&request->pids, pid) &&
	       tml_glob_list_allows(&request->comms, name);
}

/** The index of `by` in a table's @p groupings. With no `by`, that is 0. */
unsigned tml_request_grouping(const struct tml_request *request, const char *const *groupings);
