#include "query/plan.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/suggest.h"
#include "model/cell.h"
#include "model/number.h"
#include "query/times.h"

struct planner {
	struct tml_plan *plan;
	const struct tml_table *table;
	const struct tml_column *columns;
	size_t column_count;
};

static struct tml_error *no_such_column(const struct planner *planner, const char *name)
{
	struct tml_suggestion suggestion = { .typed = name };
	TML_AUTO(tml_buf_deinit) struct tml_buf known = { 0 };
	for (size_t i = 0; i < planner->column_count; i++) {
		tml_suggestion_offer(&suggestion, planner->columns[i].name);
		tml_buf_printf(&known, "%s%s", i ? ", " : "it has ", planner->columns[i].name);
	}
	struct tml_error *err =
		tml_error_new(TML_ERROR_USAGE, "%s has no column '%s'", planner->table->name, name);
	return tml_suggestion_add(&suggestion, err, tml_buf_string(&known));
}

static int find_column(const struct planner *planner, const char *name)
{
	return tml_column_find(planner->columns, planner->column_count, name);
}

static struct tml_error *bind_time(struct tml_condition *condition, struct tml_source *source)
{
	struct tml_bounds bounds = { .last_ns = TML_MAX_TIME }; // of a live measurement
	if (source)
		TML_TRY(tml_bounds_for_times(source, &bounds));
	int64_t time_ns;
	TML_TRY(tml_time_parse(condition->text, bounds, &time_ns));
	condition->is_number = condition->is_integer = true;
	condition->integer = time_ns;
	condition->real = (double)time_ns;
	return NULL;
}

static struct tml_error *bind_energy(struct tml_condition *condition, const char *column)
{
	static const struct {
		const char *name;
		int exponent;
	} units[] = { { "nJ", -9 }, { "uJ", -6 }, { "µJ", -6 }, { "mJ", -3 },
		      { "kJ", 3 },  { "MJ", 6 },  { "J", 0 },	{ "", 0 } };
	size_t unit = 0;
	while (!tml_has_suffix(condition->text, units[unit].name))
		unit++;
	size_t size = strlen(condition->text) - strlen(units[unit].name);
	size -= size && condition->text[size - 1] == ' '; // as tables print it
	TML_AUTO_FREE char *digits = strndup(condition->text, size);
	if (!digits)
		return tml_error_nomem();
	struct tml_number number;
	if (!tml_number_parse(digits, &number) || number.has_unit)
		return tml_error_new(
			TML_ERROR_USAGE,
			"%s holds energy, and '%s' is none; units are nJ, uJ, mJ, J, kJ and MJ",
			column, condition->text);
	number.exponent += units[unit].exponent;
	condition->is_number = true;
	condition->real = tml_number_to_real(number);
	return NULL;
}

struct tml_error *tml_condition_bind(struct tml_condition *condition,
				     const struct tml_column *column, struct tml_source *source)
{
	if (condition->op == TML_OP_GLOB || !tml_kind_is_number(column->kind))
		return NULL;
	if (column->kind == TML_COLUMN_TIME)
		return bind_time(condition, source);
	if (column->kind == TML_COLUMN_ENERGY)
		return bind_energy(condition, column->name);
	// Times that have signs or fractions are in real columns.
	if (condition->is_time && column->kind != TML_COLUMN_DURATION &&
	    column->kind != TML_COLUMN_REAL)
		return tml_error_new(TML_ERROR_USAGE,
				     "%s holds no time; write '%s' without its unit", column->name,
				     condition->text);
	if (condition->is_number)
		return NULL;
	return tml_error_new(TML_ERROR_USAGE, "%s holds numbers, and '%s' is not one%s",
			     column->name, condition->text,
			     column->kind == TML_COLUMN_DURATION ? "; units are ns, us, ms and s"
								 : "");
}

static struct tml_error *add_condition(const struct planner *planner,
				       struct tml_condition condition, struct tml_source *source)
{
	struct tml_plan *plan = planner->plan;
	int column = find_column(planner, condition.name);
	if (column < 0 && !(planner->table->flags & TML_TABLE_READS_FIELDS))
		return no_such_column(planner, condition.name);
	if (column < 0)
		return tml_vec_push(&plan->field_conditions, condition) ? NULL : tml_error_nomem();
	TML_TRY(tml_condition_bind(&condition, &planner->columns[column], source));
	struct tml_filter filter = { (size_t)column, condition };
	return tml_vec_push(&plan->filters, filter) ? NULL : tml_error_nomem();
}

/** Calls @p add with each item of the comma-separated @p list, less the spaces around it. */
static struct tml_error *add_each(const struct planner *planner, const char *list,
				  struct tml_error *(*add)(const struct planner *, char *item))
{
	TML_AUTO_FREE char *copy = strdup(list);
	if (!copy)
		return tml_error_nomem();
	for (char *rest = copy; rest;)
		TML_TRY(add(planner, tml_trim_spaces(strsep(&rest, ","))));
	return NULL;
}

static struct tml_error *add_key(const struct planner *planner, char *item)
{
	const char *name = strsep(&item, ":"), *direction = item;
	int column = find_column(planner, name);
	if (column < 0)
		return no_such_column(planner, name);
	enum tml_column_kind kind = planner->columns[column].kind;
	struct tml_sort_key key = { .column = (size_t)column };
	if (!direction)
		key.is_descending = kind == TML_COLUMN_COUNT || kind == TML_COLUMN_DURATION ||
				    kind == TML_COLUMN_NUMBER || tml_kind_is_real(kind);
	else if (strcmp(direction, "desc") == 0)
		key.is_descending = true;
	else if (strcmp(direction, "asc") != 0)
		return tml_error_new(TML_ERROR_USAGE,
				     "'%s' is not a direction; sort by %s:asc or %s:desc",
				     direction, name, name);
	return tml_vec_push(&planner->plan->keys, key) ? NULL : tml_error_nomem();
}

/** A table's own order may name columns that this shape of it lacks. */
static struct tml_error *add_default_key(const struct planner *planner, char *item)
{
	size_t size = strcspn(item, ":");
	for (size_t i = 0; i < planner->column_count; i++) {
		struct tml_text name = tml_text_of(planner->columns[i].name);
		if (tml_text_equal(name, (struct tml_text){ item, size }))
			return add_key(planner, item);
	}
	return NULL;
}

static struct tml_error *add_shown(const struct planner *planner, char *name)
{
	int column = find_column(planner, name);
	if (column < 0)
		return no_such_column(planner, name);
	tml_vec_each(shown, &planner->plan->shown) {
		if (*shown == (size_t)column)
			return tml_error_new(TML_ERROR_USAGE, "column %s is asked for twice", name);
	}
	return tml_vec_push(&planner->plan->shown, (size_t)column) ? NULL : tml_error_nomem();
}

static struct tml_error *show_all(const struct planner *planner, bool hides_details)
{
	for (size_t i = 0; i < planner->column_count; i++) {
		if (hides_details && planner->columns[i].flags & TML_COLUMN_DETAIL)
			continue;
		if (!tml_vec_push(&planner->plan->shown, i))
			return tml_error_nomem();
	}
	return NULL;
}

struct tml_error *tml_plan_init(struct tml_plan *plan, const struct tml_query *query,
				const struct tml_table *table, const struct tml_cursor *cursor,
				struct tml_source *source)
{
	const struct planner planner = { plan, table, cursor->columns, cursor->column_count };
	for (size_t i = 0; i < query->condition_count; i++)
		TML_TRY(add_condition(&planner, query->conditions[i], source));
	if (query->sort)
		TML_TRY(add_each(&planner, query->sort, add_key));
	else if (table->order)
		TML_TRY(add_each(&planner, table->order, add_default_key));
	if (query->columns)
		return add_each(&planner, query->columns, add_shown);
	return show_all(&planner, query->hides_details);
}

static uint64_t bit(size_t column)
{
	return column < 64 ? (uint64_t)1 << column : 0;
}

uint64_t tml_plan_unused_columns(const struct tml_plan *plan, size_t column_count)
{
	uint64_t unused = bit(column_count) - 1;
	tml_vec_each(filter, &plan->filters)
		unused &= ~bit(filter->column);
	tml_vec_each(key, &plan->keys)
		unused &= ~bit(key->column);
	tml_vec_each(shown, &plan->shown)
		unused &= ~bit(*shown);
	return unused;
}

enum {
	ADDRESS_ROOM = sizeof("0xFFFFFFFFFFFFFFFF")
};

static bool holds_for_address(const struct tml_condition *condition, uint64_t address)
{
	char shown[ADDRESS_ROOM];
	snprintf(shown, sizeof(shown), "0x%" PRIX64, address);
	return tml_condition_holds_shown(condition, address, shown);
}

/** Some tables hold addresses as text, so that nothing rounds them. They are numbers even so. */
static bool holds_for_hex(const struct tml_condition *condition, struct tml_text text)
{
	if ((condition->is_integer || condition->op == TML_OP_GLOB) && text.size > 2 &&
	    text.size < ADDRESS_ROOM && memcmp(text.data, "0x", 2) == 0) {
		char shown[ADDRESS_ROOM] = "";
		struct tml_number number;
		if (tml_number_parse(memcpy(shown, text.data, text.size), &number))
			return tml_condition_holds_shown(condition, number.digits, shown);
	}
	return tml_condition_holds_text(condition, text);
}

static bool holds(const struct tml_condition *condition, const struct tml_column *column,
		  const struct tml_cell *cell)
{
	if (!cell->present)
		return false;
	enum tml_column_kind kind = tml_cell_kind(column, cell);
	if (tml_kind_is_real(kind))
		return tml_condition_holds_real(condition, cell->real);
	if (kind == TML_COLUMN_COUNT && column->flags & TML_COLUMN_ADDRESS)
		return holds_for_address(condition, cell->u);
	if (tml_kind_is_number(kind))
		return tml_condition_holds_integer(condition, tml_cell_as_integer(kind, cell));
	if (column->flags & TML_COLUMN_HEX)
		return holds_for_hex(condition, tml_cell_as_text(cell));
	return tml_condition_holds_text(condition, tml_cell_as_text(cell));
}

bool tml_plan_allows(const struct tml_plan *plan, const struct tml_column *columns,
		     const struct tml_cell *row)
{
	tml_vec_each(filter, &plan->filters) {
		if (!holds(&filter->condition, &columns[filter->column], &row[filter->column]))
			return false;
	}
	return true;
}

void tml_plan_deinit(struct tml_plan *plan)
{
	tml_vec_deinit(&plan->filters);
	tml_vec_deinit(&plan->field_conditions);
	tml_vec_deinit(&plan->keys);
	tml_vec_deinit(&plan->shown);
}
