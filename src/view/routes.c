#include "view/routes.h"

/** The only list of routes. */
static const struct tml_route routes[] = {
	{ "arrows", TML_LANE_TIMELINE, tml_answer_arrows },
	{ "detail", TML_LANE_TIMELINE, tml_answer_detail },
	{ "flame", TML_LANE_QUERY, tml_answer_flame },
	{ "progress", TML_LANE_NONE, tml_answer_progress },
	{ "rows", TML_LANE_TIMELINE, tml_answer_rows },
	{ "source", TML_LANE_QUERY, tml_answer_source },
	{ "sql", TML_LANE_QUERY, tml_answer_sql },
	{ "sql-tables", TML_LANE_QUERY, tml_answer_sql_tables },
	{ "table", TML_LANE_QUERY, tml_answer_table },
	{ "timeline", TML_LANE_TIMELINE, tml_answer_timeline },
	{ "why", TML_LANE_QUERY, tml_answer_why },
};

const struct tml_route *tml_route_find(const char *name)
{
	for (size_t i = 0; i < TML_COUNT(routes); i++) {
		if (strcmp(routes[i].name, name) == 0)
			return &routes[i];
	}
	return NULL;
}
