#include "sql/access.h"

#include "sql/lookup.h"
#include "sql/values.h"

static bool choose_test(const struct tml_sql_relation *relation, sqlite3_index_info *info,
			int index, enum tml_sql_test *ret)
{
	const struct tml_sql_roles *roles = &relation->roles;
	int column = info->aConstraint[index].iColumn;
	if (sqlite3_stricmp(sqlite3_vtab_collation(info, index), "BINARY") != 0)
		return false;
	switch (info->aConstraint[index].op) {
	case SQLITE_INDEX_CONSTRAINT_EQ:
		// We take a list whole or not at all, or else each of its values would be a pass.
		*ret = sqlite3_vtab_in(info, index, -1) ? TML_SQL_IN : TML_SQL_EQUAL;
		return *ret == TML_SQL_EQUAL || column == roles->class_name ||
		       column == roles->cpu || column == roles->tid;
	case SQLITE_INDEX_CONSTRAINT_GT:
	case SQLITE_INDEX_CONSTRAINT_GE:
		*ret = TML_SQL_AT_LEAST;
		return tml_sql_kind_has_ranges(relation->columns[column].kind);
	case SQLITE_INDEX_CONSTRAINT_LT:
	case SQLITE_INDEX_CONSTRAINT_LE:
		*ret = TML_SQL_AT_MOST;
		return tml_sql_kind_has_ranges(relation->columns[column].kind);
	case SQLITE_INDEX_CONSTRAINT_GLOB:
		*ret = TML_SQL_GLOB;
		// SQLite 3.40 offers a GLOB in the ON of a LEFT JOIN to the left table too, whose
		// rows must stay whether or not they match.
		return !relation->sql->statement.has_outer_join &&
		       (column == roles->class_name || column == roles->path);
	default:
		return false;
	}
}

static struct tml_error *add_term(struct tml_sql_access *access, sqlite3_index_info *info,
				  int index, struct tml_sql_term term)
{
	if (!tml_vec_push(&access->terms, term))
		return tml_error_nomem();
	info->aConstraintUsage[index].argvIndex = (int)access->terms.count;
	info->aConstraintUsage[index].omit = term.test == TML_SQL_ARGUMENT;
	if (term.test == TML_SQL_IN)
		sqlite3_vtab_in(info, index, 1);
	return NULL;
}

static struct tml_error *choose_terms(struct tml_sql_access *access, sqlite3_index_info *info,
				      bool *ret_is_possible)
{
	const struct tml_sql_relation *relation = access->relation;
	unsigned asked = 0, given = 0; // a bit for each parameter
	for (int i = 0; i < info->nConstraint; i++) {
		const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
		if (constraint->iColumn < 0 || constraint->op == SQLITE_INDEX_CONSTRAINT_LIMIT ||
		    constraint->op == SQLITE_INDEX_CONSTRAINT_OFFSET)
			continue;
		struct tml_sql_term term = { .column = (size_t)constraint->iColumn };
		if (term.column < relation->column_count) {
			if (constraint->usable && choose_test(relation, info, i, &term.test))
				TML_TRY(add_term(access, info, i, term));
			continue;
		}
		term.column -= relation->column_count;
		unsigned bit = 1U << term.column;
		if (constraint->op != SQLITE_INDEX_CONSTRAINT_EQ)
			continue;
		asked |= bit;
		if (constraint->usable && !(given & bit)) {
			given |= bit;
			TML_TRY(add_term(access, info, i, term));
		}
	}
	*ret_is_possible = asked == given;
	return NULL;
}

static struct tml_error *note_columns(struct tml_sql_access *access, uint64_t mask)
{
	for (size_t i = 0; i < access->relation->column_count; i++) {
		bool is_used = mask >> TML_MIN(i, 63) & 1; // the last bit stands for all the rest
		tml_vec_each(term, &access->terms)
			is_used |= term->test != TML_SQL_ARGUMENT && term->column == i;
		if (is_used && !tml_vec_push(&access->used, i))
			return tml_error_nomem();
	}
	return NULL;
}

/** Whether our keys for cells of @p kind are in SQLite's order. */
static bool can_group(enum tml_column_kind kind)
{
	return tml_sql_kind_has_ranges(kind) || kind == TML_COLUMN_COUNT || kind == TML_COLUMN_TEXT;
}

/** Events come in time order, and we bring groups together far faster than SQLite sorts them. */
static struct tml_error *choose_order(struct tml_sql_access *access, sqlite3_index_info *info)
{
	const struct tml_sql_relation *relation = access->relation;
	if (!info->nOrderBy || relation->sql->statement.numbers_rows)
		return NULL;
	for (int i = 0; i < info->nOrderBy; i++) {
		int column = info->aOrderBy[i].iColumn;
		if (info->aOrderBy[i].desc || column < 0 ||
		    (size_t)column >= relation->column_count ||
		    !can_group(relation->columns[column].kind))
			return NULL;
	}
	bool is_natural = relation->roles.is_in_time_order && info->nOrderBy == 1 &&
			  info->aOrderBy[0].iColumn == relation->roles.begin;
	if (!is_natural && sqlite3_vtab_distinct(info) != 1)
		return NULL;
	for (int i = 0; i < info->nOrderBy; i++) {
		if (!tml_vec_push(&access->order, (size_t)info->aOrderBy[i].iColumn))
			return tml_error_nomem();
	}
	access->needs_grouping = !is_natural;
	info->orderByConsumed = true;
	return NULL;
}

/**
 * A term whose value the planner does not know is most likely a join's, which makes each call
 * cheap. Unless the table can seek by it, that takes a copy, so the smaller table should be inner.
 */
static void estimate(const struct tml_sql_access *access, sqlite3_index_info *info)
{
	const struct tml_sql_relation *relation = access->relation;
	const struct tml_sql_roles *roles = &relation->roles;
	double rows = relation->row_count, cost = 100 * rows;
	bool is_joined = false, seeks = false;
	for (int i = 0; i < info->nConstraint; i++) {
		int place = info->aConstraintUsage[i].argvIndex;
		const struct tml_sql_term *term = place ? &access->terms.data[place - 1] : NULL;
		if (!term || term->test == TML_SQL_ARGUMENT)
			continue;
		sqlite3_value *value;
		bool joins = term->test != TML_SQL_IN && term->test != TML_SQL_GLOB &&
			     sqlite3_vtab_rhs_value(info, i, &value) != SQLITE_OK;
		is_joined |= joins;
		seeks |= joins && roles->seeks &&
			 (int)term->column == (roles->path >= 0 ? roles->path : roles->begin);
		rows /= joins ? 1000 : 4;
		cost *= 0.9;
	}
	if (is_joined)
		cost *= seeks ? 1 / relation->row_count : TML_MIN(relation->row_count / 1e9, 0.01);
	info->estimatedRows = (sqlite3_int64)TML_MAX(rows, 2);
	info->estimatedCost = TML_MAX(cost, 2);
}

static void drop_access(struct tml_sql_access **access)
{
	tml_sql_access_destroy(*access);
}

struct tml_error *tml_sql_access_plan(struct tml_sql_relation *relation, sqlite3_index_info *info,
				      bool *ret_is_possible)
{
	TML_AUTO(drop_access) struct tml_sql_access *access = calloc(1, sizeof(*access));
	if (!access)
		return tml_error_nomem();
	access->relation = relation;
	TML_TRY(choose_terms(access, info, ret_is_possible));
	TML_TRY(note_columns(access, info->colUsed));
	TML_TRY(choose_order(access, info));
	estimate(access, info);
	struct tml_sql_statement *statement = &relation->sql->statement;
	info->idxNum = (int)statement->accesses.count;
	if (!tml_vec_push(&statement->accesses, access))
		return tml_error_nomem();
	access = NULL;
	return NULL;
}

static bool are_same(sqlite3_value *a, sqlite3_value *b)
{
	int type = sqlite3_value_type(a);
	if (type != sqlite3_value_type(b))
		return false;
	if (type == SQLITE_INTEGER)
		return sqlite3_value_int64(a) == sqlite3_value_int64(b);
	if (type == SQLITE_FLOAT)
		return sqlite3_value_double(a) == sqlite3_value_double(b);
	return type == SQLITE_NULL ||
	       (type == SQLITE_TEXT && tml_text_equal(tml_sql_text(a), tml_sql_text(b)));
}

struct tml_error *tml_sql_access_call(struct tml_sql_access *access, sqlite3_value **values)
{
	for (size_t i = 0; i < access->terms.count; i++) {
		struct tml_sql_term *term = &access->terms.data[i];
		if (term->test == TML_SQL_IN || term->varies ||
		    (access->was_called && are_same(term->value, values[i])))
			continue;
		tml_sql_lookup_destroy(TML_TAKE(access->lookup));
		if (term->test == TML_SQL_ARGUMENT)
			access->passes = 0; // it is another table now
		else
			term->varies = access->was_called;
		sqlite3_value_free(term->value);
		term->value = sqlite3_value_dup(values[i]);
		if (!term->value)
			return tml_error_nomem();
	}
	access->was_called = true;
	return NULL;
}

void tml_sql_access_destroy(struct tml_sql_access *access)
{
	if (!access)
		return;
	tml_sql_lookup_destroy(access->lookup);
	tml_vec_each(term, &access->terms)
		sqlite3_value_free(term->value);
	tml_vec_deinit(&access->terms);
	tml_vec_deinit(&access->used);
	tml_vec_deinit(&access->order);
	free(access);
}
