#include "model/cell.h"
#include "query/diff/join_input.h"

/** The rows of one run that have one key, in one figure. */
struct merged {
	long double value, weight;
	bool has_value, is_spoilt;
};

/** A column of an input, with those that it is merged by. An absent one is -1. */
struct operands {
	const struct tml_column *columns;
	int own, count, total;
};

static long double number_at(const struct operands *at, const struct tml_cell *row, int index)
{
	if (index < 0 || !row[index].present)
		return NAN;
	enum tml_column_kind kind = tml_cell_kind(&at->columns[index], &row[index]);
	if (!tml_kind_is_figure(kind))
		return NAN;
	return tml_kind_is_real(kind) ? (long double)row[index].real : row[index].u;
}

static void merge_row(struct merged *into, enum tml_merge merge, const struct operands *at,
		      const struct tml_cell *row)
{
	long double value = number_at(at, row, at->own), count = number_at(at, row, at->count);
	if (isnan(value)) {
		// An unknown part spoils a sum, unless it is a sum of nothing.
		into->is_spoilt |= merge == TML_MERGE_SUM && count != 0;
		return;
	}
	switch (merge) {
	case TML_MERGE_SUM:
		into->value += value;
		break;
	case TML_MERGE_LEAST:
		into->value = into->has_value ? fminl(into->value, value) : value;
		break;
	case TML_MERGE_GREATEST:
		into->value = into->has_value ? fmaxl(into->value, value) : value;
		break;
	case TML_MERGE_MEAN:
		into->value += number_at(at, row, at->total);
		into->weight += count;
		break;
	case TML_MERGE_NEVER:
		into->value = value;
		into->is_spoilt |= into->has_value;
		break;
	}
	into->has_value = true;
}

/** Writes a value for each joined row, every @p stride. @p merged is scratch, with room for all. */
static void merge_run(const struct tml_join_input *input, const struct tml_join_figure *figure,
		      struct merged *merged, size_t row_count, long double *values, size_t stride)
{
	const struct operands at = { input->columns, tml_join_input_find(input, figure->name),
				     tml_join_input_find(input, "count"),
				     tml_join_input_find(input, "total_ns") };
	memset(merged, 0, row_count * sizeof(*merged));
	for (size_t i = 0; i < input->rows.count; i++) {
		struct merged *into = &merged[input->places.data[i]];
		merge_row(into, figure->merge, &at, tml_rows_at(&input->rows, i));
	}
	// What did not happen adds up to 0, but has no maximum and no mean.
	bool is_recorded = !input->has_rows || input->is_filled[at.own];
	bool absent_is_zero = figure->merge == TML_MERGE_SUM && is_recorded;
	for (size_t i = 0; i < row_count; i++) {
		const struct merged *row = &merged[i];
		if (row->is_spoilt || !(row->has_value || absent_is_zero))
			values[i * stride] = NAN;
		else if (figure->merge == TML_MERGE_MEAN)
			values[i * stride] = floorl(row->value / row->weight);
		else
			values[i * stride] = row->value;
	}
}

static long double step_of(const struct tml_join *join, const struct tml_join_figure *figure)
{
	if (tml_join_is_weight(join, figure->name))
		return join->weight.step;
	if (figure->kind == TML_COLUMN_PERCENT)
		return join->weight.step_percent;
	return tml_kind_is_real(figure->kind) ? 0 : 1;
}

struct tml_error *tml_join_merge(const struct tml_join *join, struct tml_join_figure *figure)
{
	size_t row_count = join->rows.count, run_count = join->runs.count;
	if (!row_count)
		return NULL;
	TML_AUTO_FREE struct merged *merged = calloc(row_count, sizeof(*merged));
	TML_AUTO_FREE long double *values = calloc(row_count, run_count * sizeof(*values));
	figure->changes = calloc(row_count, sizeof(*figure->changes));
	if (!merged || !values || !figure->changes)
		return tml_error_nomem();
	for (size_t run = 0; run < run_count; run++)
		merge_run(&join->inputs[run], figure, merged, row_count, values + run, run_count);
	long double step = step_of(join, figure);
	for (size_t row = 0; row < row_count; row++)
		figure->changes[row] = tml_change_of(values + row * run_count, join->runs, step);
	return tml_changes_adjust(figure->changes, row_count);
}
