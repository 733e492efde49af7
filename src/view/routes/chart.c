#include "view/routes/chart.h"

#include <ctype.h>

static struct tml_error *open_chart(struct tml_source *source, void **ret)
{
	struct tml_chart *chart;
	TML_TRY(tml_chart_open(source, &chart));
	*ret = chart;
	return NULL;
}

static void close_chart(void *chart)
{
	tml_chart_close(chart);
}

struct tml_error *tml_call_chart(struct tml_call *call, struct tml_chart **ret)
{
	static const struct tml_keeper keeper = { open_chart, close_chart };
	void *chart;
	TML_TRY(tml_desk_keep(call->desk, &keeper, &chart));
	*ret = chart;
	return NULL;
}

static struct tml_error *read_time(const struct tml_params *params, const char *name, int64_t *ret)
{
	const char *text;
	TML_TRY(tml_params_need(params, name, &text));
	return tml_params_int(params, name, -TML_PYRAMID_MAX_NS, TML_PYRAMID_MAX_NS, ret);
}

struct tml_error *tml_call_read_view(const struct tml_call *call, struct tml_range *ret)
{
	TML_TRY(read_time(call->params, "begin", &ret->begin_ns));
	TML_TRY(read_time(call->params, "end", &ret->end_ns));
	return tml_params_range(call->params, 0, ret);
}

struct tml_error *tml_read_row_id(const struct tml_chart *chart, const char *id, uint32_t *ret)
{
	char *end;
	unsigned long long row = strtoull(id, &end, 10);
	if (!isdigit((unsigned char)*id) || *id == '0' || *end || row >= chart->legend.rows.count)
		return tml_error_new(
			TML_ERROR_USAGE,
			"this timeline has no row '%s'; the link may be for another input", id);
	*ret = (uint32_t)row;
	return NULL;
}

void tml_json_put_known_id(struct tml_buf *json, const char *key, int32_t id)
{
	if (id != TML_UNKNOWN_ID)
		tml_json_put_int(json, key, id);
}
