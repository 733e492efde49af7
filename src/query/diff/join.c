#include "model/cell.h"
#include "model/rows.h"
#include "query/diff/join_input.h"
#include "query/diff/matcher.h"
#include "query/pack.h"
#include "query/profiles.h"

int tml_join_find_figure(const struct tml_join *join, struct tml_text name)
{
	tml_vec_each(figure, &join->figures) {
		if (tml_text_is(name, figure->name))
			return (int)(figure - join->figures.data);
	}
	return -1;
}

/** Whether @p condition may select only some of the rows that have one name. */
static bool parts_namesakes(const struct tml_join *join, const struct tml_condition *condition)
{
	const struct tml_table *table = join->table;
	int index = tml_column_find(table->columns, table->column_count, condition->name);
	if (index < 0 || tml_kind_is_figure(table->columns[index].kind))
		return false;
	for (const struct tml_diff_key *key = join->rule->keys; key->name; key++) {
		if (strcmp(key->name, condition->name) == 0)
			return table->columns[index].kind != TML_COLUMN_TEXT;
	}
	return true;
}

static struct tml_error *open_input(const struct tml_join *join, const struct tml_diff_run *run,
				    const struct tml_query *asked, struct tml_join_input *ret)
{
	struct tml_query query = TML_WHOLE_TABLE;
	query.sort_memory = asked->sort_memory;
	query.request = *run->request;
	query.request.is_by_name = true;
	for (size_t i = 0; i < asked->condition_count; i++)
		query.request.is_by_name &= !parts_namesakes(join, &asked->conditions[i]);
	TML_TRY(tml_query_run(&query, join->table, run->source, &ret->cursor));
	size_t width = ret->rows.width = ret->cursor->column_count;
	struct tml_column *columns = tml_arena_array(&ret->rows.arena, width, sizeof(*columns));
	ret->is_filled = tml_arena_array(&ret->rows.arena, width, sizeof(bool));
	if (!columns || !ret->is_filled)
		return tml_error_nomem();
	for (size_t i = 0; i < width; i++) {
		columns[i] = ret->cursor->columns[i];
		columns[i].name = tml_rows_copy(&ret->rows, tml_text_of(columns[i].name)).text;
	}
	ret->columns = columns;
	return ret->rows.failed ? tml_error_nomem() : NULL;
}

static struct tml_error *find_keys(struct tml_join *join)
{
	const struct tml_join_input *input = join->inputs;
	for (const struct tml_diff_key *key = join->rule->keys; key->name; key++) {
		int index = tml_join_input_find(input, key->name);
		if (index < 0)
			continue;
		struct tml_column column = input->columns[index];
		column.flags = TML_COLUMN_KEY | (column.flags & TML_COLUMN_HEX);
		join->likenesses[join->keys.count] = key->likeness;
		if (!tml_vec_push(&join->keys, column))
			return tml_error_nomem();
	}
	return NULL;
}

static bool is_figure(const struct tml_join *join, const struct tml_column *column)
{
	return tml_kind_is_figure(column->kind) &&
	       tml_column_find(join->keys.data, join->keys.count, column->name) < 0;
}

/** Adds a figure for @p column if every run has it, and else warns. */
static struct tml_error *add_figure(struct tml_join *join, const struct tml_column *column)
{
	struct tml_join_figure figure = { column->name, column->kind,
					  .is_time = column->kind == TML_COLUMN_DURATION,
					  .is_fraction = column->kind == TML_COLUMN_REAL &&
							 !tml_join_is_weight(join, column->name),
					  .merge = tml_diff_merge_of(join->rule, column->name) };
	for (size_t run = 0; run < join->runs.count; run++) {
		const struct tml_source *source = join->runs.list[run].source;
		int index = tml_join_input_find(&join->inputs[run], column->name);
		if (index < 0) {
			tml_warn(&source->options.monitor, "%s: it has no %s, so that is left out",
				 source->path, column->name);
			return NULL;
		}
		enum tml_column_kind kind = join->inputs[run].columns[index].kind;
		if (kind != figure.kind || kind == TML_COLUMN_MIXED || kind == TML_COLUMN_NUMBER)
			figure.kind = TML_COLUMN_REAL;
	}
	return tml_vec_push(&join->figures, figure) ? NULL : tml_error_nomem();
}

static struct tml_error *find_figures(struct tml_join *join)
{
	for (size_t run = 0; run < join->runs.count; run++) {
		const struct tml_join_input *input = &join->inputs[run];
		for (size_t i = 0; i < input->rows.width; i++) {
			const struct tml_column *column = &input->columns[i];
			if (is_figure(join, column) &&
			    tml_join_find_figure(join, tml_text_of(column->name)) < 0)
				TML_TRY(add_figure(join, column));
		}
	}
	if (join->figures.count)
		return NULL;
	return tml_error_new(TML_ERROR_MISSING,
			     "the runs have no figure of %s in common; record them in the same way",
			     join->table->name);
}

/** Only some tables of a profile are of one measure. */
static struct tml_error *check_units(struct tml_join *join)
{
	if (tml_table_is_of_events(join->table))
		return NULL;
	bool is_weighed = join->table->flags & TML_TABLE_OF_ANYTHING;
	tml_vec_each(figure, &join->figures)
		is_weighed |= tml_join_is_weight(join, figure->name);
	for (size_t run = 0; run < join->runs.count; run++)
		TML_TRY(tml_source_load_samples(join->runs.list[run].source));
	if (!is_weighed)
		return tml_diff_check_measures(join->runs);
	TML_TRY(tml_diff_weight_find(join->runs, &join->weight));
	const struct tml_measure *measure = join->weight.measure;
	tml_vec_each(figure, &join->figures) {
		if (measure && tml_join_is_weight(join, figure->name))
			figure->is_time = strcmp(measure->unit, TML_UNIT_NS) == 0;
	}
	return NULL;
}

/** A condition on a figure would drop a row from one run only, and so make a change up. */
static struct tml_error *apply_conditions(struct tml_join *join, const struct tml_query *query)
{
	TML_AUTO(tml_vec_deinit) TML_VEC(struct tml_condition) own = { 0 };
	for (size_t i = 0; i < query->condition_count; i++) {
		const struct tml_condition *condition = &query->conditions[i];
		int index = tml_join_input_find(join->inputs, condition->name);
		bool is_own = index >= 0 && !is_figure(join, &join->inputs->columns[index]);
		if (is_own ? !tml_vec_push(&own, *condition)
			   : !tml_vec_push(&join->other_conditions, *condition))
			return tml_error_nomem();
	}
	const struct tml_query filter = { .conditions = own.data, .condition_count = own.count };
	for (size_t run = 0; run < join->runs.count; run++)
		TML_TRY(tml_plan_init(&join->inputs[run].plan, &filter, join->table,
				      join->inputs[run].cursor, join->runs.list[run].source));
	return NULL;
}

struct tml_error *tml_join_open(struct tml_join *join, const struct tml_query *query)
{
	TML_TRY(tml_diff_rule_find(join->table, join->runs.list->request->by, &join->rule));
	join->inputs = calloc(join->runs.count, sizeof(*join->inputs));
	if (!join->inputs)
		return tml_error_nomem();
	for (size_t run = 0; run < join->runs.count; run++)
		TML_TRY(open_input(join, &join->runs.list[run], query, &join->inputs[run]));
	TML_TRY(find_keys(join));
	TML_TRY(find_figures(join));
	TML_TRY(check_units(join));
	return apply_conditions(join, query);
}

/** Keeps @p row, unless it has nothing to compare, as a text among `info` has not. */
static void keep_row(struct tml_join_input *input, const struct tml_cell *row)
{
	const struct tml_column *columns = input->columns;
	struct tml_rows *rows = &input->rows;
	bool has_figure = false;
	for (size_t i = 0; i < rows->width; i++) {
		has_figure |=
			row[i].present && tml_kind_is_figure(tml_cell_kind(&columns[i], &row[i]));
		input->is_filled[i] |= row[i].present;
	}
	input->has_rows = true;
	if (has_figure && tml_plan_allows(&input->plan, columns, row))
		tml_rows_keep(rows, columns, row);
}

static struct tml_error *read_input(struct tml_join_input *input)
{
	TML_AUTO(tml_rows_deinit) struct tml_rows batch = { 0 };
	do {
		TML_TRY(tml_cursor_next(input->cursor, &batch));
		for (size_t i = 0; i < batch.count; i++)
			keep_row(input, tml_rows_at(&batch, i));
	} while (batch.count);
	tml_cursor_close(TML_TAKE(input->cursor)); // so that only one analysis is in memory
	return input->rows.failed ? tml_error_nomem() : NULL;
}

/** Fills @p ret with the keys of a row, as they are shown. */
static void get_keys(const struct tml_join *join, const struct tml_join_input *input, size_t row,
		     struct tml_cell *ret)
{
	for (size_t i = 0; i < join->keys.count; i++) {
		ret[i] = tml_rows_at(&input->rows,
				     row)[tml_join_input_find(input, join->keys.data[i].name)];
		if (join->likenesses[i] != TML_LIKE_FILE || !ret[i].present)
			continue;
		if (tml_after_prefix(ret[i].text, "socket:[") ||
		    tml_after_prefix(ret[i].text, "pipe:["))
			ret[i].size = (uint32_t)strcspn(ret[i].text, ":");
	}
}

/** "@scope/name@1.2.0" has the name "@scope/name". */
static struct tml_cell without_version(struct tml_cell package)
{
	const char *at = package.size > 1 ? memchr(package.text + 1, '@', package.size - 1) : NULL;
	return at ? tml_cell_text((struct tml_text){ package.text, (size_t)(at - package.text) })
		  : package;
}

/** Gives the matcher the name and the hints that @p keys make. @p buf is scratch. */
static uint32_t describe(const struct tml_join *join, const struct tml_cell *keys,
			 struct tml_matcher *matcher, struct tml_buf *buf)
{
	struct tml_text paths[2] = { { "", 0 }, { "", 0 } }; // the last first
	buf->size = 0;
	for (size_t i = 0; i < join->keys.count; i++) {
		enum tml_likeness likeness = join->likenesses[i];
		struct tml_cell key =
			likeness == TML_LIKE_PACKAGE ? without_version(keys[i]) : keys[i];
		if (likeness == TML_LIKE_PATH) {
			paths[1] = paths[0];
			paths[0] = tml_cell_as_text(&key);
		} else if (likeness != TML_LIKE_HINT) {
			tml_pack_key(buf, &join->keys.data[i], &key, false);
		}
	}
	uint32_t prefix = tml_matcher_extend(
		matcher, 0, buf->size ? tml_buf_text(buf) : tml_path_take_last(&paths[0]));
	prefix = tml_matcher_extend_by_paths(matcher, prefix, paths[0], paths[1]);
	for (size_t i = 0; i < join->keys.count; i++) {
		if (join->likenesses[i] != TML_LIKE_HINT && join->likenesses[i] != TML_LIKE_PACKAGE)
			continue;
		buf->size = 0;
		tml_pack_key(buf, &join->keys.data[i], &keys[i], false);
		prefix = tml_matcher_extend(matcher, prefix, tml_buf_text(buf));
	}
	return prefix;
}

static struct tml_error *add_things(struct tml_join *join, size_t run, struct tml_matcher *matcher)
{
	struct tml_join_input *input = &join->inputs[run];
	TML_AUTO(tml_buf_deinit) struct tml_buf buf = { 0 };
	for (size_t i = 0; i < input->rows.count; i++) {
		struct tml_cell keys[TML_MAX_DIFF_KEYS];
		get_keys(join, input, i, keys);
		uint32_t thing = tml_matcher_add(matcher, describe(join, keys, matcher, &buf), run);
		if (matcher->failed || !tml_vec_push(&input->places, thing))
			return tml_error_nomem();
	}
	return tml_buf_check(&buf);
}

/** @param numbers By match: 1 more than the index of its row. */
static struct tml_error *place_rows(struct tml_join *join, size_t run,
				    const struct tml_matcher *matcher, uint32_t *numbers)
{
	struct tml_join_input *input = &join->inputs[run];
	for (size_t i = 0; i < input->rows.count; i++) {
		struct tml_cell keys[TML_MAX_DIFF_KEYS];
		get_keys(join, input, i, keys);
		uint32_t *number = &numbers[tml_matcher_match(matcher, input->places.data[i])];
		if (!*number) {
			tml_rows_add(&join->rows, keys);
			*number = (uint32_t)join->rows.count;
		}
		if (join->rows.failed || !tml_vec_cover(&join->sides, *number - 1))
			return tml_error_nomem();
		uint32_t row = input->places.data[i] = *number - 1;
		memcpy(tml_rows_at(&join->rows, row), keys, join->keys.count * sizeof(*keys));
		join->sides.data[row] |= 1 << (run < join->runs.old_count ? TML_OLD : TML_NEW);
	}
	return NULL;
}

struct tml_error *tml_join_read(struct tml_join *join)
{
	TML_AUTO(tml_matcher_deinit) struct tml_matcher matcher = { 0 };
	for (size_t run = 0; run < join->runs.count; run++) {
		TML_TRY(read_input(&join->inputs[run]));
		TML_TRY(add_things(join, run, &matcher));
	}
	TML_AUTO_FREE uint32_t *numbers = calloc(matcher.prefixes.count + 1, sizeof(*numbers));
	if (!numbers)
		return tml_error_nomem();
	join->rows.width = join->keys.count;
	for (size_t run = 0; run < join->runs.count; run++)
		TML_TRY(place_rows(join, run, &matcher, numbers));
	tml_vec_each(figure, &join->figures)
		TML_TRY(tml_join_merge(join, figure));
	return NULL;
}

void tml_join_deinit(struct tml_join *join)
{
	for (size_t run = 0; join->inputs && run < join->runs.count; run++) {
		struct tml_join_input *input = &join->inputs[run];
		tml_cursor_close(input->cursor);
		tml_plan_deinit(&input->plan);
		tml_rows_deinit(&input->rows);
		tml_vec_deinit(&input->places);
	}
	free(join->inputs);
	tml_vec_each(figure, &join->figures)
		free(figure->changes);
	tml_vec_deinit(&join->figures);
	tml_vec_deinit(&join->keys);
	tml_vec_deinit(&join->other_conditions);
	tml_rows_deinit(&join->rows);
	tml_vec_deinit(&join->sides);
}
