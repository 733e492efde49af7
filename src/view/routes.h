/** What the page can ask for, as api/NAME. A route knows no HTTP and no threads. */
#pragma once

#include <pthread.h>

#include "query/query.h"
#include "view/desks.h"
#include "view/params.h"
#include "write/json.h"

/** The profile that --baseline names. All calls share it, so they use it under the lock. */
struct tml_baseline {
	struct tml_source *source; /**< Or NULL. */
	pthread_mutex_t lock;
};

struct tml_call {
	struct tml_params *params;
	struct tml_buf *json; /**< Gets one value, with a NULL key. An error discards it. */
	int64_t origin_ns;    /**< The page's time 0, which is the input's first event. */
	struct tml_desks *desks;
	/** Both are this call's alone, and NULL in TML_LANE_NONE. Warnings go to the page. */
	struct tml_desk *desk;
	struct tml_source *source;
	struct tml_baseline *baseline;
};

struct tml_route {
	const char *name;
	enum tml_desk_lane lane;
	struct tml_error *(*answer)(struct tml_call *call);
};

/** Returns NULL if none is called @p name. */
const struct tml_route *tml_route_find(const char *name);

struct tml_error *tml_answer_source(struct tml_call *call);
struct tml_error *tml_answer_progress(struct tml_call *call);
struct tml_error *tml_answer_table(struct tml_call *call);
struct tml_error *tml_answer_rows(struct tml_call *call);
struct tml_error *tml_answer_timeline(struct tml_call *call);
struct tml_error *tml_answer_detail(struct tml_call *call);
struct tml_error *tml_answer_arrows(struct tml_call *call);
struct tml_error *tml_answer_why(struct tml_call *call);
struct tml_error *tml_answer_flame(struct tml_call *call);
struct tml_error *tml_answer_sql(struct tml_call *call);
struct tml_error *tml_answer_sql_tables(struct tml_call *call);

/** Reads the arguments that are named after the flags which select, filter and sort. */
struct tml_error *tml_call_read_query(struct tml_call *call, struct tml_query *ret);

/** The rows that `offset` and `limit` ask for. */
struct tml_page {
	int64_t offset, limit;
};

struct tml_error *tml_call_read_page(struct tml_call *call, struct tml_page *ret);

/** Answers with `{columns, rows, more}`. It reads one row past @p page. */
struct tml_error *tml_call_put_rows(struct tml_call *call, struct tml_cursor *cursor,
				    struct tml_page page);
