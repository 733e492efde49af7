#include "write/parquet/writer.h"

#include "base/workers.h"
#include "model/cell.h"
#include "write/parquet/chunk.h"
#include "write/parquet/footer.h"
#include "write/parquet/thrift.h"

enum {
	GROUP_SIZE = 8 << 20, // of the values in memory; the row that passes it is the last
	STRIP_ROWS = 128,     // so few that they stay in the cache from column to column
	CELL_SIZE = sizeof(bool) + sizeof(uint64_t), // without its text
};

/** Its memory serves again and again, whichever columns the rows happen to fill. */
struct group {
	TML_VEC(struct tml_parquet_column) columns;
	struct tml_buf text;
	size_t row_count, size;
};

struct writer {
	struct tml_cursor *cursor;
	struct tml_output *out;
	uint32_t jobs;
	struct group groups[2], *filling;
	struct tml_workers helper;

	// While the helper runs, these are its own.
	struct group *full;
	struct tml_parquet_encoder encoder;
	struct tml_parquet_footer footer;
	struct tml_error *error;
};

static bool group_init(struct group *group, const struct tml_parquet_footer *footer, size_t width)
{
	size_t most_rows = GROUP_SIZE / (TML_MAX(width, 1) * CELL_SIZE) + 1;
	for (size_t i = 0; i < width; i++) {
		const struct tml_parquet_column column = {
			.name = footer->names.data[i],
			.type = tml_parquet_type_of(&footer->columns[i]),
			.text = &group->text,
		};
		if (!tml_vec_push(&group->columns, column) ||
		    !tml_parquet_column_reserve(&group->columns.data[i], most_rows))
			return false;
	}
	return tml_buf_reserve(&group->text, GROUP_SIZE);
}

static void group_clear(struct group *group)
{
	tml_vec_each(column, &group->columns)
		column->is_present.count = column->values.count = 0;
	group->text.size = group->row_count = group->size = 0;
}

static void group_deinit(struct group *group)
{
	tml_vec_each(column, &group->columns)
		tml_parquet_column_deinit(column);
	tml_vec_deinit(&group->columns);
	tml_buf_deinit(&group->text);
}

static void writer_deinit(struct writer *self)
{
	tml_workers_join(&self->helper);
	group_deinit(&self->groups[0]);
	group_deinit(&self->groups[1]);
	tml_parquet_encoder_deinit(&self->encoder);
	tml_parquet_footer_deinit(&self->footer);
	tml_error_destroy(self->error);
}

/** Encodes and empties `full`, and adds parquet.thrift's RowGroup to the footer. */
static void *encode_group(void *writer)
{
	struct writer *self = writer;
	struct tml_parquet_encoder *encoder = &self->encoder;
	uint64_t offset = encoder->offset, uncompressed_before = encoder->uncompressed_size;
	struct tml_thrift group = { .buf = &self->footer.groups };
	tml_thrift_list(&group, 1, TML_THRIFT_STRUCT, self->full->columns.count);
	tml_vec_each(column, &self->full->columns) {
		if (!self->error)
			self->error = tml_parquet_encode(encoder, column, group.buf);
	}
	tml_thrift_i64(&group, 2, encoder->uncompressed_size - uncompressed_before);
	tml_thrift_i64(&group, 3, self->full->row_count);
	tml_thrift_i64(&group, 5, offset);
	tml_thrift_i64(&group, 6, encoder->offset - offset);
	tml_thrift_end(&group);
	self->footer.group_count++;
	self->footer.row_count += self->full->row_count;
	group_clear(self->full);
	return NULL;
}

/** Waits for the group that is being encoded, if any, and writes it. */
static struct tml_error *collect(struct writer *self)
{
	tml_workers_join(&self->helper);
	TML_TRY(TML_TAKE(self->error));
	tml_buf_put(&self->out->buf, self->encoder.pages.data, self->encoder.pages.size);
	self->encoder.pages.size = 0;
	return tml_output_drain(self->out);
}

static struct tml_error *end_group(struct writer *self)
{
	TML_TRY(collect(self));
	struct group *empty = self->full;
	self->full = self->filling;
	self->filling = empty;
	tml_workers_start(&self->helper, self->jobs > 1, encode_group, self);
	if (!self->helper.threads.count)
		encode_group(self);
	return NULL;
}

/** It depends on the cells alone, so that groups end at the same rows however those are batched. */
static size_t row_size(const struct tml_cursor *cursor, const struct tml_cell *row)
{
	size_t size = cursor->column_count * CELL_SIZE;
	for (size_t i = 0; i < cursor->column_count; i++) {
		if (row[i].present &&
		    !tml_kind_is_number(tml_cell_kind(&cursor->columns[i], &row[i])))
			size += row[i].size;
	}
	return size;
}

static struct tml_error *add_rows(struct writer *self, const struct tml_rows *rows)
{
	for (size_t row = 0; row < rows->count;) {
		struct group *group = self->filling;
		const struct tml_cell *cells = tml_rows_at(rows, row);
		size_t count = 0;
		for (; count < STRIP_ROWS && row < rows->count && group->size < GROUP_SIZE; count++)
			group->size += row_size(self->cursor, tml_rows_at(rows, row++));
		for (size_t i = 0; i < rows->width; i++)
			tml_parquet_column_add(&group->columns.data[i], &self->cursor->columns[i],
					       cells + i, count, rows->width);
		TML_TRY(tml_buf_check(&group->text));
		group->row_count += count;
		if (group->size >= GROUP_SIZE)
			TML_TRY(end_group(self));
	}
	return NULL;
}

struct tml_error *tml_write_parquet(struct tml_cursor *cursor, uint32_t jobs,
				    struct tml_output *out)
{
	TML_AUTO(writer_deinit) struct writer self = { cursor, out, .jobs = jobs };
	self.filling = &self.groups[0];
	self.full = &self.groups[1];
	size_t width = cursor->column_count;
	if (!tml_parquet_footer_init(&self.footer, cursor->columns, width) ||
	    !group_init(self.filling, &self.footer, width) ||
	    !group_init(self.full, &self.footer, width))
		return tml_error_nomem();
	tml_buf_puts(&self.encoder.pages, TML_PARQUET_MAGIC);
	self.encoder.offset = self.encoder.pages.size;

	TML_AUTO(tml_rows_deinit) struct tml_rows rows = { 0 };
	do {
		TML_TRY(tml_cursor_next(cursor, &rows));
		TML_TRY(add_rows(&self, &rows));
	} while (rows.count);
	if (self.filling->row_count)
		TML_TRY(end_group(&self));
	TML_TRY(collect(&self));
	tml_parquet_footer_put(&self.footer, &out->buf);
	return tml_buf_check(&self.encoder.pages);
}
