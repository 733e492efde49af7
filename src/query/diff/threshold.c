#include "query/diff/threshold.h"

#include "base/suggest.h"
#include "model/cell.h"
#include "model/number.h"

static struct tml_error *malformed(const char *text)
{
	return tml_error_new(TML_ERROR_USAGE,
			     "'%s' is not a threshold; write in quotes 'count>50%%' for a rise, "
			     "'count<-50%%' for a fall, or 'total_ns>50%%,10ms' with a floor",
			     text);
}

static struct tml_error *find_figure(const struct tml_join *join, const char *name, size_t *ret)
{
	int index = tml_join_find_figure(join, tml_text_of(name));
	*ret = (size_t)index;
	if (index >= 0)
		return NULL;
	struct tml_suggestion suggestion = { .typed = name };
	TML_AUTO(tml_buf_deinit) struct tml_buf known = { 0 };
	tml_vec_each(figure, &join->figures) {
		tml_suggestion_offer(&suggestion, figure->name);
		tml_buf_printf(&known, "%s%s", known.size ? ", " : "it has ", figure->name);
	}
	struct tml_error *err =
		tml_error_new(TML_ERROR_USAGE, "%s has no figure '%s'", join->table->name, name);
	return tml_suggestion_add(&suggestion, err, tml_buf_string(&known));
}

static bool read_percent(char *limit, double *ret)
{
	struct tml_number number;
	limit[strlen(limit) - 1] = '\0';
	if (!tml_number_parse(tml_trim_spaces(limit), &number) || number.has_unit)
		return false;
	*ret = tml_number_to_real(number);
	return true;
}

/** An amount takes the units that a condition on its column does. */
static struct tml_error *read_amount(const struct tml_join_figure *figure, const char *limit,
				     double *ret)
{
	struct tml_number number;
	struct tml_condition condition = { figure->name, TML_OP_GREATER, .text = limit };
	condition.is_number = tml_number_parse(limit, &number);
	if (condition.is_number) {
		condition.is_time = number.has_unit;
		condition.real = tml_number_to_real(number);
	}
	const struct tml_column column = { figure->name, .kind = figure->is_time
									 ? TML_COLUMN_DURATION
									 : figure->kind };
	TML_TRY(tml_condition_bind(&condition, &column, NULL));
	*ret = condition.real;
	return NULL;
}

struct tml_error *tml_threshold_parse(const char *text, const struct tml_join *join,
				      struct tml_threshold *ret)
{
	TML_AUTO_FREE char *copy = strdup(text);
	if (!copy)
		return tml_error_nomem();
	char *rest = copy, *name = tml_trim_spaces(strsep(&rest, "<>"));
	if (!rest || !*name || *rest == '=')
		return malformed(text);
	*ret = (struct tml_threshold){ text, .is_of_falls = text[rest - copy - 1] == '<' };
	TML_TRY(find_figure(join, name, &ret->figure));
	for (bool has_percent = false, has_amount = false; rest;) {
		char *limit = tml_trim_spaces(strsep(&rest, ","));
		limit += *limit == (ret->is_of_falls ? '-' : '+');
		bool is_percent = tml_has_suffix(limit, "%");
		bool *is_given = is_percent ? &has_percent : &has_amount;
		if (!*limit || *limit == '-' || *is_given ||
		    (is_percent && !read_percent(limit, &ret->percent)))
			return malformed(text);
		if (!is_percent)
			TML_TRY(read_amount(&join->figures.data[ret->figure], limit, &ret->amount));
		*is_given = true;
	}
	return NULL;
}

bool tml_threshold_is_passed(const struct tml_threshold *threshold, const struct tml_change *change)
{
	int sign = threshold->is_of_falls ? -1 : 1;
	// As doubles, a change of exactly the limit equals it, whatever its decimals.
	return (double)(sign * tml_change_delta(change)) > threshold->amount &&
	       (double)(sign * tml_change_percent(change)) > threshold->percent;
}

static struct tml_label label(const struct tml_join_figure *figure, long double value)
{
	bool is_whole = value >= 0 && value <= UINT64_MAX;
	if (is_whole && figure->is_time)
		return tml_duration_label((uint64_t)value);
	if (is_whole && figure->kind != TML_COLUMN_ENERGY && value == floorl(value))
		return tml_count_label((uint64_t)value);
	return figure->kind == TML_COLUMN_ENERGY ? tml_energy_label((double)value)
						 : tml_real_label((double)value);
}

static void put_keys(const struct tml_join *join, size_t row, struct tml_buf *buf)
{
	size_t start = buf->size;
	for (size_t i = 0; i < join->keys.count; i++) {
		const struct tml_column *column = &join->keys.data[i];
		const struct tml_cell *cell = &tml_rows_at(&join->rows, row)[i];
		if (!cell->present)
			continue;
		tml_buf_printf(buf, "%s%s=", buf->size > start ? " " : "", column->name);
		if (column->kind == TML_COLUMN_TEXT)
			tml_buf_printf(buf, "%.*s", (int)cell->size, cell->text);
		else
			tml_buf_put_int(buf, cell->i);
	}
	if (buf->size == start)
		tml_buf_printf(buf, "no %s", join->keys.data->name);
}

void tml_threshold_explain(const struct tml_threshold *threshold, const struct tml_join *join,
			   size_t row, struct tml_buf *buf)
{
	const struct tml_join_figure *figure = &join->figures.data[threshold->figure];
	const struct tml_change *change = &figure->changes[row];
	put_keys(join, row, buf);
	tml_buf_printf(buf, ": %s %s from %s to %s", figure->name,
		       threshold->is_of_falls ? "fell" : "rose",
		       label(figure, change->means[TML_OLD]).text,
		       label(figure, change->means[TML_NEW]).text);
	if (isfinite(tml_change_percent(change)))
		tml_buf_printf(buf, " (%+.1Lf%%)", tml_change_percent(change));
	tml_buf_printf(buf, ", past '%s'", threshold->text);
}
