#include "profile/tables/charges.h"

const char *const tml_charge_groupings[] = { "function", "file", "package", NULL };

enum tml_charged tml_charged_of(const struct tml_request *request)
{
	return tml_request_grouping(request, tml_charge_groupings);
}

struct tml_error *tml_charges_init(struct tml_charges *charges, const struct tml_source *source,
				   const struct tml_request *request, bool needs_references)
{
	TML_AUTO(tml_tree_deinit) struct tml_tree tree = { 0 };
	TML_TRY(tml_tree_init(&tree, source, request, request->measure));
	*charges = (struct tml_charges){ &charges->worked_out.ledger,
					 tree.measure,
					 .charged = tml_charged_of(request),
					 .magnitude = tree.magnitude,
					 .has_aggregates = true,
					 .worked_out.is_flat = !needs_references };
	if (!tml_profile_is_report(source->profile))
		return tml_attribute(source, &tree, 1, charges->charged, &charges->worked_out);

	if (request->functions.count)
		return tml_error_new(
			TML_ERROR_MISSING,
			"%s: a report has no stacks for --function to choose from; use "
			"--where 'function~GLOB'",
			source->path);
	charges->ledger = &source->profile->ledger;
	charges->has_aggregates = charges->charged == TML_CHARGE_FUNCTIONS;
	while (charges->slot + 1 < TML_SLOT_COUNT &&
	       strcmp(tml_slot_names[charges->slot], tree.measure->name) != 0)
		charges->slot++;
	return NULL;
}

void tml_charges_deinit(struct tml_charges *charges)
{
	tml_attribution_deinit(&charges->worked_out);
}

static struct tml_cell copy_name(const struct tml_ledger *ledger, uint32_t id,
				 struct tml_rows *rows)
{
	return id ? tml_rows_copy(rows, tml_ledger_name(ledger, id)) : TML_NULL_CELL;
}

void tml_routine_cells(const struct tml_ledger *ledger, struct tml_routine routine,
		       struct tml_rows *rows, struct tml_cell *cells)
{
	static const char *const scopes[] = { [TML_ORIGIN_PROJECT] = "project",
					      [TML_ORIGIN_EXTERN] = "extern",
					      [TML_ORIGIN_LANG_INTERNAL] = "lang_internal" };
	const struct tml_package *package = tml_ledger_package(ledger, routine.package);
	const char *module = tml_arena_printf(
		&rows->arena, "%s%s%s", tml_ledger_name(ledger, package->name).data,
		package->version ? "@" : "", tml_ledger_name(ledger, package->version).data);
	rows->failed |= !module;
	cells[0] = tml_cell_string(scopes[package->origin]);
	cells[1] = module && *module ? tml_cell_string(module) : TML_NULL_CELL;
	cells[2] = copy_name(ledger, routine.file, rows);
	cells[3] = copy_name(ledger, routine.identifier, rows);
}

void tml_routine_columns_fit(struct tml_column *columns, enum tml_charged charged)
{
	for (size_t i = TML_ROUTINE_CELL_COUNT - charged; i < TML_ROUTINE_CELL_COUNT; i++)
		columns[i].flags |= TML_COLUMN_DETAIL;
}
