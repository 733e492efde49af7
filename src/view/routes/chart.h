/** What the timeline's routes share. Their times stay as the page gives them, as a chart's do. */
#pragma once

#include "chart/chart.h"
#include "view/routes.h"

enum {
	TML_MAX_ROWS_ASKED = 500
};

/** Yields the desk's chart, and builds that on first need. */
struct tml_error *tml_call_chart(struct tml_call *call, struct tml_chart **ret);

/** `begin` and `end`, which must both be there. */
struct tml_error *tml_call_read_view(const struct tml_call *call, struct tml_range *ret);

struct tml_error *tml_read_row_id(const struct tml_chart *chart, const char *id, uint32_t *ret);

/** Leaves out an id that is not known. */
void tml_json_put_known_id(struct tml_buf *json, const char *key, int32_t id);
