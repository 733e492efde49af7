#include "write/text.h"

#include <inttypes.h>
#include <math.h>

#include "base/mishap.h"
#include "base/units.h"
#include "model/cell.h"
#include "model/rows.h"
#include "write/escape.h"
#include "write/histogram.h"
#include "write/layout.h"

enum {
	/** The first rows are held back, to measure the columns. Later ones may widen them. */
	MEASURED_ROWS = 1000,
	/** A wider cell shifts the rest of its own row only. */
	MAX_COLUMN_WIDTH = 64,
	/** Live rows cannot be measured ahead, so their amounts get room to grow. */
	LIVE_AMOUNT_WIDTH = 14,
	/** A lesser mean of counts keeps its fraction. */
	LEAST_ROUNDED_COUNT = 100,
	GAP = 2,
};

struct column {
	const struct tml_column *of;
	size_t width;
	struct tml_histogram histogram; /**< Of all rows together. */
};

struct writer {
	struct tml_output *out;
	struct tml_text_style style;
	struct column *columns;
	size_t column_count;
	bool holds_all_rows; /**< Sparklines share a scale, which the last row may change. */
	bool has_started;
	struct tml_rows held;
	uint64_t row_count;
};

static void writer_deinit(struct writer *writer)
{
	free(writer->columns);
	tml_rows_deinit(&writer->held);
}

static size_t put_ascii(struct tml_buf *buf, const char *string)
{
	size_t size = strlen(string);
	tml_buf_put(buf, string, size);
	return size;
}

static struct tml_label real_label(const struct tml_column *column, double magnitude)
{
	bool fits = magnitude < (double)UINT64_MAX;
	if (fits && column->flags & TML_COLUMN_OF_DURATIONS)
		return tml_duration_label((uint64_t)round(magnitude));
	if (!fits || !(column->flags & TML_COLUMN_OF_COUNTS))
		return tml_real_label(magnitude);
	if (magnitude >= LEAST_ROUNDED_COUNT)
		return tml_count_label((uint64_t)round(magnitude));
	return tml_real_label(magnitude < 1 ? magnitude : round(100 * magnitude) / 100);
}

/** Returns the width. */
static size_t put_real(struct tml_buf *buf, const struct tml_column *column,
		       enum tml_column_kind kind, double value)
{
	size_t start = buf->size;
	bool is_change = column->flags & TML_COLUMN_CHANGE;
	if (value < 0 || (value > 0 && is_change))
		tml_buf_putc(buf, value < 0 ? '-' : '+');
	if (kind == TML_COLUMN_REAL)
		tml_buf_puts(buf, real_label(column, fabs(value)).text);
	else if (kind == TML_COLUMN_ENERGY)
		tml_buf_puts(buf, tml_energy_label(fabs(value)).text);
	else if (value > 0 && value < 0.05 && !is_change)
		tml_buf_puts(buf, "<0.1%");
	else
		tml_buf_printf(buf, "%.1f%%", fabs(value));
	return buf->size - start;
}

size_t tml_put_cell(struct tml_buf *buf, const struct tml_column *column,
		    const struct tml_cell *cell)
{
	if (!cell->present)
		return put_ascii(buf, "-");
	size_t start = buf->size;
	enum tml_column_kind kind = tml_cell_kind(column, cell);
	if (tml_kind_is_real(kind))
		return put_real(buf, column, kind, cell->real);
	switch (kind) {
	case TML_COLUMN_ID:
		tml_buf_put_int(buf, cell->i);
		return buf->size - start;
	case TML_COLUMN_TIME:
		return put_ascii(buf, tml_time_label(cell->i).text);
	case TML_COLUMN_COUNT:
		if (!(column->flags & TML_COLUMN_ADDRESS))
			return put_ascii(buf, tml_count_label(cell->u).text);
		tml_buf_printf(buf, "0x%" PRIX64, cell->u);
		return buf->size - start;
	case TML_COLUMN_DURATION:
		return put_ascii(buf, tml_duration_label(cell->u).text);
	default:
		return tml_escape_terminal(buf, tml_cell_as_text(cell));
	}
}

/** Returns the width. */
static size_t put_value(struct tml_buf *buf, const struct column *column,
			const struct tml_cell *cell)
{
	if (cell->present && column->of->kind == TML_COLUMN_HISTOGRAM)
		return tml_histogram_put_sparkline(buf, tml_cell_as_text(cell), &column->histogram);
	return tml_put_cell(buf, column->of, cell);
}

static void widen(struct column *column, size_t width)
{
	column->width = TML_MAX(column->width, TML_MIN(width, (size_t)MAX_COLUMN_WIDTH));
}

/** Pads the cell of @p width that was written from @p start on, and ends it. */
static void align(struct writer *writer, size_t index, size_t start, size_t width)
{
	struct tml_buf *buf = &writer->out->buf;
	struct column *column = &writer->columns[index];
	widen(column, width);
	size_t padding = column->width - TML_MIN(width, column->width);
	if (tml_kind_is_number(column->of->kind)) {
		tml_layout_pad(buf, start, padding);
		padding = 0;
	}
	if (index + 1 < writer->column_count)
		tml_layout_pad(buf, buf->size, padding + GAP);
	else
		tml_layout_end_line(buf);
}

static void put_header(struct writer *writer)
{
	struct tml_buf *buf = &writer->out->buf;
	for (size_t i = 0; i < writer->column_count; i++) {
		struct tml_text name = tml_text_of(writer->columns[i].of->name);
		size_t start = buf->size;
		align(writer, i, start, tml_layout_bold(buf, name, writer->style.has_color));
	}
}

static struct tml_error *put_row(struct writer *writer, const struct tml_cell *row)
{
	struct tml_buf *buf = &writer->out->buf;
	for (size_t i = 0; i < writer->column_count; i++) {
		size_t start = buf->size;
		align(writer, i, start, put_value(buf, &writer->columns[i], &row[i]));
	}
	return tml_output_drain(writer->out);
}

static void measure_row(struct writer *writer, const struct tml_cell *row)
{
	struct tml_buf *buf = &writer->out->buf;
	size_t start = buf->size;
	for (size_t i = 0; i < writer->column_count; i++)
		widen(&writer->columns[i], put_value(buf, &writer->columns[i], &row[i]));
	buf->size = start;
}

static struct tml_error *put_held_rows(struct writer *writer)
{
	if (writer->held.failed)
		return tml_error_nomem();
	if (writer->has_started || !writer->held.count)
		return NULL;
	writer->has_started = true;
	for (size_t i = 0; i < writer->held.count; i++)
		measure_row(writer, tml_rows_at(&writer->held, i));
	put_header(writer);
	for (size_t i = 0; i < writer->held.count; i++)
		TML_TRY(put_row(writer, tml_rows_at(&writer->held, i)));
	return NULL;
}

static struct tml_error *hold_row(struct writer *writer, const struct tml_column *columns,
				  const struct tml_cell *row)
{
	struct tml_rows *held = &writer->held;
	tml_rows_keep(held, columns, row);
	for (size_t i = 0; i < writer->column_count; i++) {
		if (columns[i].kind == TML_COLUMN_HISTOGRAM)
			tml_histogram_add(&writer->columns[i].histogram, tml_cell_as_text(&row[i]));
	}
	bool is_enough = held->count == MEASURED_ROWS && !writer->holds_all_rows;
	return is_enough || held->failed ? put_held_rows(writer) : NULL;
}

static struct tml_error *take_rows(struct writer *writer, struct tml_cursor *cursor)
{
	TML_AUTO(tml_rows_deinit) struct tml_rows rows = { 0 };
	do {
		TML_TRY(tml_cursor_next(cursor, &rows));
		for (size_t i = 0; i < rows.count; i++) {
			const struct tml_cell *row = tml_rows_at(&rows, i);
			TML_TRY(writer->has_started ? put_row(writer, row)
						    : hold_row(writer, cursor->columns, row));
		}
		writer->row_count += rows.count;
		if (cursor->is_live) {
			TML_TRY(put_held_rows(writer));
			TML_TRY(tml_output_flush(writer->out));
		}
	} while (rows.count);
	return NULL;
}

static void put_footer(const struct writer *writer)
{
	struct tml_buf *buf = &writer->out->buf;
	uint64_t omitted = writer->style.omitted_rows ? *writer->style.omitted_rows : 0;
	if (omitted)
		tml_buf_printf(buf, "(%s more row%s; use --limit N or --limit all)\n",
			       tml_count_label(omitted).text, tml_plural(omitted));
	else if (!writer->row_count)
		tml_buf_puts(buf, TML_NO_ROWS_LINE);

	for (size_t i = 0; i < writer->column_count; i++) {
		const struct column *column = &writer->columns[i];
		if (!column->histogram.end)
			continue;
		tml_buf_putc(buf, '\n');
		tml_layout_bold(buf, tml_text_of(column->of->name), writer->style.has_color);
		if (writer->row_count > 1)
			tml_buf_printf(buf,
				       " of these %s rows together; every sparkline has this range",
				       tml_count_label(writer->row_count).text);
		tml_buf_putc(buf, '\n');
		tml_histogram_put_bars(buf, &column->histogram);
	}
}

struct tml_error *tml_write_text(struct tml_cursor *cursor, struct tml_text_style style,
				 struct tml_output *out)
{
	TML_AUTO(writer_deinit) struct writer writer = { .out = out, .style = style };
	writer.column_count = writer.held.width = cursor->column_count;
	writer.columns = calloc(cursor->column_count, sizeof(*writer.columns));
	if (!writer.columns)
		return tml_error_nomem();
	for (size_t i = 0; i < cursor->column_count; i++) {
		writer.columns[i].of = &cursor->columns[i];
		writer.holds_all_rows |= cursor->columns[i].kind == TML_COLUMN_HISTOGRAM;
		enum tml_column_kind kind = cursor->columns[i].kind;
		if (cursor->is_live && (kind == TML_COLUMN_NUMBER || kind == TML_COLUMN_REAL))
			writer.columns[i].width = LIVE_AMOUNT_WIDTH;
	}

	TML_AUTO(tml_error_drop) struct tml_error *err = take_rows(&writer, cursor);
	if (tml_is_mishap(err))
		return TML_TAKE(err);
	TML_TRY(put_held_rows(&writer));
	if (err)
		return TML_TAKE(err);
	put_footer(&writer);
	return tml_output_drain(out);
}
