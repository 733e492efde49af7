#include "export/oak/report.h"

#include "codec/fixed.h"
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

static enum tml_origin origin_of(const struct tml_ledger *ledger, uint32_t routine)
{
	return tml_ledger_package(ledger, tml_ledger_routine(ledger, routine)->package)->origin;
}

/** Finds the node of @p routine in a report, or adds it. */
static uint32_t add_function(struct tml_oak_report *report, uint32_t nested_report,
			     uint32_t routine)
{
	bool is_runtime = origin_of(report->ledger, routine) == TML_ORIGIN_LANG_INTERNAL;
	struct tml_oak_ids ids = report->index.routine_ids[routine];
	uint32_t file =
		tml_oak_outline_add(&report->body, nested_report,
				    is_runtime ? TML_OAK_LANG_INTERNAL : TML_OAK_INTERN, ids.file);
	return tml_oak_outline_add(&report->body, file, TML_OAK_FUNCTIONS, ids.function);
}

/** Returns its node. */
static uint32_t add_account(struct tml_oak_report *report, uint32_t nested_report,
			    const struct tml_account *account)
{
	uint32_t node = add_function(report, nested_report, account->routine);
	if (report->body.failed)
		return 0;
	__int128 *fields = fields_of(report, node);
	fields[TML_OAK_HITS] += account->hits;
	for (size_t slot = 0; slot < TML_SLOT_COUNT; slot++)
		add_shares(fields + tml_oak_slot_field(slot), &account->shares[slot]);
	return node;
}

static void charge_extern(struct tml_oak_report *report, uint32_t node,
			  const struct tml_reference *reference, int sign)
{
	__int128 *fields = fields_of(report, node);
	for (size_t slot = 0; slot < TML_SLOT_COUNT; slot++) {
		__int128 amount = sign * reference->aggregated[slot];
		add_shares(fields + tml_oak_slot_field(slot),
			   &(struct tml_shares){ .aggregated = amount, .external = amount });
	}
}

/**
 * Oaklean fails on a reference that leads from a package's report back to the project, as when a
 * package has the runtime call back. Such a call moves, with its cost, to the caller's node in the
 * project's report. Returns the node that is to hold @p reference.
 */
static uint32_t hoist_callback(struct tml_oak_report *report, uint32_t node,
			       const struct tml_reference *reference)
{
	const struct tml_ledger *ledger = report->ledger;
	const struct tml_account *caller = &ledger->accounts.data[reference->account];
	if (!caller->context || reference->kind != TML_CALL_EXTERN ||
	    origin_of(ledger, caller->routine) != TML_ORIGIN_LANG_INTERNAL ||
	    origin_of(ledger, reference->callee) != TML_ORIGIN_PROJECT)
		return node;
	uint32_t top_node = add_function(report, 0, caller->routine);
	if (!report->body.failed) {
		charge_extern(report, node, reference, -1);
		charge_extern(report, top_node, reference, 1);
	}
	return top_node;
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
	for (size_t slot = 0; slot < TML_SLOT_COUNT; slot++) {
		struct tml_shares headless = ledger->headless[slot];
		if (report->layout == TML_OAK_0_1_4)
			headless = (struct tml_shares){ .self = headless.lang_internal };
		add_shares(report->values.data[0].fields + tml_oak_slot_field(slot), &headless);
	}
	add_contexts(report, source, reports);
	for (size_t i = 0; i < ledger->accounts.count; i++) {
		const struct tml_account *account = &ledger->accounts.data[i];
		nodes[i] = add_account(report, reports[account->context].item, account);
	}
	tml_vec_each(reference, &ledger->references)
		add_reference(report, hoist_callback(report, nodes[reference->account], reference),
			      reference);
	return tml_oak_outline_link(&report->body) ? NULL : tml_error_nomem();
}

static struct tml_error *take_report(struct tml_oak_report *report, const struct tml_source *source,
				     const struct tml_request *request)
{
	if (!tml_range_is_all(request->range) || request->cpus.count || request->functions.count ||
	    tml_request_filters_threads(request))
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

/**
 * A report keeps its version, which tells how its functions were named, unless today's Oaklean
 * would not load that in both forms.
 */
static struct tml_text own_version(const struct tml_ledger *ledger)
{
	if (!ledger->report_version)
		return tml_text_of("0.1.5");
	struct tml_text version = tml_ledger_name(ledger, ledger->report_version);
	return tml_oak_layout_of(version) < TML_OAK_0_1_1 ? tml_text_of("0.1.1") : version;
}

static struct tml_error *choose_version(struct tml_oak_report *report,
					const struct tml_source *source, const char *wanted)
{
	struct tml_text own = own_version(&source->profile->ledger);
	report->version = wanted ? tml_text_of(wanted) : own;
	report->layout = tml_oak_layout_of(report->version);
	if (report->layout <= TML_OAK_UNKNOWN)
		return tml_error_new(TML_ERROR_USAGE,
				     "--oak-version: '%s' is unknown; give one "
				     "from " TML_OAK_KNOWN_VERSIONS,
				     report->version.data);
	if ((report->layout < TML_OAK_0_1_5) != (tml_oak_layout_of(own) < TML_OAK_0_1_5))
		tml_warn(&source->options.monitor,
			 "%s: its functions keep their identifiers, which Oaklean %s would spell "
			 "otherwise",
			 source->path, report->version.data);
	return NULL;
}

static bool has_energy(const struct tml_ledger *ledger)
{
	bool found = false;
	for (size_t slot = TML_SLOT_CPU_ENERGY; slot < TML_SLOT_COUNT; slot++) {
		found |= ledger->unattributed[slot] != 0;
		tml_vec_each(account, &ledger->accounts)
			found |= account->shares[slot].self || account->shares[slot].aggregated;
	}
	return found;
}

static void put_project(struct tml_oak_report *report)
{
	const struct tml_ledger *ledger = report->ledger;
	struct tml_buf *buf = &report->project;
	tml_buf_puts(buf, "{\"projectID\":");
	tml_escape_json(buf, ledger->project_id ? tml_ledger_name(ledger, ledger->project_id)
						: tml_text_of(no_project_id));
	if (report->has_energy && !ledger->has_foreign_energy)
		tml_buf_puts(buf, ",\"" TML_OAK_ENERGY_BY "\":\"tracemill\"");
	for (size_t slot = TML_SLOT_CPU_ENERGY; slot < TML_SLOT_COUNT; slot++) {
		if (!ledger->unattributed[slot])
			continue;
		tml_buf_printf(buf, ",\"%s\":", tml_oak_unattributed_keys[slot]);
		tml_fixed_put(buf, ledger->unattributed[slot],
			      tml_oak_field_places(tml_oak_slot_field(slot)));
	}
	tml_buf_putc(buf, '}');
}

struct tml_error *tml_oak_report_init(struct tml_oak_report *report,
				      const struct tml_source *source,
				      const struct tml_request *request, const char *path)
{
	*report = (struct tml_oak_report){ 0 };
	TML_TRY(choose_version(report, source, request->oak_version));
	// A report with no functions still has its details.
	TML_TRY(source->profile->ledger.execution_details
			? take_report(report, source, request)
			: tml_oak_attribute(report, source, request));
	const struct tml_ledger *ledger = report->ledger;
	report->has_energy = has_energy(ledger);
	put_project(report);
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
