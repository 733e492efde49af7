#include "write/records.h"

#include <inttypes.h>
#include <math.h>

#include "base/mishap.h"
#include "model/cell.h"
#include "write/escape.h"

struct writer {
	struct tml_output *out;
	enum tml_record_format format;
	bool is_terminal;
	const struct tml_column *columns;
	size_t column_count;
	bool has_rows;
	TML_VEC(struct tml_text) keys; /**< For JSON: what comes before each value. */
	struct tml_arena arena;
	struct tml_buf scratch;
};

static void writer_deinit(struct writer *writer)
{
	tml_vec_deinit(&writer->keys);
	tml_arena_deinit(&writer->arena);
	tml_buf_deinit(&writer->scratch);
}

static void put_delimited_text(struct writer *writer, struct tml_text text)
{
	struct tml_buf *out = &writer->out->buf,
		       *buf = writer->is_terminal ? &writer->scratch : out;
	if (writer->format == TML_RECORDS_TSV)
		tml_escape_tsv(buf, text);
	else
		tml_escape_csv(buf, text);
	if (writer->is_terminal) {
		tml_escape_terminal(out, tml_buf_text(buf));
		buf->size = 0;
	}
}

static inline void end_delimited_cell(struct writer *writer, size_t index)
{
	char separator = writer->format == TML_RECORDS_TSV ? '\t' : ',';
	tml_buf_putc(&writer->out->buf, index + 1 < writer->column_count ? separator : '\n');
}

static void put_delimited_header(struct writer *writer)
{
	for (size_t i = 0; i < writer->column_count; i++) {
		put_delimited_text(writer, tml_text_of(writer->columns[i].name));
		end_delimited_cell(writer, i);
	}
}

static void put_delimited_row(struct writer *writer, const struct tml_cell *row)
{
	struct tml_buf *buf = &writer->out->buf;
	size_t start = buf->size;
	for (size_t i = 0; i < writer->column_count; i++) {
		enum tml_column_kind kind = tml_cell_kind(&writer->columns[i], &row[i]);
		if (!tml_kind_is_number(kind))
			put_delimited_text(writer, tml_cell_as_text(&row[i]));
		else if (row[i].present)
			tml_put_number(buf, kind, &row[i]);
		if (writer->column_count == 1 && writer->format == TML_RECORDS_CSV &&
		    buf->size == start)
			tml_buf_puts(buf, "\"\""); // readers skip an empty line
		end_delimited_cell(writer, i);
	}
}

static struct tml_error *make_json_keys(struct writer *writer)
{
	struct tml_buf *key = &writer->scratch;
	for (size_t i = 0; i < writer->column_count; i++) {
		key->size = 0;
		tml_buf_putc(key, i ? ',' : '{');
		tml_escape_json(key, tml_text_of(writer->columns[i].name));
		tml_buf_putc(key, ':');
		const char *copy = tml_arena_copy(&writer->arena, key->data, key->size);
		if (!copy || !tml_vec_push(&writer->keys, (struct tml_text){ copy, key->size }))
			return tml_error_nomem();
	}
	return tml_buf_check(key);
}

static void put_json_value(struct tml_buf *buf, const struct tml_column *column,
			   const struct tml_cell *cell)
{
	enum tml_column_kind kind = tml_cell_kind(column, cell);
	if (!cell->present || (tml_kind_is_real(kind) && !isfinite(cell->real))) {
		tml_buf_puts(buf, "null");
	} else if (kind == TML_COLUMN_TIME) {
		// As a number, jq and JavaScript would round it.
		tml_buf_putc(buf, '"');
		tml_buf_put_int(buf, cell->i);
		tml_buf_putc(buf, '"');
	} else if (kind == TML_COLUMN_COUNT && column->flags & TML_COLUMN_ADDRESS) {
		tml_buf_printf(buf, "\"0x%" PRIX64 "\"", cell->u);
	} else if (tml_kind_is_number(kind)) {
		tml_put_number(buf, kind, cell);
	} else {
		tml_escape_json(buf, tml_cell_as_text(cell));
	}
}

static void put_json_row(struct writer *writer, const struct tml_cell *row)
{
	struct tml_buf *buf = &writer->out->buf;
	if (writer->has_rows)
		tml_buf_putc(buf, ',');
	tml_buf_putc(buf, '\n');
	for (size_t i = 0; i < writer->keys.count; i++) {
		tml_buf_put(buf, writer->keys.data[i].data, writer->keys.data[i].size);
		if (writer->columns[i].flags & TML_COLUMN_NESTED && row[i].present)
			tml_buf_put(buf, row[i].text, row[i].size);
		else
			put_json_value(buf, &writer->columns[i], &row[i]);
	}
	tml_buf_putc(buf, '}');
}

/** Writes @p rows and all that follow them. */
static struct tml_error *put_rows(struct writer *writer, struct tml_cursor *cursor,
				  struct tml_rows *rows)
{
	while (rows->count) {
		for (size_t i = 0; i < rows->count; i++) {
			if (writer->format == TML_RECORDS_JSON)
				put_json_row(writer, tml_rows_at(rows, i));
			else
				put_delimited_row(writer, tml_rows_at(rows, i));
			writer->has_rows = true;
			TML_TRY(tml_output_drain(writer->out));
		}
		if (cursor->is_live)
			TML_TRY(tml_output_flush(writer->out));
		TML_TRY(tml_cursor_next(cursor, rows));
	}
	return tml_buf_check(&writer->scratch);
}

struct tml_error *tml_write_records(struct tml_cursor *cursor, enum tml_record_format format,
				    bool is_terminal, struct tml_output *out)
{
	TML_AUTO(writer_deinit) struct writer writer = { .out = out, .format = format };
	writer.is_terminal = is_terminal;
	writer.columns = cursor->columns;
	writer.column_count = cursor->column_count;
	TML_AUTO(tml_rows_deinit) struct tml_rows rows = { 0 };
	TML_TRY(tml_cursor_next(cursor, &rows));
	if (format != TML_RECORDS_JSON) {
		put_delimited_header(&writer);
		return put_rows(&writer, cursor, &rows);
	}
	TML_TRY(make_json_keys(&writer));
	tml_buf_putc(&out->buf, '[');
	struct tml_error *err = put_rows(&writer, cursor, &rows);
	if (tml_is_mishap(err)) // the rows so far must not pass for all that the input has
		return err;
	tml_buf_puts(&out->buf, writer.has_rows ? "\n]\n" : "]\n");
	return err;
}
