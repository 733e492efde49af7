#include "profile/tables/charges.h"

enum {
	AGGREGATED,
	SELF,
	HITS,
	KIND,
	CALLER,
	CALLEE = CALLER + TML_ROUTINE_CELL_COUNT,
	WIDTH = CALLEE + TML_ROUTINE_CELL_COUNT,
};

static const struct tml_column columns[WIDTH] = {
	{ "aggregated", TML_COLUMN_AMOUNT, 0, "what the calls cost the caller" },
	{ "self", TML_COLUMN_AMOUNT, 0, "the part of that which the callee spent itself" },
	{ "hits", TML_COLUMN_COUNT, TML_COLUMN_DETAIL, "how many samples that part is" },
	{ "kind", TML_COLUMN_TEXT, TML_COLUMN_KEY,
	  "the caller's column that this adds to: intern, extern or lang_internal" },
	{ "scope", TML_COLUMN_TEXT, TML_COLUMN_KEY | TML_COLUMN_DETAIL, "the caller's scope" },
	{ "module", TML_COLUMN_TEXT, TML_COLUMN_KEY, "the caller's package" },
	{ "file", TML_COLUMN_TEXT, TML_COLUMN_KEY, "the caller's file" },
	{ "function", TML_COLUMN_TEXT, TML_COLUMN_KEY, "the caller" },
	{ "callee_scope", TML_COLUMN_TEXT, TML_COLUMN_KEY | TML_COLUMN_DETAIL,
	  "the callee's scope" },
	{ "callee_module", TML_COLUMN_TEXT, TML_COLUMN_KEY, "the callee's package" },
	{ "callee_file", TML_COLUMN_TEXT, TML_COLUMN_KEY, "the callee's file" },
	{ "callee", TML_COLUMN_TEXT, TML_COLUMN_KEY, "the callee" },
};

struct call {
	struct tml_routine caller, callee;
	uint32_t kind;
};

/** A call's references, summed over the contexts in which it was made. */
struct line {
	struct call call;
	uint64_t hits;
	__int128 self, aggregated;
};

static void add_row(const struct tml_charges *charges, const struct line *line,
		    struct tml_rows *rows)
{
	static const char *const kinds[] = { [TML_CALL_INTERN] = "intern",
					     [TML_CALL_EXTERN] = "extern",
					     [TML_CALL_LANG_INTERNAL] = "lang_internal" };
	struct tml_cell row[WIDTH] = {
		[AGGREGATED] = tml_measure_cell(charges->measure, line->aggregated),
		[SELF] = tml_measure_cell(charges->measure, line->self),
		[HITS] = tml_cell_uint(line->hits),
		[KIND] = tml_cell_string(kinds[line->call.kind]),
	};
	tml_routine_cells(charges->ledger, line->call.caller, rows, row + CALLER);
	tml_routine_cells(charges->ledger, line->call.callee, rows, row + CALLEE);
	tml_rows_add(rows, row);
}

static struct tml_error *make(struct tml_source *source, const struct tml_request *request,
			      struct tml_rows *rows)
{
	TML_AUTO(tml_charges_deinit) struct tml_charges charges = { 0 };
	TML_TRY(tml_charges_init(&charges, source, request, true));
	if (!charges.has_aggregates)
		return tml_error_new(TML_ERROR_MISSING,
				     "%s: a report has no stacks, so its calls cannot be added up "
				     "without counting some twice; leave out --by",
				     source->path);
	TML_AUTO(tml_intern_deinit) struct tml_intern ids = { 0 };
	TML_AUTO(tml_vec_deinit) TML_VEC(struct line) lines = { 0 };
	tml_vec_each(reference, &charges.ledger->references) {
		uint32_t caller = charges.ledger->accounts.data[reference->account].routine;
		struct call call = { tml_charges_routine(&charges, caller),
				     tml_charges_routine(&charges, reference->callee),
				     reference->kind };
		uint32_t id = tml_intern_add(&ids, TML_BYTES_OF(call));
		if (!id || !tml_vec_cover(&lines, id - 1))
			return tml_error_nomem();
		struct line *line = &lines.data[id - 1];
		line->call = call;
		line->hits += reference->hits;
		line->self += reference->self[charges.slot];
		line->aggregated += reference->aggregated[charges.slot];
	}
	tml_vec_each(line, &lines) {
		if (line->hits || line->aggregated)
			add_row(&charges, line, rows);
	}
	return NULL;
}

static struct tml_error *open_references(struct tml_source *source,
					 const struct tml_request *request, struct tml_cursor **ret)
{
	struct tml_column shown[WIDTH];
	memcpy(shown, columns, sizeof(columns));
	tml_routine_columns_fit(shown + CALLER, tml_charged_of(request));
	tml_routine_columns_fit(shown + CALLEE, tml_charged_of(request));
	return tml_measured_table_open((struct tml_whole_table){ shown, WIDTH, .make = make },
				       source, request, ret);
}

const struct tml_table tml_references_table = {
	.name = "references",
	.doc = "what each callee cost each caller: the parts of attribution's intern, extern and lang_internal",
	.columns = columns,
	.column_count = WIDTH,
	.order = "aggregated,self,module,file,function,callee_module,callee_file,callee",
	.groupings = tml_charge_groupings,
	.flags = TML_TABLE_OF_SAMPLES,
	.open = open_references,
};
