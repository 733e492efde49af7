#pragma once

#include "chart/chart.h"
#include "fuzz/fuzz.h"
#include "query/query.h"
#include "query/registry.h"

/** Goes through all rows of the table called @p name. */
static inline struct tml_error *ask(struct tml_source *source, const char *name,
				    const char *measure, struct tml_range range)
{
	const struct tml_table *table;
	TML_TRY(tml_table_find(name, &table));
	struct tml_query query = TML_WHOLE_TABLE;
	query.request.measure = measure;
	query.request.range = range;
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_query_run(&query, table, source, &cursor));
	TML_AUTO(tml_rows_deinit) struct tml_rows rows = { 0 };
	do {
		TML_TRY(tml_cursor_next(cursor, &rows));
	} while (rows.count);
	return NULL;
}

/** Lists and labels the rows of @p chart, and asks what is drawn in the first of them. */
static inline void browse(struct tml_chart *chart, struct tml_range range)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf label = { 0 };
	for (uint32_t row = 0; row < TML_MIN(chart->legend.rows.count, (size_t)32); row++) {
		const struct tml_row_query query = { row, row % (TML_ORDER_BUSY + 1),
						     .search = row % 3 ? NULL : "1",
						     .active = range };
		tml_error_destroy(tml_chart_list(chart, query));
		tml_chart_put_label(chart, row, &label);
		for (size_t lane = 0; lane < tml_chart_lane_count(chart, row); lane++) {
			struct tml_detail detail = { 0 };
			tml_error_destroy(tml_chart_detail(chart, row, lane, range, &detail));
			tml_arena_deinit(&detail.arena);
		}
		TML_AUTO(tml_vec_deinit) struct tml_arrows arrows = { 0 };
		tml_error_destroy(tml_chart_arrows(chart, row, range, 4, &arrows));
	}
}

/** All tables would be slow, so @p number picks one of them, or else the chart. */
static inline struct tml_error *ask_one(struct tml_source *source, size_t number)
{
	size_t count = 0;
	while (tml_tables[count])
		count++;
	number %= count + count / 8;
	if (number < count)
		return ask(source, tml_tables[number]->name, NULL, TML_ALL_TIME);
	struct tml_chart *chart;
	TML_TRY(tml_chart_open(source, &chart));
	browse(chart, (struct tml_range){ 0, TML_PYRAMID_MAX_NS });
	tml_chart_close(chart);
	return NULL;
}
