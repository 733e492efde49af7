#include "base/mishap.h"
#include "base/units.h"
#include "kernel/tables.h"
#include "model/finding.h"
#include "profile/tables.h"
#include "query/events/census.h"
#include "query/profiles.h"
#include "query/tables.h"

enum {
	TOP_EVENTS = 3
};

static void tell_extent(const struct tml_source *source, const struct tml_census *census,
			struct tml_rows *rows)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
	struct tml_bounds bounds = census->bounds;
	bool has_time = bounds.first_ns != TML_NO_TIME;
	tml_buf_printf(&text, "%s event%s", tml_count_label(census->event_count).text,
		       tml_plural(census->event_count));
	if (has_time)
		tml_buf_printf(
			&text, " in %s",
			tml_duration_label(tml_elapsed(bounds.first_ns, bounds.last_ns)).text);
	if (census->cpu_count)
		tml_buf_printf(&text, " on %s CPU%s", tml_count_label(census->cpu_count).text,
			       tml_plural(census->cpu_count));
	const char *host = tml_source_property(source, "hostname");
	const char *release = tml_source_property(source, "kernel_release");
	if (host)
		tml_buf_printf(&text, " of %s", host);
	if (release)
		tml_buf_printf(&text, ", Linux %s", release);
	tml_finding_add(rows, (struct tml_finding){ .topic = "Trace" }, "%s",
			tml_buf_string(&text));
	rows->failed |= text.failed;
}

static int compare_by_count(const void *left, const void *right)
{
	const struct tml_census_count *a = left, *b = right;
	return a->count != b->count ? TML_COMPARE(b->count, a->count) : strcmp(a->name, b->name);
}

static void tell_events(struct tml_census *census, const char *command, struct tml_rows *rows)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
	tml_vec_sort(&census->counts, compare_by_count);
	for (size_t i = 0; i < TML_MIN(census->counts.count, TOP_EVENTS); i++) {
		const struct tml_census_count *count = &census->counts.data[i];
		tml_buf_printf(&text, "%s%s %.0f%%", i ? ", " : "", count->name,
			       100 * (double)count->count / (double)census->event_count);
	}
	if (text.size)
		tml_finding_add(rows, (struct tml_finding){ "Events", .command = command }, "%s",
				tml_buf_string(&text));
	rows->failed |= text.failed;
}

static void tell_losses(const struct tml_loss_totals *losses, struct tml_rows *rows)
{
	struct tml_finding finding = { "Losses", .command = "report losses PATH" };
	for (enum tml_loss_kind kind = 0; kind < TML_LOSS_KIND_COUNT; kind++) {
		if (!losses->places[kind])
			continue;
		tml_finding_add(rows, finding, "%s", tml_loss_summary(losses, kind).text);
		finding.command = NULL;
	}
	if (finding.command)
		tml_finding_add(rows, (struct tml_finding){ .topic = "Losses" }, "none");
}

static struct tml_error *add_findings(const struct tml_table *table, struct tml_source *source,
				      const struct tml_request *request, struct tml_rows *rows)
{
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_table_open(table, source, request, &cursor));
	while (!cursor->done)
		TML_TRY(cursor->fill(cursor, rows)); // findings own their text
	return NULL;
}

static struct tml_error *tell_spans(struct tml_source *source, const struct tml_request *request,
				    struct tml_rows *rows)
{
	TML_AUTO(tml_error_drop) struct tml_error *lack = tml_span_findings_table.check(source);
	if (!lack)
		return add_findings(&tml_span_findings_table, source, request, rows);
	bool matters = source->options.span_rules.count || tml_is_mishap(lack);
	return matters ? TML_TAKE(lack) : NULL;
}

/** A profile of tracepoints says little, unless the user asks something of it. */
static bool leaves_out_samples(const struct tml_source *source, const struct tml_request *request)
{
	const struct tml_sample_ops *ops = source->sample_ops;
	const struct tml_options *options = &source->options;
	return ops && ops->repeats_events && ops->repeats_events(source) && !request->measure &&
	       !request->functions.count && !options->energy_logs.count && !options->kallsyms &&
	       !options->symfs;
}

static struct tml_error *tell_trace(struct tml_source *source, const struct tml_request *request,
				    struct tml_rows *rows)
{
	TML_AUTO(tml_census_deinit) struct tml_census census = { 0 };
	TML_TRY(tml_census_take(source, request, TML_CENSUS_WHOLE, &census));
	TML_AUTO(tml_error_drop)
	struct tml_error *no_kernel = tml_kernel_findings_table.check(source);
	if (tml_is_mishap(no_kernel))
		return TML_TAKE(no_kernel);
	tell_extent(source, &census, rows);
	const char *command = tml_source_property(source, "command");
	if (command)
		tml_finding_add(rows, (struct tml_finding){ .topic = "Command" }, "%s", command);
	tell_losses(&census.losses, rows);
	if (!census.event_count && census.losses.places[TML_LOSS_DAMAGE])
		return NULL;
	if (!source->profile || leaves_out_samples(source, request))
		tell_events(&census, no_kernel ? "report event-counts PATH" : NULL, rows);
	TML_TRY(tell_spans(source, request, rows));
	if (!no_kernel)
		return add_findings(&tml_kernel_findings_table, source, request, rows);
	tml_finding_add(rows, (struct tml_finding){ "Kernel", .command = "events PATH --limit 20" },
			"%s",
			tml_error_code(no_kernel) == TML_ERROR_MISSING
				? "not traced, so there is nothing on threads, CPUs or waits"
				: tml_error_message(no_kernel));
	return NULL;
}

static struct tml_error *make(struct tml_source *source, const struct tml_request *request,
			      struct tml_rows *rows)
{
	if (leaves_out_samples(source, request)) {
		TML_TRY(tell_trace(source, request, rows));
		tml_finding_add(rows, (struct tml_finding){ "Profile", .command = "top PATH" },
				"the events can be counted by the function that hit them");
		return NULL;
	}
	TML_TRY(tml_source_load_samples_too(source));
	if (tml_source_has_events(source))
		TML_TRY(tell_trace(source, request, rows));
	return source->profile ? tml_profile_findings(source, request, rows) : NULL;
}

const struct tml_table tml_overview_table = {
	.name = "overview",
	.doc = "what matters in the input, and which command to run next",
	.columns = tml_finding_columns,
	.column_count = TML_FINDING_COLUMN_COUNT,
	.flags = TML_TABLE_LISTING | TML_TABLE_OF_ANYTHING,
	.make = make,
};
