#include "profile/tables/charges.h"

enum {
	SELF,
	SELF_PERCENT,
	AGGREGATED,
	INTERN,
	EXTERN,
	LANG_INTERNAL,
	COMPENSATED,
	CALLBACKS,
	HITS,
	SCOPE,
	WIDTH = SCOPE + TML_ROUTINE_CELL_COUNT,
};

static const struct tml_column columns[WIDTH] = {
	{ "self", TML_COLUMN_AMOUNT, 0, "what it cost itself; these add up to the input's total" },
	{ "self_percent", TML_COLUMN_PERCENT, TML_COLUMN_DETAIL, "that, of the total" },
	{ "aggregated", TML_COLUMN_AMOUNT, 0, "self + intern + extern + lang_internal" },
	{ "intern", TML_COLUMN_AMOUNT, 0, "what its calls into its own package cost" },
	{ "extern", TML_COLUMN_AMOUNT, 0, "what its calls into other packages cost" },
	{ "lang_internal", TML_COLUMN_AMOUNT, 0, "what its calls into the runtime or kernel cost" },
	{ "compensated", TML_COLUMN_AMOUNT, 0,
	  "what recursion and callbacks would have added to aggregated" },
	{ "callbacks", TML_COLUMN_AMOUNT, TML_COLUMN_DETAIL,
	  "the part of that which is due to callbacks" },
	{ "hits", TML_COLUMN_COUNT, TML_COLUMN_DETAIL, "how many samples were taken in it" },
	{ "scope", TML_COLUMN_TEXT, TML_COLUMN_KEY,
	  "project, extern, lang_internal or unattributed" },
	{ "module", TML_COLUMN_TEXT, TML_COLUMN_KEY,
	  "its package and version; {self} for the project" },
	{ "file", TML_COLUMN_TEXT, TML_COLUMN_KEY, "its source file, within the package" },
	{ "function", TML_COLUMN_TEXT, TML_COLUMN_KEY, "its stable identifier" },
};

/** A routine's accounts, summed over the contexts in which it ran. */
struct line {
	struct tml_routine routine;
	uint64_t hits;
	struct tml_shares shares;
	const struct tml_compensation *compensation; // or NULL
};

struct lines {
	TML_VEC(struct line) list;
	struct tml_intern ids;
};

static void lines_deinit(struct lines *lines)
{
	tml_vec_deinit(&lines->list);
	tml_intern_deinit(&lines->ids);
}

static bool add_account(struct lines *lines, const struct tml_charges *charges,
			const struct tml_account *account)
{
	struct tml_routine routine = tml_charges_routine(charges, account->routine);
	uint32_t id = tml_intern_add(&lines->ids, TML_BYTES_OF(routine));
	if (!id || !tml_vec_cover(&lines->list, id - 1))
		return false;
	struct line *line = &lines->list.data[id - 1];
	const struct tml_shares *shares = &account->shares[charges->slot];
	line->routine = routine;
	line->hits += account->hits;
	line->shares.self += shares->self;
	line->shares.aggregated += shares->aggregated;
	line->shares.intern += shares->intern;
	line->shares.external += shares->external;
	line->shares.lang_internal += shares->lang_internal;
	if (charges->worked_out.compensations.count)
		line->compensation = &charges->worked_out.compensations.data[account->routine];
	return true;
}

/** Fills the cells before SCOPE. */
static void put_amounts(const struct tml_charges *charges, const struct line *line,
			struct tml_cell *row)
{
	const struct tml_measure *measure = charges->measure;
	row[SELF] = tml_measure_cell(measure, line->shares.self);
	row[SELF_PERCENT] = tml_cell_percent(line->shares.self, charges->magnitude);
	row[HITS] = tml_cell_uint(line->hits);
	if (charges->has_aggregates) {
		row[AGGREGATED] = tml_measure_cell(measure, line->shares.aggregated);
		row[INTERN] = tml_measure_cell(measure, line->shares.intern);
		row[EXTERN] = tml_measure_cell(measure, line->shares.external);
		row[LANG_INTERNAL] = tml_measure_cell(measure, line->shares.lang_internal);
	}
	const struct tml_compensation *made = line->compensation;
	if (!made)
		return;
	// That one frame of a file calls another is no recursion.
	__int128 recursion = charges->charged == TML_CHARGE_FUNCTIONS ? made->recursion : 0;
	row[COMPENSATED] = tml_measure_cell(measure, recursion + made->callbacks);
	row[CALLBACKS] = tml_measure_cell(measure, made->callbacks);
}

static struct tml_error *make(struct tml_source *source, const struct tml_request *request,
			      struct tml_rows *rows)
{
	TML_AUTO(tml_charges_deinit) struct tml_charges charges = { 0 };
	TML_TRY(tml_charges_init(&charges, source, request, false));
	TML_AUTO(lines_deinit) struct lines lines = { 0 };
	tml_vec_each(account, &charges.ledger->accounts) {
		if (!add_account(&lines, &charges, account))
			return tml_error_nomem();
	}
	tml_vec_each(line, &lines.list) {
		struct tml_cell row[WIDTH] = { 0 };
		put_amounts(&charges, line, row);
		tml_routine_cells(charges.ledger, line->routine, rows, row + SCOPE);
		tml_rows_add(rows, row);
	}
	__int128 rest = charges.ledger->unattributed[charges.slot];
	if (rest) {
		struct tml_cell row[WIDTH] = { [SCOPE] = tml_cell_string("unattributed") };
		put_amounts(&charges,
			    &(struct line){ .shares = { .self = rest, .aggregated = rest } }, row);
		tml_rows_add(rows, row);
	}
	return NULL;
}

static struct tml_error *open_attribution(struct tml_source *source,
					  const struct tml_request *request,
					  struct tml_cursor **ret)
{
	struct tml_column shown[WIDTH];
	memcpy(shown, columns, sizeof(columns));
	tml_routine_columns_fit(shown + SCOPE, tml_charged_of(request));
	return tml_measured_table_open((struct tml_whole_table){ shown, WIDTH, .make = make },
				       source, request, ret);
}

const struct tml_table tml_attribution_table = {
	.name = "attribution",
	.doc = "what each source function, file or package cost, with nothing counted twice",
	.columns = columns,
	.column_count = WIDTH,
	.order = "self,aggregated,scope,module,file,function",
	.groupings = tml_charge_groupings,
	.flags = TML_TABLE_OF_SAMPLES,
	.open = open_attribution,
};
