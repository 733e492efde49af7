// The spans' part of the overview.
#include "base/shell.h"
#include "base/units.h"
#include "kernel/spans/pass.h"
#include "kernel/tables.h"
#include "model/finding.h"

enum {
	TOLD_NAMES = 2
};

/** The spans of one name. */
struct tally {
	uint64_t count;
	struct tml_span *slowest; // or NULL
};

struct findings {
	struct tml_span_pass spans;
	TML_VEC(struct tally) tallies; // by rule
};

static uint64_t duration_of(const struct tml_span *span)
{
	return tml_elapsed(span->begin.time_ns, span->end.time_ns);
}

static void on_end(struct tml_span_pass *spans, struct tml_span *span)
{
	struct findings *self = (struct findings *)spans;
	spans->failed |= !tml_vec_cover(&self->tallies, span->rule);
	if (!spans->failed && span->fate == TML_SPAN_WHOLE && tml_span_pass_allows(spans, span)) {
		struct tally *tally = &self->tallies.data[span->rule];
		struct tml_span *rival = tally->slowest;
		tally->count++;
		if (!rival || duration_of(span) > duration_of(rival)) {
			tally->slowest = span;
			span = rival;
		}
	}
	if (span)
		tml_span_destroy(span);
}

static int compare_tallies(const void *left, const void *right)
{
	const struct tml_span *a = ((const struct tally *)left)->slowest;
	const struct tml_span *b = ((const struct tally *)right)->slowest;
	if (!a || !b)
		return !a - !b;
	return duration_of(a) != duration_of(b) ? TML_COMPARE(duration_of(b), duration_of(a))
						: TML_COMPARE(a->rule, b->rule);
}

static void tell_slowest(const struct findings *self, const struct tally *tally,
			 const char *command)
{
	const struct tml_span *span = tally->slowest;
	const uint64_t *ns = span->times.ns;
	TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
	tml_buf_printf(&text, "the slowest of %s %s took %s", tml_count_label(tally->count).text,
		       tml_span_name(&self->spans, span),
		       tml_duration_label(duration_of(span)).text);
	if (*span->key)
		tml_buf_printf(&text, " (%s)", span->key);
	if (!ns[TML_SPAN_UNKNOWN])
		tml_buf_printf(&text, ", %s on a CPU",
			       tml_duration_label(ns[TML_SPAN_ON_CPU]).text);
	struct tml_finding finding = { "Spans", command, tml_cell_time(span->begin.time_ns),
				       tml_cell_time(span->end.time_ns),
				       .tid = tml_id_cell(tml_span_edge_tid(&span->begin)) };
	tml_finding_add(self->spans.pass.rows, finding, "%s", tml_buf_string(&text));
	self->spans.pass.rows->failed |= text.failed;
}

static void suggest_why(const struct findings *self, const struct tml_span *span)
{
	const struct tml_pass *pass = &self->spans.pass;
	if (!tml_pass_knows(pass, TML_NEED_WAKEUPS) || !span || span->times.ns[TML_SPAN_UNKNOWN])
		return;
	TML_AUTO(tml_buf_deinit) struct tml_buf command = { 0 };
	tml_buf_puts(&command, "why PATH --span");
	tml_shell_put_word(&command, tml_span_name(&self->spans, span));
	tml_finding_add(pass->rows,
			(struct tml_finding){ "Spans", .command = tml_buf_string(&command) },
			"a slow one can be followed to its cause");
	pass->rows->failed |= command.failed;
}

static struct tml_error *conclude(struct tml_pass *pass, size_t *ret_count)
{
	struct findings *self = (struct findings *)pass;
	*ret_count = 0;
	TML_TRY(tml_span_pass_finish(&self->spans));
	uint64_t unpaired = 0;
	for (size_t fate = TML_SPAN_WHOLE + 1; fate < TML_SPAN_FATE_COUNT; fate++)
		unpaired += self->spans.fate_counts[fate];
	tml_vec_sort(&self->tallies, compare_tallies);
	for (size_t i = 0; i < TML_MIN(self->tallies.count, TOLD_NAMES); i++) {
		if (self->tallies.data[i].slowest)
			tell_slowest(self, &self->tallies.data[i],
				     i ? "report span-latency PATH"
				       : "report spans PATH --sort duration_ns");
	}
	if (self->tallies.count)
		suggest_why(self, self->tallies.data[0].slowest);
	if (unpaired)
		tml_finding_add(
			pass->rows,
			(struct tml_finding){
				"Spans", .command = "report spans PATH --where 'unpaired~*' "
						    "--columns start_ns,end_ns,name,tid,unpaired" },
			"%s event%s left unpaired", tml_count_label(unpaired).text,
			unpaired == 1 ? " is" : "s are");
	return NULL;
}

static void deinit(struct tml_pass *pass)
{
	struct findings *self = (struct findings *)pass;
	tml_vec_each(tally, &self->tallies) {
		if (tally->slowest)
			tml_span_destroy(tally->slowest);
	}
	tml_vec_deinit(&self->tallies);
	tml_span_pass_deinit(pass);
}

static struct tml_error *open_findings(struct tml_source *source, const struct tml_request *request,
				       struct tml_cursor **ret)
{
	static const struct tml_pass_spec spec = {
		.table = &tml_span_findings_table,
		.size = sizeof(struct findings),
		TML_SPAN_PASS_HOOKS,
		.conclude = conclude,
		.deinit = deinit,
	};
	return tml_span_pass_open(&spec, (struct tml_span_listener){ .on_end = on_end }, source,
				  request, ret);
}

const struct tml_table tml_span_findings_table = {
	.columns = tml_finding_columns,
	.column_count = TML_FINDING_COLUMN_COUNT,
	.check = tml_check_spans,
	.open = open_findings,
};
