#include "view/routes.h"

/** The only list of routes. */
static const struct tml_route routes[] = {
	{ "arrows", TML_LANE_TIMELINE, tml_answer_arrows },
	{ "detail", TML_LANE_TIMELINE, tml_answer_detail },
	{ "progress", TML_LANE_NONE, tml_answer_progress },
	{ "rows", TML_LANE_TIMELINE, tml_answer_rows },
	{ "source", TML_LANE_QUERY, tml_answer_source },
	{ "table", TML_LANE_QUERY, tml_answer_table },
	{ "timeline", TML_LANE_TIMELINE, tml_answer_timeline },
};

const struct tml_route *tml_route_find(const char *name)
{
	for (size_t i = 0; i < TML_COUNT(routes); i++) {
		if (strcmp(routes[i].name, name) == 0)
			return &routes[i];
	}
	return NULL;
}
