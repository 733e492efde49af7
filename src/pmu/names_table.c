#include "model/request.h"
#include "pmu/names.h"
#include "pmu/tables.h"

static const struct tml_column columns[] = {
	{ "event", TML_COLUMN_TEXT, TML_COLUMN_KEY, "its name" },
	{ "pmu", TML_COLUMN_TEXT, TML_COLUMN_KEY, "what counts it; for boxes, their family" },
	{ "kind", TML_COLUMN_TEXT, TML_COLUMN_KEY, "where the name comes from" },
	{ "deprecated", TML_COLUMN_TEXT, 0, "yes if its catalogue says so" },
	{ "description", TML_COLUMN_TEXT, 0, "what it counts" },
	{ "details", TML_COLUMN_TEXT, TML_COLUMN_DETAIL, "a longer description" },
};

static struct tml_error *open_names(struct tml_source *source, const struct tml_request *request,
				    struct tml_cursor **ret)
{
	(void)source;
	const struct tml_pmu_names *names = request->subject;
	struct tml_rows rows = { .width = TML_COUNT(columns) };
	tml_vec_each(name, &names->list) {
		const struct tml_cell row[TML_COUNT(columns)] = {
			tml_cell_string(name->name),
			tml_cell_string(name->pmu),
			tml_cell_string(name->kind),
			tml_cell_string(name->is_deprecated ? "yes" : "no"),
			tml_cell_if(*name->brief, tml_cell_string(name->brief)),
			tml_cell_if(*name->details, tml_cell_string(name->details)),
		};
		tml_rows_add(&rows, row);
	}
	return tml_cursor_of_rows(columns, &rows, ret);
}

const struct tml_table tml_pmu_names_table = {
	.name = "pmu list",
	.columns = columns,
	.column_count = TML_COUNT(columns),
	.flags = TML_TABLE_LISTING,
	.open = open_names,
};
