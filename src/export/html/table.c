#include "export/html/table.h"

#include "export/stacks/picture.h"
#include "model/cell.h"
#include "model/rows.h"
#include "write/text.h"

static bool is_shown(const struct tml_column *columns, const struct tml_rows *rows, size_t index)
{
	return columns[index].kind != TML_COLUMN_HISTOGRAM &&
	       tml_column_is_worth_showing(&columns[index], rows, index);
}

static const char *class_of(const struct tml_column *column)
{
	return tml_kind_is_number(column->kind) ? " class=\"number\"" : "";
}

static void put_heading(struct tml_buf *buf, const struct tml_column *column)
{
	tml_buf_printf(buf, "<th%s title=\"", class_of(column));
	tml_picture_put_text(buf, tml_text_of(column->doc ? column->doc : ""));
	tml_buf_puts(buf, "\">");
	tml_picture_put_text(buf, tml_text_of(column->name));
	tml_buf_puts(buf, "</th>");
}

static void put_cell(struct tml_buf *buf, const struct tml_column *column,
		     const struct tml_cell *cell)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
	tml_put_cell(&text, column, cell);
	tml_buf_printf(buf, "<td%s>", class_of(column));
	tml_picture_put_text(buf, tml_buf_text(&text));
	tml_buf_puts(buf, "</td>");
	buf->failed |= text.failed;
}

void tml_html_put_table(struct tml_buf *buf, const struct tml_column *columns,
			const struct tml_rows *rows)
{
	tml_buf_puts(buf, "<table>\n<tr>");
	for (size_t i = 0; i < rows->width; i++) {
		if (is_shown(columns, rows, i))
			put_heading(buf, &columns[i]);
	}
	for (size_t row = 0; row < rows->count; row++) {
		tml_buf_puts(buf, "</tr>\n<tr>");
		for (size_t i = 0; i < rows->width; i++) {
			if (is_shown(columns, rows, i))
				put_cell(buf, &columns[i], &tml_rows_at(rows, row)[i]);
		}
	}
	tml_buf_puts(buf, "</tr>\n</table>\n");
}
