#include "cli/explanation.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/units.h"
#include "cli/overview.h"
#include "kernel/tables.h"
#include "kernel/why/summary.h"
#include "model/cell.h"
#include "model/rows.h"
#include "write/escape.h"
#include "write/layout.h"
#include "write/text.h"

enum {
	DEFAULT_STALLS = 8
};

static void put_line(struct tml_session *session, const char *format, ...) TML_PRINTF(2, 3);

static void put_line(struct tml_session *session, const char *format, ...)
{
	struct tml_buf *out = &session->console->out.buf;
	TML_AUTO_FREE char *line = NULL;
	va_list args;
	va_start(args, format);
	if (vasprintf(&line, format, args) < 0)
		line = NULL;
	va_end(args);
	out->failed |= !line;
	tml_escape_terminal(out, tml_text_of(line ? line : ""));
	tml_buf_putc(out, '\n');
}

/** Prints @p rows under @p title, less the columns that are empty. */
static struct tml_error *put_section(struct tml_session *session, const char *title,
				     const struct tml_column *columns, const struct tml_rows *rows)
{
	TML_AUTO(tml_vec_deinit) TML_VEC(struct tml_column) shown = { 0 };
	TML_AUTO(tml_rows_deinit) struct tml_rows copy = { .count = rows->count };
	bool is_whole = !rows->failed;
	for (size_t i = 0; is_whole && i < rows->count * rows->width; i++) {
		const struct tml_column *column = &columns[i % rows->width];
		if (tml_column_is_worth_showing(column, rows, i % rows->width))
			is_whole = tml_vec_push(&copy.cells, rows->cells.data[i]) &&
				   (i >= rows->width || tml_vec_push(&shown, *column));
	}
	if (!is_whole || !rows->count)
		return is_whole ? NULL : tml_error_nomem();
	copy.width = shown.count;
	struct tml_console *console = session->console;
	tml_buf_putc(&console->out.buf, '\n');
	tml_layout_bold(&console->out.buf, tml_text_of(title), console->has_color);
	tml_buf_putc(&console->out.buf, '\n');
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_cursor_of_rows(shown.data, &copy, &cursor));
	return tml_write_text(cursor, (struct tml_text_style){ 0 }, &console->out);
}

/** @param typical May be NULL. */
static struct tml_error *put_states(struct tml_session *session,
				    const struct tml_explanation *subject,
				    const struct tml_explanation *typical)
{
	static const struct tml_column columns[] = {
		{ "duration_ns", TML_COLUMN_DURATION, 0, "on the path" },
		{ "percent", TML_COLUMN_PERCENT, 0, "of the path" },
		{ "typical_ns", TML_COLUMN_DURATION, 0, "on the path of a typical span" },
		{ "state", TML_COLUMN_TEXT, 0, "what it went to" },
	};
	const uint64_t *ns_in = subject->summary.ns_in;
	uint64_t total_ns = tml_elapsed(subject->path.range.begin_ns, subject->path.range.end_ns);
	TML_AUTO(tml_rows_deinit) struct tml_rows rows = { .width = TML_COUNT(columns) };
	for (size_t i = 0; i < TML_PATH_STATE_COUNT; i++) {
		enum tml_path_state state = subject->summary.ranking[i];
		uint64_t typical_ns = typical ? typical->summary.ns_in[state] : 0;
		const struct tml_cell row[] = {
			tml_cell_uint(ns_in[state]),
			tml_cell_if(total_ns,
				    tml_cell_real(100 * (double)ns_in[state] / (double)total_ns)),
			tml_cell_if(typical, tml_cell_uint(typical_ns)),
			tml_cell_string(tml_path_state_name(state)),
		};
		if (ns_in[state] || typical_ns)
			tml_rows_add(&rows, row);
	}
	return put_section(session, "Where the time went", columns, &rows);
}

static void put_choice(struct tml_session *session, const struct tml_span_choice *span,
		       bool has_typical)
{
	if (span->allowed_count > 1)
		put_line(session, "It is the slowest of %s.",
			 tml_count_label(span->allowed_count).text);
	const struct tml_kept_span *typical = &span->typical;
	if (has_typical)
		put_line(session, "The median of all %s is %s, which took %s.",
			 tml_count_label(span->count).text, typical->label,
			 tml_duration_label(tml_elapsed(typical->start_ns, typical->end_ns)).text);
}

struct tml_error *tml_print_explanation(struct tml_session *session,
					const struct tml_span_choice *span)
{
	TML_AUTO(tml_explanation_deinit) struct tml_explanation subject = { 0 };
	TML_AUTO(tml_explanation_deinit) struct tml_explanation typical = { 0 };
	TML_TRY(tml_explain(session->source, &session->query.request, true, &subject));
	bool has_typical = span && tml_span_choice_has_typical(span);
	if (has_typical) {
		const struct tml_request request = {
			{ span->typical.start_ns, span->typical.end_ns },
			.tids = { &(int64_t){ span->typical.tid }, 1 },
		};
		TML_TRY(tml_explain(session->source, &request, false, &typical));
	}

	struct tml_range range = subject.path.range;
	put_line(session, "%s%s%s (%" PRId64 "): %s, from %s to %s",
		 span ? span->slowest.label : "", span ? " on " : "",
		 subject.summary.name ? subject.summary.name : "?",
		 session->query.request.tids.ids[0],
		 tml_duration_label(tml_elapsed(range.begin_ns, range.end_ns)).text,
		 tml_time_label(range.begin_ns).text, tml_time_label(range.end_ns).text);
	if (span)
		put_choice(session, span, has_typical);
	TML_TRY(put_states(session, &subject, has_typical ? &typical : NULL));
	TML_TRY(put_section(session, "Who waited for whom", tml_chain_columns,
			    &subject.summary.chain));
	TML_TRY(put_section(session, "The longest segments", tml_critical_path_table.columns,
			    &subject.summary.longest));
	for (size_t i = 0; i < subject.summary.gap_count; i++) {
		tml_buf_putc(&session->console->out.buf, '\n');
		put_line(session, "%s", subject.summary.gaps[i].effect);
		put_line(session, "  %s", tml_error_message(subject.summary.gaps[i].lack));
	}
	return NULL;
}

#define STALL_COLUMNS "tid,name,kind,count,total_ns,max_start_ns,max_ns,syscall,object"
// clang-format off
enum { TID, NAME, KIND, COUNT, TOTAL, START, DURATION, CALL, OBJECT };
// clang-format on

static struct tml_text text_of(const struct tml_cell *cell, const char *otherwise)
{
	return cell->present ? tml_cell_as_text(cell) : tml_text_of(otherwise);
}

static void describe_stall(struct tml_buf *line, const struct tml_cell *row)
{
	struct tml_text name = text_of(&row[NAME], "?"), kind = tml_cell_as_text(&row[KIND]);
	tml_buf_printf(line, "%7s  %.*s (%" PRId64 ") %s", tml_duration_label(row[DURATION].u).text,
		       (int)name.size, name.data, row[TID].i,
		       tml_text_is(kind, "runnable") ? "waited for a CPU"
		       : tml_text_is(kind, "lock")   ? "waited for a lock"
						     : "slept uninterruptibly");
	tml_put_wait_site(line, text_of(&row[CALL], ""), text_of(&row[OBJECT], ""));
	if (row[COUNT].u > 1)
		tml_buf_printf(line, "; %s times, %s in all", tml_count_label(row[COUNT].u).text,
			       tml_duration_label(row[TOTAL].u).text);
}

static struct tml_error *put_stall(struct tml_session *session, const struct tml_cell *row,
				   const char *path)
{
	struct tml_buf *out = &session->console->out.buf;
	TML_AUTO(tml_buf_deinit) struct tml_buf line = { 0 };
	describe_stall(&line, row);
	TML_TRY(tml_buf_check(&line));
	tml_escape_terminal(out, tml_buf_text(&line));
	tml_buf_puts(out, "\n       ");
	int64_t end_ns = (int64_t)(row[START].u + row[DURATION].u);
	char command[160];
	snprintf(command, sizeof(command), "why PATH --tid %" PRId64 " --begin %s --end %s",
		 row[TID].i, tml_time_label(row[START].i).text, tml_time_label(end_ns).text);
	return tml_print_command(session, command, path, TML_FLAGS_INPUT);
}

struct tml_error *tml_print_stalls(struct tml_session *session, const char *path)
{
	struct tml_query query = session->query;
	query.columns = STALL_COLUMNS;
	if (!tml_args_get(session->args, TML_FLAG_LIMIT))
		query.limit = DEFAULT_STALLS;
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_query_run(&query, &tml_stalls_table, session->source, &cursor));
	TML_AUTO(tml_rows_deinit) struct tml_rows rows = { 0 };
	TML_TRY(tml_cursor_next(cursor, &rows));
	put_line(session, "%s waits for a CPU, for a lock or in uninterruptible sleep%s",
		 rows.count ? "The longest" : "There are no", rows.count ? ":" : ".");
	while (rows.count) {
		for (size_t i = 0; i < rows.count; i++)
			TML_TRY(put_stall(session, tml_rows_at(&rows, i), path));
		TML_TRY(tml_output_drain(&session->console->out));
		TML_TRY(tml_cursor_next(cursor, &rows));
	}
	return NULL;
}
