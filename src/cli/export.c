#include "export/export.h"
#include "base/draft.h"
#include "cli/command.h"
#include "cli/paths.h"
#include "query/profiles.h"
#include "query/tables.h"
#include "sql/sql.h"

struct job {
	struct tml_session *session;
	const struct tml_exporter *exporter;
	const struct tml_table *table; // NULL unless the user named one
	const char *output;
};

static struct tml_error *check_flags(const struct tml_args *args,
				     const struct tml_exporter *exporter)
{
	static const enum tml_flag_id of_tables[] = { TML_FLAG_SQL, TML_FLAG_BY, TML_FLAG_COLUMNS,
						      TML_FLAG_SORT, TML_FLAG_LIMIT };
	for (size_t i = 0; i < TML_COUNT(of_tables) && !exporter->write_table; i++)
		TML_TRY(tml_args_forbid(args, of_tables[i], exporter->name));
	if (!exporter->write)
		TML_TRY(tml_args_forbid(args, TML_FLAG_OAK_VERSION, exporter->name));
	if (!exporter->write && !exporter->write_report)
		return NULL;
	TML_TRY(tml_args_forbid(args, TML_FLAG_NAME, exporter->name));
	return tml_args_forbid(args, TML_FLAG_WHERE, exporter->name);
}

static struct tml_error *open_result(const struct job *job, const char *text,
				     struct tml_cursor **ret)
{
	static const enum tml_flag_id clauses[] = {
		TML_FLAG_NAME,	  TML_FLAG_WHERE, TML_FLAG_BY,
		TML_FLAG_COLUMNS, TML_FLAG_SORT,  TML_FLAG_LIMIT
	};
	struct tml_session *session = job->session;
	if (job->table)
		return tml_error_new(TML_ERROR_USAGE, "give either TABLE or --sql, not both");
	for (size_t i = 0; i < TML_COUNT(clauses); i++)
		TML_TRY(tml_args_forbid(session->args, clauses[i],
					"--sql, whose query can say it"));
	return tml_sql_run(session->source, &session->query.request, text, ret);
}

static struct tml_error *open_rows(const struct job *job, struct tml_cursor **ret)
{
	struct tml_session *session = job->session;
	session->query.request.nests_as_json = true;
	const char *text = tml_args_get(session->args, TML_FLAG_SQL);
	if (text)
		return open_result(job, text, ret);
	session->query.sort_memory /= 4; // to leave room for the row groups
	if (!job->table && !tml_source_has_events(session->source))
		return tml_error_new(TML_ERROR_USAGE,
				     "%s: it is a profile, with no events; name a table before it, "
				     "such as top, or add --sql",
				     session->source->path);
	const struct tml_table *table = job->table ? job->table : &tml_events_table;
	if (table != &tml_events_table && table != &tml_event_counts_table)
		TML_TRY(tml_args_forbid(session->args, TML_FLAG_NAME, table->name));
	TML_TRY(tml_session_check_flags(session, table));
	return tml_query_run(&session->query, table, session->source, ret);
}

static struct tml_error *write_stream(const struct job *job, struct tml_output *out)
{
	struct tml_session *session = job->session;
	if (job->exporter->write) {
		TML_TRY(tml_source_load_samples(session->source));
		return tml_export(job->exporter, session->source, &session->query.request, out);
	}
	if (job->exporter->write_table) {
		TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
		TML_TRY(open_rows(job, &cursor));
		TML_TRY(job->exporter->write_table(session->source, &cursor, out));
	} else if (job->exporter->write_report) {
		TML_TRY(job->exporter->write_report(session->source, &session->query.request,
						    &session->console->warnings, out));
		TML_TRY(tml_console_flush(session->console));
	} else {
		struct tml_request request;
		TML_TRY(tml_session_event_request(session, &request));
		TML_TRY(job->exporter->write_trace(session->source, &request, out));
	}
	return tml_output_flush(out);
}

static struct tml_error *write_file(const struct job *job)
{
	TML_AUTO(tml_draft_close) struct tml_draft draft = TML_NO_DRAFT;
	TML_TRY(tml_draft_open(&draft, job->output));
	TML_AUTO(tml_output_deinit) struct tml_output out = { .fd = draft.fd, .name = job->output };
	TML_TRY(write_stream(job, &out));
	return tml_draft_publish(&draft);
}

static struct tml_error *draft_folder(const struct job *job)
{
	struct tml_source *source = job->session->source;
	struct tml_request request;
	TML_TRY(tml_session_event_request(job->session, &request));
	TML_AUTO(tml_folder_draft_close) struct tml_folder_draft draft = { 0 };
	TML_TRY(tml_folder_draft_open(&draft, job->output));
	struct tml_error *err = job->exporter->write_folder(source, &request, draft.temporary);
	TML_TRY(tml_folder_draft_blame(&draft, err));
	TML_TRY(tml_check_cancel(&source->options.monitor));
	return tml_folder_draft_publish(&draft);
}

/** Unlike a file's draft, a folder's has a name, and so would outlast Ctrl-C. */
static struct tml_error *write_folder(const struct job *job)
{
	job->session->source->options.monitor.cancel = tml_console_catch_interrupts();
	struct tml_error *err = draft_folder(job);
	if (err)
		tml_console_obey_interrupt(job->session->console);
	return err;
}

static struct tml_error *choose_table(struct job *job, const char *const *operands)
{
	if (!job->exporter->write_table)
		return tml_error_new(TML_ERROR_USAGE,
				     "%s is made from one PATH and no table; add more inputs with "
				     "--with, and name the output with -o",
				     job->exporter->name);
	return tml_read_table_operand("export", operands, &job->table);
}

static struct tml_error *refuse_printed_format(const char *name)
{
	for (const char *const *format = tml_format_names; *format; format++) {
		if (strcmp(*format, name) == 0)
			return tml_error_new(TML_ERROR_USAGE,
					     "nothing is exported to '%s'; redirect the output of "
					     "'tracemill events' or 'report' with --format %s",
					     name, name);
	}
	return NULL;
}

static struct tml_error *run(struct tml_session *session, const char *const *operands, size_t count)
{
	const char *format = tml_args_get(session->args, TML_FLAG_TO), *path = operands[count - 1];
	if (!format)
		return tml_error_new(
			TML_ERROR_USAGE,
			"--to FORMAT is missing; 'tracemill help export' lists the formats");
	struct job job = { session, .output = tml_args_get(session->args, TML_FLAG_OUTPUT) };
	TML_TRY(refuse_printed_format(format));
	TML_TRY(tml_exporter_find(format, &job.exporter));
	TML_TRY(check_flags(session->args, job.exporter));
	if (count > 1)
		TML_TRY(choose_table(&job, operands));
	bool is_to_file = !tml_is_standard_output(job.output);
	if (!is_to_file && job.exporter->write_folder)
		return tml_error_new(TML_ERROR_USAGE, "%s is written as a folder; add -o FOLDER",
				     job.exporter->name);
	if (!is_to_file && session->console->is_terminal)
		return tml_error_new(TML_ERROR_USAGE,
				     "an export is not for a terminal; add -o FILE");
	TML_TRY(tml_session_open(session, path));
	TML_TRY(tml_protect_inputs(session->args, path, session->source->input, job.output));
	if (job.exporter->write_folder)
		return write_folder(&job);
	return is_to_file ? write_file(&job) : write_stream(&job, &session->console->out);
}

static const struct tml_example examples[] = {
	{ "my-trace --to parquet -o events.parquet", "all events, for DuckDB or pandas" },
	{ "syscall-log my-trace --to parquet -o calls.parquet", "any table, likewise" },
	{ "my-trace --to perfetto -o my.pftrace", "a timeline, for Perfetto's UI" },
	{ "my-trace --to parquet --sql 'select * from sched_switch' -o switches.parquet",
	  "one kind of event, with a column for each field" },
	{ "my-trace --to html -o report.html", "one page, to attach to a bug" },
	{ "my-trace --to ctf --begin +2s --duration 50ms -o cut",
	  "a small trace, for a bug report" },
	{ "perf.data --to svg -o flames.svg", "a flame graph, to open in a browser" },
	{ "app.cpuprofile --to oak --project . --energy app.mcollection -o app.oak",
	  "time and energy by function, for Oaklean's tools" },
	{ 0 },
};

const struct tml_command tml_export_command = {
	.name = "export",
	.operands = "[TABLE] PATH",
	.min_operands = 1,
	.max_operands = 2,
	.flag_groups = TML_FLAGS_SELECTION | TML_FLAGS_INPUT | TML_FLAGS_EXPORT | TML_FLAGS_PROFILE,
	.summary = "a flame graph, or a file for another tool",
	.details = "Writes a profile in the format of --to: svg, a flame graph; folded, a line for "
		   "each stack; pprof; or oak or oak-json, an Oaklean report. "
		   "--to parquet writes TABLE, --sql, or else the events. "
		   "--to perfetto writes a timeline of a trace or a profile. "
		   "--to html writes a report on either. "
		   "--to ctf cuts a trace, by time and by the filters of events, into a folder. "
		   "The output appears whole or not at all.",
	.examples = examples,
	.run = run,
};
