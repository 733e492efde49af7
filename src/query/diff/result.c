#include "query/diff/result.h"

#include "model/cell.h"

enum {
	BATCH_ROWS = 256
};

static const struct {
	const char *prefix, *doc;
} aspects[TML_ASPECT_COUNT] = {
	[TML_ASPECT_OLD] = { "old", "in the old run, or the mean of the old runs" },
	[TML_ASPECT_NEW] = { "new", "likewise" },
	[TML_ASPECT_DELTA] = { "delta", "new less old" },
	[TML_ASPECT_CHANGE] = { "change", "that, as a percentage of old; null if old is 0" },
	[TML_ASPECT_OLD_SPREAD] = { "old_sd", "the standard deviation of the old runs" },
	[TML_ASPECT_NEW_SPREAD] = { "new_sd", "likewise" },
	[TML_ASPECT_P] = { "p", "of Welch's test, adjusted for the number of rows" },
};

static size_t aspect_count(const struct tml_diff_result *result)
{
	return tml_diff_runs_are_repeated(result->join->runs) ? TML_ASPECT_COUNT
							      : TML_ASPECT_OLD_SPREAD;
}

/** All but the name. Means and differences are real, even of whole numbers. */
static struct tml_column column_of(const struct tml_join *join,
				   const struct tml_join_figure *figure, enum tml_aspect aspect)
{
	struct tml_column column = { NULL, figure->kind, TML_COLUMN_DETAIL, aspects[aspect].doc };
	if (aspect == TML_ASPECT_DELTA || aspect == TML_ASPECT_CHANGE)
		column.flags |= TML_COLUMN_CHANGE;
	bool is_copy = aspect <= TML_ASPECT_NEW && !tml_diff_runs_are_repeated(join->runs);
	if (aspect == TML_ASPECT_CHANGE)
		column.kind = TML_COLUMN_PERCENT;
	else if (aspect == TML_ASPECT_P || !(is_copy || tml_kind_is_real(figure->kind)))
		column.kind = TML_COLUMN_REAL;
	if (column.kind == TML_COLUMN_REAL && aspect != TML_ASPECT_P && !figure->is_fraction)
		column.flags |= figure->is_time ? TML_COLUMN_OF_DURATIONS : TML_COLUMN_OF_COUNTS;
	return column;
}

struct tml_error *tml_diff_result_shape(struct tml_diff_result *result)
{
	const struct tml_join *join = result->join;
	tml_vec_each(figure, &join->figures) {
		for (enum tml_aspect aspect = 0; aspect < aspect_count(result); aspect++) {
			struct tml_column column = column_of(join, figure, aspect);
			column.name = tml_arena_printf(&result->arena, "%s_%s",
						       aspects[aspect].prefix, figure->name);
			if (!column.name || !tml_vec_push(&result->columns, column))
				return tml_error_nomem();
		}
	}
	static const struct tml_column status = { "status", TML_COLUMN_TEXT, 0,
						  "new, gone, up, down, same or noise" };
	if (!tml_vec_push(&result->columns, status))
		return tml_error_nomem();
	tml_vec_each(key, &join->keys) {
		if (!tml_vec_push(&result->columns, *key))
			return tml_error_nomem();
	}
	return NULL;
}

static bool is_shown(const struct tml_diff_result *result, enum tml_aspect aspect)
{
	struct tml_diff_runs runs = result->join->runs;
	if (aspect == TML_ASPECT_OLD_SPREAD)
		return runs.old_count > 1;
	if (aspect == TML_ASPECT_NEW_SPREAD)
		return runs.count - runs.old_count > 1;
	return aspect != TML_ASPECT_P;
}

void tml_diff_result_show(struct tml_diff_result *result, size_t index)
{
	struct tml_column *columns = result->columns.data + index * aspect_count(result);
	for (enum tml_aspect aspect = 0; aspect < aspect_count(result); aspect++) {
		if (is_shown(result, aspect))
			columns[aspect].flags &= ~(unsigned)TML_COLUMN_DETAIL;
	}
}

void tml_diff_result_name(const struct tml_diff_result *result, size_t index, struct tml_buf *buf)
{
	const struct tml_column *columns = result->columns.data + index * aspect_count(result);
	for (enum tml_aspect aspect = 0; aspect < aspect_count(result); aspect++) {
		if (is_shown(result, aspect))
			tml_buf_printf(buf, "%s%s", aspect ? "," : "", columns[aspect].name);
	}
}

static int compare_ranks(const void *left, const void *right)
{
	const struct tml_ranked_row *a = left, *b = right;
	if (a->is_real != b->is_real)
		return TML_COMPARE(b->is_real, a->is_real);
	int order = TML_COMPARE(b->size, a->size);
	return order ? order : TML_COMPARE(a->index, b->index);
}

/** Text for people leaves out the keys that no row has, and always shows the first. */
static void hide_empty_keys(struct tml_diff_result *result)
{
	const struct tml_rows *rows = &result->join->rows;
	struct tml_column *keys = result->columns.data + result->columns.count - rows->width;
	for (size_t key = 1; key < rows->width; key++) {
		size_t row = 0;
		while (row < rows->count && !tml_rows_at(rows, row)[key].present)
			row++;
		if (row == rows->count)
			keys[key].flags |= TML_COLUMN_DETAIL;
	}
}

struct tml_error *tml_diff_result_rank(struct tml_diff_result *result)
{
	const struct tml_join *join = result->join;
	for (size_t i = 0; i < join->rows.count; i++) {
		const struct tml_change *change = &join->figures.data[result->lead].changes[i];
		long double size = fabsl(tml_change_delta(change));
		const struct tml_ranked_row row = { i, size > 0 && !tml_change_is_noise(change),
						    isnan(size) ? -1 : size };
		if (!tml_vec_push(&result->order, row))
			return tml_error_nomem();
	}
	tml_vec_sort(&result->order, compare_ranks);
	hide_empty_keys(result);
	return NULL;
}

static const char *status_of(const struct tml_diff_result *result, size_t index)
{
	const struct tml_join *join = result->join;
	const struct tml_change *change = &join->figures.data[result->lead].changes[index];
	long double delta = tml_change_delta(change);
	if (delta != 0 && tml_change_is_noise(change))
		return "noise";
	if (!tml_join_has(join, index, TML_OLD))
		return "new";
	if (!tml_join_has(join, index, TML_NEW))
		return "gone";
	if (isnan(delta))
		return NULL;
	return delta == 0 ? "same" : delta > 0 ? "up" : "down";
}

static struct tml_cell cell_of(const struct tml_column *column, long double value)
{
	if (tml_kind_is_real(column->kind))
		return tml_cell_if(isfinite(value), tml_cell_real((double)value));
	return value <= UINT64_MAX ? tml_cell_uint((uint64_t)value) : TML_NULL_CELL;
}

void tml_diff_result_row(const struct tml_diff_result *result, size_t index, struct tml_cell *ret)
{
	const struct tml_join *join = result->join;
	const struct tml_column *column = result->columns.data;
	tml_vec_each(figure, &join->figures) {
		const struct tml_change *change = &figure->changes[index];
		const long double values[TML_ASPECT_COUNT] = {
			[TML_ASPECT_OLD] = change->means[TML_OLD],
			[TML_ASPECT_NEW] = change->means[TML_NEW],
			[TML_ASPECT_DELTA] = tml_change_delta(change),
			[TML_ASPECT_CHANGE] = tml_change_percent(change),
			[TML_ASPECT_OLD_SPREAD] = change->deviations[TML_OLD],
			[TML_ASPECT_NEW_SPREAD] = change->deviations[TML_NEW],
			[TML_ASPECT_P] = change->p,
		};
		for (size_t i = 0; i < aspect_count(result); i++)
			*ret++ = cell_of(column++, values[i]);
	}
	*ret++ = tml_cell_optional(status_of(result, index));
	memcpy(ret, tml_rows_at(&join->rows, index), join->keys.count * sizeof(*ret));
}

struct result_cursor {
	struct tml_cursor cursor;
	const struct tml_diff_result *result;
	size_t next;
	struct tml_cell row[];
};

static struct tml_error *fill(struct tml_cursor *cursor, struct tml_rows *rows)
{
	struct result_cursor *self = (struct result_cursor *)cursor;
	const struct tml_diff_result *result = self->result;
	for (size_t end = TML_MIN(self->next + BATCH_ROWS, result->order.count);
	     self->next < end;) {
		tml_diff_result_row(result, result->order.data[self->next++].index, self->row);
		tml_rows_add(rows, self->row);
	}
	cursor->done = self->next == result->order.count;
	return NULL;
}

static void destroy(struct tml_cursor *cursor)
{
	free(cursor);
}

struct tml_error *tml_diff_result_open(const struct tml_diff_result *result,
				       struct tml_cursor **ret)
{
	size_t width = result->columns.count;
	struct result_cursor *self = calloc(1, sizeof(*self) + width * sizeof(*self->row));
	if (!self)
		return tml_error_nomem();
	self->cursor = (struct tml_cursor){ result->columns.data, width, fill, .destroy = destroy };
	self->result = result;
	*ret = &self->cursor;
	return NULL;
}

void tml_diff_result_deinit(struct tml_diff_result *result)
{
	tml_vec_deinit(&result->columns);
	tml_vec_deinit(&result->order);
	tml_arena_deinit(&result->arena);
}
