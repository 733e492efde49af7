// One page to attach to a bug. It has no script, so it shows wherever HTML does.
#include <inttypes.h>
#include <tracemill/tracemill.h>

#include "assets/assets.h"
#include "base/mishap.h"
#include "base/units.h"
#include "export/export.h"
#include "export/html/strips.h"
#include "export/html/table.h"
#include "export/stacks/picture.h"
#include "export/stacks/svg.h"
#include "kernel/tables.h"
#include "kernel/why/summary.h"
#include "model/cell.h"
#include "model/profile.h"
#include "model/rows.h"
#include "query/registry.h"
#include "query/tables.h"

enum {
	TABLE_ROWS = 15,
	MAX_WARNINGS = 50,
};

/** Each is shown if the input has rows for it. */
static const char *const main_tables[] = {
	"losses",   "span-latency",  "stalls",	   "top",      "threads", "cpus",
	"syscalls", "sched-latency", "interrupts", "block-io", "file-io", "event-counts",
};

#define FINDING_COLUMNS "tid,time_ns,end_ns,topic,finding,command"
#define STALL_COLUMNS "tid,max_start_ns,max_ns,name"
// clang-format off
enum { TID, START, END, TOPIC, FINDING, COMMAND };
enum { STALL_LENGTH = END, STALLED_NAME };
// clang-format on

struct report {
	struct tml_source *source;
	const struct tml_request *request;
	struct tml_output *out;
	struct tml_buf *buf;
	struct tml_bounds bounds;
	struct tml_rows findings;
	const struct tml_intern *warnings;
	size_t shown_warnings;
};

static struct tml_error *offers(const struct report *self, const struct tml_table *table, bool *ret)
{
	return tml_probe(tml_table_check(table, self->source), ret);
}

static void put_element(struct tml_buf *buf, const char *tag, struct tml_text text)
{
	tml_buf_printf(buf, "<%s>", tag);
	tml_picture_put_text(buf, text);
	tml_buf_printf(buf, "</%s>\n", tag);
}

static struct tml_query query_of(const struct report *self, const char *columns, uint64_t limit)
{
	struct tml_query query = TML_WHOLE_TABLE;
	query.request = *self->request;
	query.columns = columns;
	query.limit = limit;
	return query;
}

static struct tml_error *collect(const struct report *self, const struct tml_table *table,
				 struct tml_query query, struct tml_rows *ret)
{
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_query_run(&query, table, self->source, &cursor));
	return tml_rows_collect(cursor, ret);
}

static void put_head(const struct report *self)
{
	struct tml_buf *buf = self->buf;
	tml_buf_puts(buf, "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
			  "<meta http-equiv=\"Content-Security-Policy\" "
			  "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
			  "<meta name=\"viewport\" content=\"width=device-width\">\n<title>");
	tml_picture_put_path(buf, self->source->path);
	tml_buf_printf(buf, "</title>\n<style>\n%s%s</style>\n<h1>",
		       tml_asset_find("theme.css")->content.data,
		       tml_asset_find("report.css")->content.data);
	tml_picture_put_path(buf, self->source->path);
	tml_buf_printf(buf, " <small>a report by tracemill %s</small></h1>\n", tml_version());
}

static void put_selection(const struct report *self)
{
	const struct tml_request *request = self->request;
	if (!tml_range_is_all(request->range) || tml_request_filters_threads(request) ||
	    request->cpus.count || request->functions.count)
		tml_buf_puts(self->buf,
			     "<p class=\"muted\">It covers only a selection from the "
			     "input: some of its time, threads, CPUs or functions.</p>\n");
}

static void put_new_warnings(struct report *self)
{
	while (self->shown_warnings < TML_MIN(self->warnings->texts.count, (size_t)MAX_WARNINGS)) {
		tml_buf_puts(self->buf, "<p class=\"message warning\">");
		tml_picture_put_text(self->buf, self->warnings->texts.data[self->shown_warnings++]);
		tml_buf_puts(self->buf, "</p>\n");
	}
}

static void put_findings(const struct report *self)
{
	struct tml_text topic = { 0 };
	tml_buf_puts(self->buf, "<dl>\n");
	for (size_t i = 0; i < self->findings.count; i++) {
		const struct tml_cell *row = tml_rows_at(&self->findings, i);
		if (!tml_text_equal(topic, tml_cell_as_text(&row[TOPIC])))
			put_element(self->buf, "dt", topic = tml_cell_as_text(&row[TOPIC]));
		tml_buf_puts(self->buf, "<dd>");
		put_element(self->buf, "span", tml_cell_as_text(&row[FINDING]));
		if (row[COMMAND].present)
			put_element(self->buf, "code", tml_cell_as_text(&row[COMMAND]));
		tml_buf_puts(self->buf, "</dd>\n");
	}
	tml_buf_puts(self->buf, "</dl>\n");
}

static void label_loss(struct tml_buf *label, const struct tml_cell *cells)
{
	(void)cells;
	tml_buf_puts(label, "Lost");
}

static void label_span(struct tml_buf *label, const struct tml_cell *cells)
{
	tml_buf_put(label, cells[0].text, cells[0].size);
}

static void label_cpu(struct tml_buf *label, const struct tml_cell *cells)
{
	tml_buf_printf(label, "CPU %" PRId64, cells[1].i);
}

static void put_thread(struct tml_buf *buf, const struct tml_cell *name, const struct tml_cell *tid)
{
	tml_buf_put(buf, name->text, name->size);
	tml_buf_printf(buf, " (%" PRId64 ")", tid->i);
}

static void label_thread(struct tml_buf *label, const struct tml_cell *cells)
{
	put_thread(label, &cells[1], &cells[2]);
}

static struct tml_error *put_timeline(const struct report *self)
{
	static const struct tml_strips parts[] = {
		{ &tml_losses_table, "start_ns,end_ns,kind", label_loss, .class = "loss" },
		{ &tml_spans_table, "start_ns,end_ns,name", label_span, "span", .is_sorted = true },
		{ &tml_sched_slices_table, "start_ns,end_ns,comm,cpu", label_cpu,
		  .is_sorted = true },
	};
	struct tml_range range = { TML_MAX(self->request->range.begin_ns, self->bounds.first_ns),
				   TML_MIN(self->request->range.end_ns, self->bounds.last_ns + 1) };
	bool has_spans, has_slices;
	TML_TRY(offers(self, &tml_spans_table, &has_spans));
	TML_TRY(offers(self, &tml_sched_slices_table, &has_slices));
	if (self->bounds.first_ns == TML_NO_TIME || (!has_spans && !has_slices))
		return NULL;
	tml_buf_puts(self->buf, "<h2>Timeline <small>a bar's height is how busy that moment was, "
				"and its colour is what took longest</small></h2>\n");
	tml_html_put_axis(self->buf, range, self->bounds.first_ns);
	struct tml_request request = *self->request;
	request.range.begin_ns = INT64_MIN; // a range would leave out what had begun before it
	for (const struct tml_strips *part = parts; part < parts + TML_COUNT(parts); part++) {
		bool is_offered;
		TML_TRY(offers(self, part->table, &is_offered));
		if (is_offered)
			TML_TRY(tml_html_put_strips(self->buf, part, self->source, &request,
						    range));
	}
	return NULL;
}

static struct tml_error *put_path_summary(const struct report *self,
					  const struct tml_request *request)
{
	TML_AUTO(tml_explanation_deinit) struct tml_explanation explanation = { 0 };
	TML_TRY(tml_explain(self->source, request, true, &explanation));
	const struct tml_path_summary *summary = &explanation.summary;
	tml_buf_puts(self->buf, "<h3>Who waited for whom</h3>\n");
	tml_html_put_table(self->buf, tml_chain_columns, &summary->chain);
	tml_buf_puts(self->buf, "<h3>The longest segments</h3>\n");
	tml_html_put_table(self->buf, tml_critical_path_table.columns, &summary->longest);
	return NULL;
}

/** @param place Has the cells TID, START and END. */
static struct tml_error *put_path(const struct report *self, const struct tml_cell *place,
				  struct tml_text subject)
{
	static const struct tml_strips threads = { &tml_critical_path_table,
						   "start_ns,end_ns,state,name,tid", label_thread,
						   .texts_are_classes = true };
	const struct tml_request request = { { place[START].i, place[END].i },
					     .tids = { &place[TID].i, 1 } };
	tml_buf_puts(self->buf, "<h2>Critical path ");
	put_element(self->buf, "small", subject);
	tml_buf_puts(self->buf, "</h2>\n");
	tml_html_put_axis(self->buf, request.range, self->bounds.first_ns);
	TML_TRY(tml_html_put_strips(self->buf, &threads, self->source, &request, request.range));
	return put_path_summary(self, &request);
}

static bool is_place(const struct tml_cell *row)
{
	return row[TID].present && row[START].present && row[START].i < row[END].i;
}

/** Follows the slowest span or, with none, the longest wait that looks unwanted. */
static struct tml_error *put_slowest(const struct report *self)
{
	bool is_offered;
	TML_TRY(offers(self, &tml_critical_path_table, &is_offered));
	if (!is_offered)
		return NULL;
	for (size_t i = 0; i < self->findings.count; i++) {
		const struct tml_cell *row = tml_rows_at(&self->findings, i);
		if (tml_text_is(tml_cell_as_text(&row[TOPIC]), "Spans") && is_place(row))
			return put_path(self, row, tml_cell_as_text(&row[FINDING]));
	}
	TML_AUTO(tml_rows_deinit) struct tml_rows stalls = { 0 };
	TML_TRY(collect(self, &tml_stalls_table, query_of(self, STALL_COLUMNS, 1), &stalls));
	if (!stalls.count)
		return NULL;
	const struct tml_cell *stall = stalls.cells.data;
	const struct tml_cell place[] = {
		[TID] = stall[TID],
		[START] = stall[START],
		[END] = tml_cell_int((int64_t)(stall[START].u + stall[STALL_LENGTH].u)),
	};
	if (!is_place(place))
		return NULL;
	TML_AUTO(tml_buf_deinit) struct tml_buf subject = { 0 };
	tml_buf_puts(&subject, "of the longest wait that looks unwanted, by ");
	put_thread(&subject, &stall[STALLED_NAME], &stall[TID]);
	TML_TRY(tml_buf_check(&subject));
	return put_path(self, place, tml_buf_text(&subject));
}

static struct tml_error *put_flames(const struct report *self)
{
	const struct tml_profile *profile = self->source->profile; // if the overview had use for it
	if (!profile || tml_profile_is_report(profile))
		return NULL;
	tml_buf_puts(self->buf, "<h2>Flame graph</h2>\n<div class=\"flames\">\n");
	struct tml_error *err =
		tml_svg_draw(self->source, self->request, tml_still_svg_medium(self->out));
	tml_buf_puts(self->buf, "</div>\n");
	return err;
}

static struct tml_error *put_table(const struct report *self, const struct tml_table *table)
{
	uint64_t omitted = 0;
	struct tml_query query = query_of(self, NULL, TABLE_ROWS);
	query.hides_details = true;
	query.omitted_rows = &omitted;
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_AUTO(tml_rows_deinit) struct tml_rows rows = { 0 };
	TML_TRY(tml_query_run(&query, table, self->source, &cursor));
	TML_TRY(tml_rows_collect(cursor, &rows));
	if (!rows.count)
		return NULL;
	tml_buf_printf(self->buf, "<h2>%s ", table->name);
	put_element(self->buf, "small", tml_text_of(table->doc));
	tml_buf_puts(self->buf, "</h2>\n");
	tml_html_put_table(self->buf, cursor->columns, &rows);
	if (omitted)
		tml_buf_printf(self->buf, "<p class=\"muted\">and %s more row%s</p>\n",
			       tml_count_label(omitted).text, tml_plural(omitted));
	return NULL;
}

/** Consumes @p err. A part that the input cannot give is no reason to withhold the others. */
static struct tml_error *excuse(const struct report *self, struct tml_error *err)
{
	if (!err ||
	    (tml_error_code(err) != TML_ERROR_MISSING && tml_error_code(err) != TML_ERROR_QUERY))
		return err;
	tml_warn(&self->source->options.monitor, "the report lacks a part: %s",
		 tml_error_message(err));
	tml_error_destroy(err);
	return NULL;
}

static struct tml_error *put_parts(struct report *self)
{
	TML_TRY(excuse(self, put_timeline(self)));
	TML_TRY(excuse(self, put_slowest(self)));
	TML_TRY(excuse(self, put_flames(self)));
	for (size_t i = 0; i < TML_COUNT(main_tables); i++) {
		const struct tml_table *table;
		TML_TRY(tml_table_find(main_tables[i], &table));
		bool is_offered;
		TML_TRY(offers(self, table, &is_offered));
		if (is_offered)
			TML_TRY(excuse(self, put_table(self, table)));
	}
	return NULL;
}

static void report_deinit(struct report *self)
{
	tml_rows_deinit(&self->findings);
}

static struct tml_error *write_html(struct tml_source *source, const struct tml_request *request,
				    const struct tml_intern *warnings, struct tml_output *out)
{
	TML_AUTO(report_deinit)
	struct report self = { source, request, out, &out->buf, .warnings = warnings };
	TML_TRY(tml_source_bounds(source, &self.bounds));
	TML_TRY(collect(&self, &tml_overview_table, query_of(&self, FINDING_COLUMNS, TML_NO_LIMIT),
			&self.findings));
	put_head(&self);
	put_selection(&self);
	put_new_warnings(&self);
	put_findings(&self);
	TML_TRY(put_parts(&self));
	put_new_warnings(&self);
	tml_buf_puts(self.buf, "</html>\n");
	return NULL;
}

const struct tml_exporter tml_html_exporter = { .name = "html", .write_report = write_html };
