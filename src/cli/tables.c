#include <unistd.h>

#include "base/mishap.h"
#include "cli/command.h"
#include "model/cell.h"
#include "query/registry.h"
#include "write/layout.h"
#include "write/text.h"

enum {
	TABLE,
	COLUMN,
	TYPE,
	UNIT,
	KEY,
	DESCRIPTION,
	AVAILABLE, // this and the rest only with an input
	REASON,
	WIDTH,
};

static const struct tml_column columns[WIDTH] = {
	{ "table", TML_COLUMN_TEXT, TML_COLUMN_KEY, "the table's name" },
	{ "column", TML_COLUMN_TEXT, TML_COLUMN_KEY, "the column's name" },
	{ "type", TML_COLUMN_TEXT, 0, "what the column holds" },
	{ "unit", TML_COLUMN_TEXT, 0, "of its numbers" },
	{ "key", TML_COLUMN_TEXT, 0, "yes if it helps to identify a row" },
	{ "description", TML_COLUMN_TEXT, 0, "what it means" },
	{ "available", TML_COLUMN_TEXT, 0, "yes if the input can answer the table" },
	{ "reason", TML_COLUMN_TEXT, 0, "why it cannot" },
};

static struct tml_cell yes_or_no(bool is_so)
{
	return tml_cell_string(is_so ? "yes" : "no");
}

/** Adds the rows of @p table, if @p is_available is true of it. */
static struct tml_error *describe(const struct tml_table *table, const struct tml_source *source,
				  bool is_available, struct tml_rows *rows)
{
	TML_AUTO(tml_error_drop) struct tml_error *err = NULL;
	if (source)
		err = tml_table_check(table, source);
	if (tml_is_mishap(err))
		return TML_TAKE(err);
	if (is_available != !err)
		return NULL;
	struct tml_cell row[WIDTH] = { [TABLE] = tml_cell_string(table->name) };
	row[AVAILABLE] = yes_or_no(!err);
	if (err)
		row[REASON] = tml_rows_copy(rows, tml_text_of(tml_error_message(err)));
	for (size_t i = 0; i < table->column_count; i++) {
		const struct tml_column *column = &table->columns[i];
		row[COLUMN] = tml_cell_string(column->name);
		row[TYPE] = tml_cell_string(tml_column_kinds[column->kind].name);
		row[UNIT] = tml_cell_optional(tml_column_kinds[column->kind].unit);
		row[KEY] = yes_or_no(column->flags & TML_COLUMN_KEY);
		row[DESCRIPTION] = tml_cell_optional(column->doc);
		tml_rows_add(rows, row);
	}
	return NULL;
}

/** Unlike other tables, this one also does without a source. */
static struct tml_error *open_tables(struct tml_source *source, const struct tml_request *request,
				     struct tml_cursor **ret)
{
	(void)request;
	TML_AUTO(tml_rows_deinit) struct tml_rows rows = { .width = source ? WIDTH : AVAILABLE };
	for (const struct tml_table *const *table = tml_tables; *table; table++)
		TML_TRY(describe(*table, source, true, &rows));
	for (const struct tml_table *const *table = tml_tables; *table; table++)
		TML_TRY(describe(*table, source, false, &rows));
	return tml_cursor_of_rows(columns, &rows, ret);
}

static const struct tml_table tables_table = {
	.name = "tables",
	.columns = columns,
	.column_count = WIDTH,
	.flags = TML_TABLE_LISTING | TML_TABLE_OF_ANYTHING,
	.open = open_tables,
};

/** Gathers the rows of one table into an entry of the list. */
struct list {
	struct tml_console *console;
	size_t margin;
	const struct tml_table *table; /**< NULL before the first. */
	struct tml_buf columns, reason;
};

static void list_deinit(struct list *list)
{
	tml_buf_deinit(&list->columns);
	tml_buf_deinit(&list->reason);
}

/** Writes @p text at the margin, on a line that has reached @p column. */
static void put_at_margin(const struct list *list, size_t column, struct tml_text text)
{
	struct tml_buf *buf = &list->console->out.buf;
	tml_layout_pad(buf, buf->size, list->margin - column);
	tml_layout_paragraph(buf, text, list->margin, list->console->width);
}

static struct tml_error *put_entry(struct list *list)
{
	const struct tml_table *table = list->table;
	struct tml_buf *buf = &list->console->out.buf;
	for (size_t i = 0; table->groupings && table->groupings[i]; i++)
		tml_buf_printf(&list->columns, "%s%s", i ? "|" : "; --by ", table->groupings[i]);
	TML_TRY(tml_buf_check(&list->columns));
	TML_TRY(tml_buf_check(&list->reason));
	size_t column = tml_layout_bold(buf, tml_text_of(table->name), list->console->has_color);
	put_at_margin(list, column, tml_text_of(table->doc));
	put_at_margin(list, 0, tml_buf_text(&list->columns));
	if (list->reason.size)
		put_at_margin(list, 0, tml_buf_text(&list->reason));
	tml_buf_putc(buf, '\n');
	list->columns.size = list->reason.size = 0;
	return NULL;
}

static void put_cell(struct tml_buf *buf, const char *before, const struct tml_cell *cell,
		     const char *after)
{
	tml_buf_printf(buf, "%s%.*s%s", before, (int)cell->size, cell->text, after);
}

static struct tml_error *add_to_list(struct list *list, const struct tml_cell *row, size_t width)
{
	const struct tml_table *const *table = tml_tables;
	while (!tml_text_is(tml_cell_as_text(&row[TABLE]), (*table)->name))
		table++;
	if (list->table && list->table != *table)
		TML_TRY(put_entry(list));
	list->table = *table;
	if (width > REASON && row[REASON].present && !list->reason.size)
		put_cell(&list->reason, "Not available: ", &row[REASON], "");
	put_cell(&list->columns, list->columns.size ? ", " : "", &row[COLUMN], "");
	if (row[UNIT].present && !tml_has_suffix(tml_buf_string(&list->columns), "_ns"))
		put_cell(&list->columns, " (", &row[UNIT], ")");
	return NULL;
}

static struct tml_error *print_list(struct tml_session *session)
{
	TML_AUTO(list_deinit) struct list list = { .console = session->console };
	for (const struct tml_table *const *table = tml_tables; *table; table++)
		list.margin = TML_MAX(list.margin, strlen((*table)->name) + 2);
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_query_run(&session->query, &tables_table, session->source, &cursor));
	TML_AUTO(tml_rows_deinit) struct tml_rows rows = { 0 };
	do {
		TML_TRY(tml_cursor_next(cursor, &rows));
		for (size_t i = 0; i < rows.count; i++)
			TML_TRY(add_to_list(&list, tml_rows_at(&rows, i), rows.width));
	} while (rows.count);

	if (list.table)
		TML_TRY(put_entry(&list));
	tml_buf_puts(
		&session->console->out.buf,
		list.table ? "Columns that end in _ns are in nanoseconds. For what each means:\n"
			     "  tracemill tables --where table=NAME --columns column,description\n"
			   : TML_NO_ROWS_LINE);
	return NULL;
}

static struct tml_error *run(struct tml_session *session, const char *const *operands, size_t count)
{
	if (count && access(operands[0], F_OK) != 0 && tml_is_table_name(operands[0]))
		return tml_error_new(
			TML_ERROR_USAGE,
			"the operand is a PATH; for one table, write 'tracemill tables --where table=%s'",
			operands[0]);
	if (count)
		TML_TRY(tml_session_open(session, operands[0]));
	else
		TML_TRY(tml_args_forbid(session->args, TML_FLAG_WITH, "tables without PATH"));
	if (tml_session_is_free_form(session) && !session->query.sort)
		return print_list(session);
	return tml_session_print(session, &tables_table);
}

static const struct tml_example examples[] = {
	{ "my-trace", "which tables this trace can answer, and what the others need" },
	{ "--where table=threads --columns column,description", "what a table's columns mean" },
	{ 0 },
};

const struct tml_command tml_tables_command = {
	.name = "tables",
	.operands = "[PATH]",
	.max_operands = 1,
	.flag_groups = TML_FLAGS_OUTPUT | TML_FLAGS_INPUT,
	.summary = "the tables, with their columns and units",
	.details = "Lists the tables that report prints. With PATH, it says which of them that "
		   "input cannot answer, and why. The list is itself a table, with a row for each "
		   "column: table, column, type, unit, key and description; with PATH, also "
		   "available and reason.",
	.examples = examples,
	.run = run,
};
