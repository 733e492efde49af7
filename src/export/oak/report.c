#include "export/oak/report.h"

#include "model/profile.h"
#include "write/escape.h"

static const char no_project_id[] = "00000000-0000-0000-0000-000000000000";

struct nested_report {
	uint32_t item, depth;
};

static void add_shares(__int128 *fields, const struct tml_shares *shares)
{
	fields[TML_OAK_SELF] += shares->self;
	fields[TML_OAK_AGGREGATED] += shares->aggregated;
	fields[TML_OAK_OF_INTERN] += shares->intern;
	fields[TML_OAK_OF_EXTERN] += shares->external;
	fields[TML_OAK_OF_LANG_INTERNAL] += shares->lang_internal;
}

/** The values of a node, which start as zeros. If memory is short, they are the headless ones. */
static __int128 *fields_of(struct tml_oak_report *report, uint32_t node)
{
	struct tml_oak_item *item = &report->body.items.data[node];
	uint32_t next = (uint32_t)report->values.count;
	if (!item->datum && tml_vec_cover(&report->values, next))
		item->datum = next;
	report->body.failed |= !item->datum;
	return report->values.data[item->datum].fields;
}

/** Fills @p ret, by context. A chain of packages that is too long starts again from the top. */
static void add_contexts(struct tml_oak_report *report, const struct tml_source *source,
			 struct nested_report *ret)
{
	bool is_folded = false;
	for (uint32_t id = 1; id <= report->ledger->contexts.texts.count; id++) {
		const struct tml_context *context = tml_ledger_context(report->ledger, id);
		struct nested_report outer = ret[context->outer];
		if (outer.depth == TML_OAK_MAX_NESTING) {
			outer = ret[0];
			is_folded = true;
		}
		ret[id].depth = outer.depth + 1;
		ret[id].item = tml_oak_outline_add(&report->body, outer.item, TML_OAK_EXTERN,
						   report->index.module_ids[context->package]);
		report->body.items.data[ret[id].item].datum = context->package;
	}
	if (is_folded)
		tml_warn(
			&source->options.monitor,
			"%s: packages call each other more than %d deep; the deeper ones are filed "
			"nearer the top of the report, with their costs unchanged",
			source->path, TML_OAK_MAX_NESTING);
}

/** Returns its node. */
static uint32_t add_account(struct tml_oak_report *report, uint32_t nested_report,
			    const struct tml_account *account)
{
	const struct tml_ledger *ledger = report->ledger;
	uint32_t package = tml_ledger_routine(ledger, account->routine)->package;
	bool is_runtime = tml_ledger_package(ledger, package)->origin == TML_ORIGIN_LANG_INTERNAL;
	struct tml_oak_ids ids = report->index.routine_ids[account->routine];
	uint32_t file =
		tml_oak_outline_add(&report->body, nested_report,
				    is_runtime ? TML_OAK_LANG_INTERNAL : TML_OAK_INTERN, ids.file);
	uint32_t node = tml_oak_outline_add(&report->body, file, TML_OAK_FUNCTIONS, ids.function);
	if (report->body.failed)
		return 0;
	report->body.items.data[file].datum = account->routine;
	__int128 *fields = fields_of(report, node);
	fields[TML_OAK_HITS] += account->hits;
	for (size_t slot = 0; slot < TML_SLOT_COUNT; slot++)
		add_shares(fields + tml_oak_slot_field(slot), &account->shares[slot]);
	return node;
}

static void add_reference(struct tml_oak_report *report, uint32_t caller,
			  const struct tml_reference *reference)
{
	static const enum tml_oak_map maps[] = {
		[TML_CALL_INTERN] = TML_OAK_INTERN,
		[TML_CALL_EXTERN] = TML_OAK_EXTERN,
		[TML_CALL_LANG_INTERNAL] = TML_OAK_LANG_INTERNAL,
	};
	uint32_t node = tml_oak_outline_add(&report->body, caller, maps[reference->kind],
					    report->index.routine_ids[reference->callee].function);
	if (report->body.failed)
		return;
	__int128 *fields = fields_of(report, node);
	fields[TML_OAK_HITS] += reference->hits;
	for (size_t slot = 0; slot < TML_SLOT_COUNT; slot++) {
		fields[tml_oak_slot_field(slot) + TML_OAK_SELF] += reference->self[slot];
		fields[tml_oak_slot_field(slot) + TML_OAK_AGGREGATED] +=
			reference->aggregated[slot];
	}
}

static struct tml_error *lay_out(struct tml_oak_report *report, const struct tml_source *source)
{
	const struct tml_ledger *ledger = report->ledger;
	TML_TRY(tml_oak_index_init(&report->index, ledger));
	TML_AUTO_FREE struct nested_report *reports =
		calloc(ledger->contexts.texts.count + 1, sizeof(*reports));
	TML_AUTO_FREE uint32_t *nodes = calloc(ledger->accounts.count + 1, sizeof(*nodes));
	if (!reports || !nodes || !tml_oak_outline_init(&report->body) ||
	    !tml_vec_cover(&report->values, 0))
		return tml_error_nomem();
	for (size_t slot = 0; slot < TML_SLOT_COUNT; slot++)
		add_shares(report->values.data[0].fields + tml_oak_slot_field(slot),
			   &ledger->headless[slot]);
	add_contexts(report, source, reports);
	for (size_t i = 0; i < ledger->accounts.count; i++) {
		const struct tml_account *account = &ledger->accounts.data[i];
		nodes[i] = add_account(report, reports[account->context].item, account);
	}
	tml_vec_each(reference, &ledger->references)
		add_reference(report, nodes[reference->account], reference);
	return tml_oak_outline_link(&report->body) ? NULL : tml_error_nomem();
}

static struct tml_error *take_report(struct tml_oak_report *report, const struct tml_source *source,
				     const struct tml_request *request)
{
	struct tml_range all = TML_ALL_TIME;
	if (request->range.begin_ns != all.begin_ns || request->range.end_ns != all.end_ns ||
	    request->cpus.count || request->functions.count || tml_request_filters_threads(request))
		return tml_error_new(
			TML_ERROR_MISSING,
			"%s: a report has no samples to choose by time, thread, CPU or "
			"function; leave out the filter, or apply it to the profile",
			source->path);
	uint32_t measure; // all are written, but a wrong name should not pass
	TML_TRY(tml_profile_find_measure(source->profile, source->path, request->measure,
					 &measure));
	const struct tml_ledger *ledger = report->ledger = &source->profile->ledger;
	tml_buf_puts(&report->details, tml_ledger_name(ledger, ledger->execution_details).data);
	return NULL;
}

struct tml_error *tml_oak_report_init(struct tml_oak_report *report,
				      const struct tml_source *source,
				      const struct tml_request *request, const char *path)
{
	*report = (struct tml_oak_report){ 0 };
	// A report with no functions still has its details.
	TML_TRY(source->profile->ledger.execution_details
			? take_report(report, source, request)
			: tml_oak_attribute(report, source, request));
	const struct tml_ledger *ledger = report->ledger;
	tml_buf_puts(&report->project, "{\"projectID\":");
	tml_escape_json(&report->project, ledger->project_id
						  ? tml_ledger_name(ledger, ledger->project_id)
						  : tml_text_of(no_project_id));
	tml_buf_putc(&report->project, '}');
	if (ledger->root)
		TML_TRY(tml_oak_put_relative_path(&report->root, path,
						  tml_ledger_name(ledger, ledger->root).data));
	if (report->details.failed || report->project.failed || report->root.failed)
		return tml_error_nomem();
	return lay_out(report, source);
}

void tml_oak_report_deinit(struct tml_oak_report *report)
{
	tml_buf_deinit(&report->details);
	tml_buf_deinit(&report->project);
	tml_buf_deinit(&report->root);
	tml_oak_index_deinit(&report->index);
	tml_oak_outline_deinit(&report->body);
	tml_vec_deinit(&report->values);
	tml_attribution_deinit(&report->attribution);
}
