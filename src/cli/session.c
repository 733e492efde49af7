#include "cli/session.h"

#include <inttypes.h>

#include "base/suggest.h"
#include "base/workers.h"
#include "export/export.h"
#include "query/asking.h"
#include "query/live.h"
#include "query/open.h"
#include "record/target.h"
#include "write/records.h"
#include "write/text.h"

enum {
	DEFAULT_TEXT_ROWS = 20
};

static struct tml_error *read_ids(struct tml_session *session, enum tml_flag_id flag,
				  struct tml_id_list *ret)
{
	return tml_read_ids(tml_flags[flag].name, tml_args_all(session->args, flag),
			    &session->arena, ret);
}

static struct tml_glob_list globs_of(const struct tml_args *args, enum tml_flag_id flag)
{
	return (struct tml_glob_list){ args->values[flag].data, args->values[flag].count };
}

struct tml_error *tml_read_count(const struct tml_args *args, enum tml_flag_id flag, uint64_t most,
				 uint64_t *ret)
{
	const char *text = tml_args_get(args, flag), *rest = text;
	if (!text || (tml_take_decimal(&rest, most, ret) && !*rest && *ret))
		return NULL;
	return tml_error_new(TML_ERROR_USAGE, "%s takes a number from 1 to %" PRIu64 ", not '%s'",
			     tml_flags[flag].name, most, text);
}

static struct tml_error *read_request(struct tml_session *session)
{
	const struct tml_args *args = session->args;
	struct tml_request *request = &session->query.request;
	request->comms = globs_of(args, TML_FLAG_COMM);
	request->names = globs_of(args, TML_FLAG_NAME);
	request->by = tml_args_get(args, TML_FLAG_BY);
	request->measure = tml_args_get(args, TML_FLAG_MEASURE);
	request->functions = globs_of(args, TML_FLAG_FUNCTION);
	request->callers_of = tml_args_get(args, TML_FLAG_CALLERS);
	request->callees_of = tml_args_get(args, TML_FLAG_CALLEES);
	request->oak_version = tml_args_get(args, TML_FLAG_OAK_VERSION);
	TML_TRY(tml_read_count(args, TML_FLAG_OPERATIONS, INT64_MAX, &request->operations));
	TML_TRY(read_ids(session, TML_FLAG_CPU, &request->cpus));
	TML_TRY(read_ids(session, TML_FLAG_PID, &request->pids));
	return read_ids(session, TML_FLAG_TID, &request->tids);
}

static struct tml_error *read_query(struct tml_session *session)
{
	const struct tml_args *args = session->args;
	struct tml_query *query = &session->query;
	*query = TML_WHOLE_TABLE;
	query->columns = tml_args_get(args, TML_FLAG_COLUMNS);
	query->sort = tml_args_get(args, TML_FLAG_SORT);
	struct tml_strings wheres = tml_args_all(args, TML_FLAG_WHERE);
	TML_TRY(tml_read_conditions(wheres, &session->arena, &session->conditions));
	query->conditions = session->conditions;
	query->condition_count = wheres.count;

	const char *limit = tml_args_get(args, TML_FLAG_LIMIT), *rest = limit;
	if (limit && strcmp(limit, "all") != 0 &&
	    (!tml_take_decimal(&rest, UINT64_MAX, &query->limit) || *rest))
		return tml_error_new(TML_ERROR_USAGE,
				     "--limit takes a number of rows or 'all', not '%s'", limit);
	query->request.nests_as_json = session->format == TML_FORMAT_JSON;
	return read_request(session);
}

static struct tml_error *read_options(struct tml_session *session)
{
	const struct tml_args *args = session->args;
	uint64_t jobs = 0;
	TML_TRY(tml_read_count(args, TML_FLAG_JOBS, TML_MAX_JOBS, &jobs));
	TML_TRY(tml_check_path_maps(tml_args_all(args, TML_FLAG_PATH_MAP)));
	session->options = (struct tml_options){
		.jobs = (uint32_t)jobs,
		.salvage = tml_args_get(args, TML_FLAG_SALVAGE) != NULL,
		.no_cache = tml_args_get(args, TML_FLAG_NO_CACHE) != NULL,
		.cache_dir = tml_args_get(args, TML_FLAG_CACHE_DIR),
		.monitor = tml_console_monitor(session->console),
		.metadata = tml_args_get(args, TML_FLAG_METADATA),
		.arch = tml_args_get(args, TML_FLAG_ARCH),
		.span_rules = tml_args_all(args, TML_FLAG_SPAN_RULE),
		.project = tml_args_get(args, TML_FLAG_PROJECT),
		.energy_logs = tml_args_all(args, TML_FLAG_ENERGY),
		.toc = tml_args_get(args, TML_FLAG_TOC),
		.path_maps = tml_args_all(args, TML_FLAG_PATH_MAP),
		.symfs = tml_args_get(args, TML_FLAG_SYMFS),
		.kallsyms = tml_args_get(args, TML_FLAG_KALLSYMS),
		.no_inline = tml_args_get(args, TML_FLAG_NO_INLINE) != NULL,
	};
	return NULL;
}

const char *const tml_format_names[] = {
	[TML_FORMAT_TEXT] = "text",
	[TML_FORMAT_TSV] = "tsv",
	[TML_FORMAT_CSV] = "csv",
	[TML_FORMAT_JSON] = "json",
	[TML_FORMAT_BABELTRACE] = "babeltrace",
	NULL,
};

struct tml_error *tml_read_format(const char *name, enum tml_format *ret)
{
	struct tml_suggestion suggestion = { .typed = name };
	for (enum tml_format format = 0; tml_format_names[format]; format++) {
		if (strcmp(tml_format_names[format], name) == 0) {
			*ret = format;
			return NULL;
		}
		tml_suggestion_offer(&suggestion, tml_format_names[format]);
	}
	struct tml_error *err = tml_error_new(TML_ERROR_USAGE, "there is no format '%s'", name);
	for (const struct tml_exporter *const *exporter = tml_exporters; *exporter; exporter++) {
		if (strcmp((*exporter)->name, name) == 0)
			return tml_error_suffix(err, " here; write 'tracemill export --to %s'",
						name);
	}
	return tml_suggestion_add(&suggestion, err, "use text, tsv, csv or json");
}

struct tml_error *tml_session_read_flags(struct tml_session *session)
{
	const char *format = tml_args_get(session->args, TML_FLAG_FORMAT);
	if (format)
		TML_TRY(tml_read_format(format, &session->format));
	TML_TRY(read_options(session));
	return read_query(session);
}

static struct tml_error *read_range(struct tml_session *session)
{
	struct tml_range_text text = {
		.begin = tml_args_get(session->args, TML_FLAG_BEGIN),
		.end = tml_args_get(session->args, TML_FLAG_END),
		.duration = tml_args_get(session->args, TML_FLAG_DURATION),
	};
	return tml_request_read_range(&session->query.request, session->source, text);
}

static struct tml_error *forbid_profile_flags(const struct tml_session *session, const char *what,
					      bool allows_energy)
{
	for (enum tml_flag_id flag = 0; flag < TML_FLAG_COUNT; flag++) {
		if (tml_flags[flag].group & TML_FLAGS_PROFILE &&
		    !(allows_energy && flag == TML_FLAG_ENERGY))
			TML_TRY(tml_args_forbid(session->args, flag, what));
	}
	return NULL;
}

struct tml_error *tml_session_open(struct tml_session *session, const char *path)
{
	size_t count = 1 + session->args->values[TML_FLAG_WITH].count;
	const char **paths = tml_arena_array(&session->arena, count, sizeof(*paths));
	if (!paths)
		return tml_error_nomem();
	paths[0] = path;
	for (size_t i = 1; i < count; i++)
		paths[i] = session->args->values[TML_FLAG_WITH].data[i - 1];
	TML_TRY(tml_source_open(paths, count, &session->options, &session->source));
	if (!tml_source_has_samples(session->source))
		TML_TRY(forbid_profile_flags(session, "a trace with no samples", true));
	return read_range(session);
}

struct tml_error *tml_session_follow(struct tml_session *session, const char *url)
{
	TML_TRY(tml_args_forbid(session->args, TML_FLAG_WITH, "a live session"));
	TML_TRY(tml_args_forbid(session->args, TML_FLAG_METADATA, "a live session"));
	TML_TRY(tml_args_forbid(session->args, TML_FLAG_ARCH, "a live session"));
	TML_TRY(forbid_profile_flags(session, "a live session", false));
	session->options.monitor.cancel = tml_console_catch_interrupts();
	TML_TRY(tml_live_open(url, &session->options, &session->source));
	return session->source ? read_range(session) : NULL;
}

struct tml_error *tml_session_event_request(struct tml_session *session, struct tml_request *ret)
{
	*ret = session->query.request;
	return tml_request_filter_events(ret, session->source, session->conditions,
					 session->query.condition_count);
}

static struct tml_error *print_text(struct tml_session *session, const struct tml_table *table)
{
	uint64_t omitted_rows = 0;
	struct tml_query query = session->query;
	query.hides_details = true;
	if (!(table->flags & TML_TABLE_LISTING) && !tml_args_get(session->args, TML_FLAG_LIMIT)) {
		query.limit = DEFAULT_TEXT_ROWS;
		query.omitted_rows = &omitted_rows;
	}
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_query_run(&query, table, session->source, &cursor));
	struct tml_text_style style = { session->console->has_color, &omitted_rows };
	return tml_write_text(cursor, style, &session->console->out);
}

static struct tml_error *print_records(struct tml_session *session, const struct tml_table *table,
				       enum tml_record_format format)
{
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_query_run(&session->query, table, session->source, &cursor));
	return tml_write_records(cursor, format, session->console->is_terminal,
				 &session->console->out);
}

struct tml_error *tml_session_check_flags(const struct tml_session *session,
					  const struct tml_table *table)
{
	const struct tml_source *source = session->source;
	if (table->flags & TML_TABLE_OF_SAMPLES && !(table->flags & TML_TABLE_READS_OPERATIONS))
		TML_TRY(tml_args_forbid(session->args, TML_FLAG_OPERATIONS, table->name));
	if (source && tml_source_has_events(source) &&
	    (tml_table_is_of_events(table) || !tml_source_has_samples(source)))
		TML_TRY(forbid_profile_flags(session, "a table of events",
					     table->flags & TML_TABLE_READS_ENERGY));
	return NULL;
}

struct tml_error *tml_session_print(struct tml_session *session, const struct tml_table *table)
{
	TML_TRY(tml_session_check_flags(session, table));
	switch (session->format) {
	case TML_FORMAT_TEXT:
		return print_text(session, table);
	case TML_FORMAT_TSV:
		return print_records(session, table, TML_RECORDS_TSV);
	case TML_FORMAT_CSV:
		return print_records(session, table, TML_RECORDS_CSV);
	case TML_FORMAT_JSON:
		return print_records(session, table, TML_RECORDS_JSON);
	default:
		return tml_error_new(TML_ERROR_USAGE, "only 'tracemill events' has that format; "
						      "use text, tsv, csv or json");
	}
}

static void close_target(struct tml_session *session)
{
	struct tml_target *target = session->target;
	tml_target_finish(target);
	session->console->status = target->status;
	if (target->failed_to_start)
		session->console->failure_status = target->status;
	tml_target_close(target);
}

void tml_session_deinit(struct tml_session *session)
{
	if (session->target)
		close_target(session);
	tml_source_close(session->source);
	tml_arena_deinit(&session->arena);
}
