#include "api/arrow.h"
#include "model/cell.h"
#include "write/escape.h"
#include "write/records.h"

/** What a child owns. */
struct column {
	TML_VEC(uint8_t) validity;
	TML_VEC(uint64_t) values; // or for text, the offset of each and then of the end
	struct tml_buf text;
	const void *buffers[3];
};

/** What the parent owns. */
struct tml_arrow_children {
	size_t count;
	struct ArrowArray **pointers;
	const void *buffers[1]; // no bitmap, as no row is null
	struct ArrowArray arrays[];
};

static bool is_text(const struct tml_column *column)
{
	return !tml_kind_is_number(column->kind) || column->kind == TML_COLUMN_NUMBER;
}

static void release_child(struct ArrowArray *array)
{
	struct column *column = array->private_data;
	tml_vec_deinit(&column->validity);
	tml_vec_deinit(&column->values);
	tml_buf_deinit(&column->text);
	free(column);
	array->release = NULL;
}

static void destroy_children(struct tml_arrow_children *children)
{
	if (!children)
		return;
	for (size_t i = 0; i < children->count; i++) {
		if (children->arrays[i].release)
			children->arrays[i].release(&children->arrays[i]);
	}
	free(children->pointers);
	free(children);
}

static bool create_children(struct tml_arrow_batch *batch)
{
	struct tml_arrow_children *children =
		calloc(1, sizeof(*children) + batch->width * sizeof(children->arrays[0]));
	if (!children)
		return false;
	batch->children = children;
	children->pointers = calloc(batch->width, sizeof(struct ArrowArray *));
	if (!children->pointers)
		return false;
	for (size_t i = 0; i < batch->width; i++) {
		struct column *column = calloc(1, sizeof(*column));
		if (!column)
			return false;
		children->pointers[children->count++] = &children->arrays[i];
		children->arrays[i] =
			(struct ArrowArray){ .n_buffers = 2 + is_text(&batch->columns[i]),
					     .buffers = column->buffers,
					     .release = release_child,
					     .private_data = column };
		if (is_text(&batch->columns[i]) &&
		    (!tml_vec_push(&column->values, 0) || !tml_buf_reserve(&column->text, 1)))
			return false;
	}
	return true;
}

/** Returns where the text ends. */
static size_t add_text(struct tml_buf *text, const struct tml_column *source,
		       const struct tml_cell *cell)
{
	if (!cell->present)
		return text->size;
	enum tml_column_kind kind = tml_cell_kind(source, cell);
	if (tml_kind_is_number(kind))
		tml_put_number(text, kind, cell);
	else
		tml_escape_utf8(text, tml_cell_as_text(cell));
	return text->size;
}

static bool add_cells(struct tml_arrow_batch *batch, size_t index, const struct tml_rows *rows)
{
	struct ArrowArray *array = &batch->children->arrays[index];
	struct column *column = array->private_data;
	if (!tml_vec_cover(&column->validity, (batch->row_count + rows->count) / 8) ||
	    !tml_vec_reserve(&column->values, column->values.count + rows->count))
		return false;
	const struct tml_column *source = &batch->columns[index];
	bool has_text = is_text(source);
	size_t text_before = column->text.size;
	for (size_t i = 0, row = batch->row_count; i < rows->count; i++, row++) {
		const struct tml_cell *cell = &tml_rows_at(rows, i)[index];
		column->validity.data[row / 8] |= (uint8_t)(cell->present << row % 8);
		array->null_count += !cell->present;
		column->values.data[column->values.count++] =
			has_text ? add_text(&column->text, source, cell) : cell->u;
	}
	batch->size += rows->count * sizeof(uint64_t) + column->text.size - text_before;
	return !column->text.failed;
}

struct tml_error *tml_arrow_batch_add(struct tml_arrow_batch *batch, const struct tml_rows *rows)
{
	if (!batch->children && !create_children(batch))
		return tml_error_nomem();
	for (size_t i = 0; i < batch->width; i++) {
		if (!add_cells(batch, i, rows))
			return tml_error_nomem();
	}
	batch->row_count += rows->count;
	return NULL;
}

static void release_parent(struct ArrowArray *array)
{
	destroy_children(array->private_data);
	array->release = NULL;
}

void tml_arrow_batch_take(struct tml_arrow_batch *batch, struct ArrowArray *ret)
{
	struct tml_arrow_children *children = TML_TAKE(batch->children);
	for (size_t i = 0; i < children->count; i++) {
		struct column *column = children->arrays[i].private_data;
		children->arrays[i].length = (int64_t)batch->row_count;
		column->buffers[0] = column->validity.data;
		column->buffers[1] = column->values.data;
		column->buffers[2] = column->text.data;
	}
	*ret = (struct ArrowArray){ .length = (int64_t)batch->row_count,
				    .n_buffers = TML_COUNT(children->buffers),
				    .n_children = (int64_t)children->count,
				    .buffers = children->buffers,
				    .children = children->pointers,
				    .release = release_parent,
				    .private_data = children };
}

void tml_arrow_batch_deinit(struct tml_arrow_batch *batch)
{
	destroy_children(batch->children);
}
