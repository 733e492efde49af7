#include "query/diff/diff.h"

#include "query/diff/join_input.h"
#include "query/diff/result.h"
#include "query/diff/threshold.h"

struct tml_diff {
	struct tml_join join;
	struct tml_diff_result result;
	TML_VEC(struct tml_threshold) thresholds;
	struct tml_table table;
	struct tml_query query; // on that table
	struct tml_buf columns; // of that query
	struct tml_plan plan;	// likewise
};

static struct tml_error *open_result(struct tml_source *source, const struct tml_request *request,
				     struct tml_cursor **ret)
{
	(void)source;
	return tml_diff_result_open(request->subject, ret);
}

static struct tml_error *read_thresholds(struct tml_diff *diff, struct tml_strings texts)
{
	for (size_t i = 0; i < texts.count; i++) {
		struct tml_threshold threshold;
		TML_TRY(tml_threshold_parse(texts.items[i], &diff->join, &threshold));
		if (!tml_vec_push(&diff->thresholds, threshold))
			return tml_error_nomem();
		tml_diff_result_show(&diff->result, threshold.figure);
	}
	return NULL;
}

/** In a list of columns, a figure stands for those that tell of it. Returns the first, or -1. */
static int expand_columns(struct tml_diff *diff, const char *list)
{
	int first = -1;
	do {
		list += strspn(list, " ");
		struct tml_text item = { list, strcspn(list, ",") };
		int figure = tml_join_find_figure(&diff->join, item);
		if (figure < 0)
			tml_buf_put(&diff->columns, item.data, item.size);
		else
			tml_diff_result_name(&diff->result, (size_t)figure, &diff->columns);
		first = first < 0 ? figure : first;
		list += item.size;
		tml_buf_puts(&diff->columns, *list ? "," : "");
	} while (*list++);
	diff->query.columns = tml_buf_string(&diff->columns);
	return first;
}

/** Returns the figure that @p name is a column of, as "count" of "delta_count"; or -1. */
static int figure_of_column(const struct tml_diff *diff, struct tml_text name)
{
	const struct tml_diff_result *result = &diff->result;
	size_t figure_count = diff->join.figures.count;
	size_t count = result->columns.count - 1 - diff->join.keys.count;
	for (size_t i = 0; i < count; i++) {
		if (tml_text_is(name, result->columns.data[i].name))
			return (int)(i / (count / figure_count));
	}
	return -1;
}

/** The lead is the first figure that is asked for: as the order, in a threshold or as a column. */
static void choose_lead(struct tml_diff *diff)
{
	struct tml_query *query = &diff->query;
	int lead = query->columns ? expand_columns(diff, query->columns) : -1;
	if (diff->thresholds.count)
		lead = (int)diff->thresholds.data->figure;
	if (query->sort) {
		int whole = tml_join_find_figure(&diff->join, tml_text_of(query->sort));
		int part = figure_of_column(
			diff, (struct tml_text){ query->sort, strcspn(query->sort, ",:") });
		lead = whole >= 0 ? whole : part >= 0 ? part : lead;
		query->sort = whole >= 0 ? NULL : query->sort;
	}
	if (lead < 0)
		lead = tml_join_find_figure(&diff->join, tml_text_of(diff->join.rule->lead));
	diff->result.lead = (size_t)TML_MAX(lead, 0);
	tml_diff_result_show(&diff->result, diff->result.lead);
}

static struct tml_error *check_conditions(struct tml_diff *diff)
{
	tml_vec_each(condition, &diff->join.other_conditions) {
		const char *name = condition->name;
		if (tml_join_find_figure(&diff->join, tml_text_of(name)) >= 0)
			return tml_error_new(TML_ERROR_USAGE,
					     "each run has its own %s; write old_%s, new_%s, "
					     "delta_%s or change_%s in --where",
					     name, name, name, name, name);
		int figure = figure_of_column(diff, tml_text_of(name));
		if (figure >= 0)
			tml_diff_result_show(&diff->result, (size_t)figure);
	}
	return NULL;
}

/** Turns @p query into one on the result, and checks that before the long work. */
static struct tml_error *plan_query(struct tml_diff *diff, const struct tml_query *query)
{
	diff->table = (struct tml_table){
		.name = diff->join.table->name,
		.doc = diff->join.table->doc,
		.columns = diff->result.columns.data,
		.column_count = diff->result.columns.count,
		.flags = diff->join.table->flags & TML_TABLE_LISTING,
		.open = open_result,
	};
	diff->query = *query;
	diff->query.request = (struct tml_request){ TML_ALL_TIME, .subject = &diff->result };
	diff->query.conditions = diff->join.other_conditions.data;
	diff->query.condition_count = diff->join.other_conditions.count;
	choose_lead(diff);
	TML_TRY(tml_buf_check(&diff->columns));
	TML_TRY(check_conditions(diff));
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_diff_result_open(&diff->result, &cursor));
	return tml_plan_init(&diff->plan, &diff->query, &diff->table, cursor, NULL);
}

struct tml_error *tml_diff_create(struct tml_diff_runs runs, const struct tml_table *table,
				  const struct tml_query *query, struct tml_strings thresholds,
				  struct tml_diff **ret)
{
	TML_AUTO(tml_diff_drop) struct tml_diff *diff = malloc(sizeof(*diff));
	if (!diff)
		return tml_error_nomem();
	*diff = (struct tml_diff){ .join = { runs, .table = table }, .result.join = &diff->join };
	TML_TRY(tml_join_open(&diff->join, query));
	TML_TRY(tml_diff_result_shape(&diff->result));
	TML_TRY(read_thresholds(diff, thresholds));
	TML_TRY(plan_query(diff, query));
	TML_TRY(tml_join_read(&diff->join));
	TML_TRY(tml_diff_result_rank(&diff->result));
	*ret = TML_TAKE(diff);
	return NULL;
}

const struct tml_table *tml_diff_table(const struct tml_diff *diff, struct tml_query *ret_query)
{
	*ret_query = diff->query;
	return &diff->table;
}

/** The rows that one threshold saw. */
struct tally {
	uint64_t judged, noisy;
	uint64_t unknown; // though both sides have the row
};

static struct tml_error *report_tally(const struct tml_diff *diff,
				      const struct tml_threshold *threshold, struct tally tally,
				      const struct tml_monitor *monitor)
{
	const char *name = diff->join.figures.data[threshold->figure].name;
	if (tally.unknown && !tally.judged)
		return tml_error_new(TML_ERROR_MISSING,
				     "'%s' can judge no row, since none has a known %s on both "
				     "sides; choose another figure",
				     threshold->text, name);
	if (!tally.judged)
		tml_warn(monitor, "'%s' has no row to judge", threshold->text);
	if (tally.unknown)
		tml_warn(monitor, "'%s' does not judge %s row%s with no known %s on a side",
			 threshold->text, tml_count_label(tally.unknown).text,
			 tml_plural(tally.unknown), name);
	if (tally.noisy)
		tml_warn(monitor, "%s row%s passed '%s' only within noise; more runs would tell",
			 tml_count_label(tally.noisy).text, tml_plural(tally.noisy),
			 threshold->text);
	return NULL;
}

/** A program that crashed at once, or that a filter no longer finds, has no figure that rises. */
static void warn_of_empty_runs(const struct tml_join *join, const struct tml_monitor *monitor)
{
	for (size_t run = join->runs.old_count; join->rows.count && run < join->runs.count; run++) {
		if (!join->inputs[run].rows.count)
			tml_warn(
				monitor,
				"%s: it has no row of %s, so nothing in it can rise; check the run "
				"and the filters",
				join->runs.list[run].source->path, join->table->name);
	}
}

/** Whether the row at @p index passes @p threshold by more than noise. */
static bool judge_row(const struct tml_join *join, const struct tml_threshold *threshold,
		      size_t index, struct tally *tally)
{
	const struct tml_change *change = &join->figures.data[threshold->figure].changes[index];
	if (isnan(tml_change_delta(change))) {
		tally->unknown +=
			tml_join_has(join, index, TML_OLD) && tml_join_has(join, index, TML_NEW);
		return false;
	}
	tally->judged++;
	if (!tml_threshold_is_passed(threshold, change))
		return false;
	tally->noisy += tml_change_is_noise(change);
	return !tml_change_is_noise(change);
}

struct tml_error *tml_diff_judge(const struct tml_diff *diff, const struct tml_monitor *monitor,
				 void (*tell)(void *context, const char *message), void *context)
{
	const struct tml_diff_result *result = &diff->result;
	TML_AUTO_FREE struct tml_cell *cells = calloc(result->columns.count, sizeof(*cells));
	if (!cells)
		return tml_error_nomem();
	if (diff->thresholds.count)
		warn_of_empty_runs(&diff->join, monitor);
	TML_AUTO(tml_buf_deinit) struct tml_buf message = { 0 };
	tml_vec_each(threshold, &diff->thresholds) {
		struct tally tally = { 0 };
		tml_vec_each(row, &result->order) {
			tml_diff_result_row(result, row->index, cells);
			if (!tml_plan_allows(&diff->plan, result->columns.data, cells) ||
			    !judge_row(&diff->join, threshold, row->index, &tally))
				continue;
			message.size = 0;
			tml_threshold_explain(threshold, &diff->join, row->index, &message);
			tell(context, tml_buf_string(&message));
		}
		TML_TRY(report_tally(diff, threshold, tally, monitor));
	}
	return tml_buf_check(&message);
}

void tml_diff_destroy(struct tml_diff *diff)
{
	if (!diff)
		return;
	tml_plan_deinit(&diff->plan);
	tml_buf_deinit(&diff->columns);
	tml_vec_deinit(&diff->thresholds);
	tml_diff_result_deinit(&diff->result);
	tml_join_deinit(&diff->join);
	free(diff);
}
