#include "sql/catalog.h"

#include "kernel/tables.h"
#include "query/events/columns.h"
#include "query/query.h"
#include "query/registry.h"
#include "query/tables.h"

enum {
	SORT_MEMORY = 6 << 20 // for a table's own order; a query may have several open
};

const char *const tml_sql_parameter_names[TML_SQL_PARAMETER_COUNT] = {
	[TML_SQL_BEGIN] = "arg_begin",	   [TML_SQL_END] = "arg_end",
	[TML_SQL_TID] = "arg_tid",	   [TML_SQL_PID] = "arg_pid",
	[TML_SQL_CPU] = "arg_cpu",	   [TML_SQL_COMM] = "arg_comm",
	[TML_SQL_MEASURE] = "arg_measure", [TML_SQL_FUNCTION] = "arg_function",
	[TML_SQL_CALLERS] = "arg_callers", [TML_SQL_CALLEES] = "arg_callees",
};

static struct tml_error *add_relation(struct tml_sql *sql, char *name,
				      struct tml_sql_relation relation)
{
	if (!name)
		return tml_error_nomem();
	for (char *sign = name; (sign = strpbrk(sign, "-:"));)
		*sign = '_';
	relation.sql = sql;
	relation.name = tml_names_claim(&sql->relation_names, name);
	return relation.name && tml_vec_push(&sql->relations, relation) ? NULL : tml_error_nomem();
}

static struct tml_error *add_table(struct tml_sql *sql, const struct tml_table *table)
{
	struct tml_sql_relation plain = { .table = table };
	for (const char *const *by = table->groupings; by && *by; by++) {
		if (sql->request.by && strcmp(sql->request.by, *by) == 0)
			plain.by = *by;
		TML_TRY(add_relation(sql,
				     tml_arena_printf(&sql->arena, "%s_by_%s", table->name, *by),
				     (struct tml_sql_relation){ .table = table, .by = *by }));
	}
	return add_relation(sql, tml_arena_strdup(&sql->arena, table->name), plain);
}

static struct tml_error *add_classes(struct tml_sql *sql)
{
	TML_AUTO(tml_intern_deinit) struct tml_intern seen = { 0 };
	for (size_t i = 0; i < sql->source->class_count; i++) {
		const char *name = sql->source->classes[i].name;
		size_t known = seen.texts.count;
		uint32_t id = tml_intern_add(&seen, tml_text_of(name));
		if (!id)
			return tml_error_nomem();
		if (id > known)
			TML_TRY(add_relation(
				sql, tml_arena_strdup(&sql->arena, name),
				(struct tml_sql_relation){ .table = &tml_event_class_table,
							   .class_name = name }));
	}
	return NULL;
}

struct tml_error *tml_sql_catalog_init(struct tml_sql *sql)
{
	// No kind of event may hide these of SQLite's, or be hidden by them.
	static const char *const reserved[] = {
		"json_each",	      "json_tree",	    "sqlite_master",
		"sqlite_schema",      "sqlite_temp_master", "sqlite_temp_schema",
		"pragma_table_xinfo", "pragma_table_info",  "pragma_function_list",
	};
	for (size_t i = 0; i < TML_COUNT(reserved); i++) {
		if (!tml_names_claim(&sql->relation_names, reserved[i]))
			return tml_error_nomem();
	}
	bool knows_grouping = !sql->request.by;
	for (const struct tml_table *const *table = tml_tables; *table; table++) {
		TML_TRY(add_table(sql, *table));
		knows_grouping |= sql->relations.data[sql->relations.count - 1].by != NULL;
	}
	if (!knows_grouping)
		return tml_error_new(TML_ERROR_USAGE,
				     "no table can be grouped by '%s'; 'tracemill tables' lists "
				     "the groupings of each",
				     sql->request.by);
	return add_classes(sql);
}

struct tml_request tml_sql_relation_request(const struct tml_sql_relation *relation)
{
	struct tml_request request = relation->sql->request;
	request.by = relation->by;
	request.class_name = relation->class_name;
	return request;
}

static bool is_of_events(const struct tml_table *table)
{
	return table == &tml_events_table || table == &tml_event_class_table;
}

static struct tml_error *open_table(const struct tml_sql_relation *relation,
				    const struct tml_request *request, struct tml_cursor **ret)
{
	const struct tml_table *table = relation->table;
	struct tml_source *source = relation->sql->source;
	if (is_of_events(table)) { // there is nothing to load or sort, and each copy would count
		TML_TRY(tml_table_check(table, source));
		return tml_table_open(table, source, request, ret);
	}
	struct tml_query query = TML_WHOLE_TABLE;
	query.request = *request;
	query.request.unused_columns = 0; // its order may need them
	query.sort_memory = SORT_MEMORY;
	return tml_query_run(&query, table, source, ret);
}

struct tml_error *tml_sql_relation_open(const struct tml_sql_relation *relation,
					const struct tml_request *request, struct tml_cursor **ret)
{
	if (relation->table != &tml_state_table)
		return open_table(relation, request, ret);
	struct tml_state_index *index;
	TML_TRY(tml_sql_state_index(relation->sql, &index));
	return tml_state_cursor_open(index, request, ret);
}

static int find(const struct tml_sql_relation *relation, const char *name)
{
	return tml_column_find(relation->columns, relation->column_count, name);
}

/** Whether a range only chooses among the rows of @p table, by their start. */
static bool is_log(const struct tml_table *table)
{
	return table == &tml_syscall_log_table || table == &tml_interrupt_log_table ||
	       table == &tml_wakeups_table || table == &tml_sched_slices_table;
}

static void assign_roles(struct tml_sql_relation *relation)
{
	const struct tml_table *table = relation->table;
	struct tml_sql_roles roles = { -1, -1, -1, -1, -1, -1, false, false };
	relation->row_count = find(relation, "start_ns") >= 0 ? 1e5 : 1e3;
	if (is_of_events(table)) {
		roles.begin = roles.end = TML_EVENT_TIME_COLUMN;
		roles.cpu = TML_EVENT_CPU_COLUMN;
		roles.tid = TML_EVENT_TID_COLUMN;
		roles.class_name = relation->class_name ? -1 : find(relation, "name");
		roles.seeks = roles.is_in_time_order = true;
		relation->row_count = relation->class_name ? 1e6 : 1e7;
	} else if (table == &tml_state_table) {
		roles.begin = find(relation, "start_ns");
		roles.end = find(relation, "end_ns");
		roles.path = find(relation, "path");
		roles.seeks = true;
		relation->row_count = 1e7;
	} else if (is_log(table)) {
		roles.begin = roles.end = find(relation, "start_ns");
		relation->row_count = 1e6;
	}
	relation->roles = roles;
}

/** The first are those that a call such as top('time') gives. */
static void assign_parameters(struct tml_sql_relation *relation)
{
	static const enum tml_sql_parameter
		of_events[] = { TML_SQL_BEGIN, TML_SQL_END, TML_SQL_TID,
				TML_SQL_PID,   TML_SQL_CPU, TML_SQL_COMM },
		of_path[] = { TML_SQL_TID, TML_SQL_BEGIN, TML_SQL_END },
		of_samples[] = { TML_SQL_MEASURE, TML_SQL_BEGIN,  TML_SQL_END,	TML_SQL_TID,
				 TML_SQL_PID,	  TML_SQL_CPU,	  TML_SQL_COMM, TML_SQL_FUNCTION,
				 TML_SQL_CALLERS, TML_SQL_CALLEES };
	if (relation->table == &tml_critical_path_table) {
		relation->parameters = of_path;
		relation->parameter_count = TML_COUNT(of_path);
	} else if (relation->table->flags & TML_TABLE_OF_SAMPLES) {
		relation->parameters = of_samples;
		relation->parameter_count = TML_COUNT(of_samples);
	} else {
		relation->parameters = of_events;
		relation->parameter_count = TML_COUNT(of_events);
	}
}

struct tml_error *tml_sql_relation_describe(struct tml_sql_relation *relation)
{
	if (relation->columns)
		return NULL;
	const struct tml_table *table = relation->table;
	const struct tml_request request = tml_sql_relation_request(relation);
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(open_table(relation, &request, &cursor));
	struct tml_arena *arena = &relation->sql->arena;
	struct tml_column *columns = tml_arena_array(arena, cursor->column_count, sizeof(*columns));
	if (!columns)
		return tml_error_nomem();
	for (size_t i = 0; i < cursor->column_count; i++) {
		const struct tml_column *column = &cursor->columns[i];
		int listed = tml_column_find(table->columns, table->column_count, column->name);
		// An argument may choose another measure.
		bool is_amount = listed >= 0 && table->columns[listed].kind == TML_COLUMN_AMOUNT;
		columns[i] = (struct tml_column){ tml_arena_strdup(arena, column->name),
						  is_amount ? TML_COLUMN_AMOUNT : column->kind,
						  column->flags, NULL };
		if (!columns[i].name)
			return tml_error_nomem();
	}
	relation->columns = columns;
	relation->column_count = cursor->column_count;
	assign_roles(relation);
	assign_parameters(relation);
	return NULL;
}
