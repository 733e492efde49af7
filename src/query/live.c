#include "query/live.h"

#include "model/request.h"
#include "read/ctf/live/reader.h"

bool tml_path_is_live(const char *path)
{
	return tml_is_live_url(path);
}

struct tml_error *tml_live_open(const char *url, const struct tml_options *options,
				struct tml_source **ret)
{
	struct tml_live_url parsed;
	TML_TRY(tml_live_url_parse(url, &parsed));
	*ret = NULL;
	if (!*parsed.session)
		return NULL;
	TML_AUTO(tml_relay_close) struct tml_relay relay = { .socket.fd = -1 };
	TML_TRY(tml_relay_open(&parsed, &options->monitor, &relay));
	return tml_live_source_open(&relay, &parsed, options, ret);
}

enum {
	STREAMS = 4,
	VIEWERS,
};

static const struct tml_column columns[] = {
	{ "url", TML_COLUMN_TEXT, TML_COLUMN_KEY, "what to give 'events' to follow it" },
	{ "host", TML_COLUMN_TEXT, TML_COLUMN_DETAIL, "the traced machine" },
	{ "session", TML_COLUMN_TEXT, TML_COLUMN_DETAIL, "its name" },
	{ "timer_ns", TML_COLUMN_DURATION, 0, "how often the tracer sends what it has" },
	[STREAMS] = { "streams", TML_COLUMN_COUNT, 0, "those of metadata included" },
	[VIEWERS] = { "viewers", TML_COLUMN_COUNT, 0, "that follow it; the relay allows one" },
};

/** A session is listed once for each of its domains, in a row. */
static void add_session(struct tml_rows *rows, const struct tml_live_url *url,
			const struct tml_relay_session *session)
{
	const char *text = tml_arena_printf(&rows->arena, "%.*s/host/%s/%s", url->relay_size,
					    url->text, session->host, session->name);
	rows->failed |= !text;
	if (rows->failed)
		return;
	struct tml_cell *last = rows->count ? tml_rows_at(rows, rows->count - 1) : NULL;
	if (last && strcmp(last->text, text) == 0) {
		last[STREAMS].u += session->stream_count;
		last[VIEWERS].u = TML_MAX(last[VIEWERS].u, session->viewer_count);
		return;
	}
	const struct tml_cell row[TML_COUNT(columns)] = {
		tml_cell_string(text),
		tml_rows_copy(rows, tml_text_of(session->host)),
		tml_rows_copy(rows, tml_text_of(session->name)),
		tml_cell_uint(session->timer_us * UINT64_C(1000)),
		tml_cell_uint(session->stream_count),
		tml_cell_uint(session->viewer_count),
	};
	tml_rows_add(rows, row);
}

static struct tml_error *open_sessions(struct tml_source *source, const struct tml_request *request,
				       struct tml_cursor **ret)
{
	(void)source;
	const struct tml_live_listing *listing = request->subject;
	struct tml_live_url url;
	TML_TRY(tml_live_url_parse(listing->url, &url));
	TML_AUTO(tml_relay_close) struct tml_relay relay = { .socket.fd = -1 };
	TML_TRY(tml_relay_open(&url, listing->monitor, &relay));
	TML_AUTO(tml_vec_deinit) struct tml_relay_sessions sessions = { 0 };
	TML_TRY(tml_relay_list(&relay, &sessions));
	struct tml_rows rows = { .width = TML_COUNT(columns) };
	tml_vec_each(session, &sessions.list) {
		if (session->timer_us)
			add_session(&rows, &url, session);
	}
	return tml_cursor_of_rows(columns, &rows, ret);
}

const struct tml_table tml_live_sessions_table = {
	.name = "sessions",
	.doc = "the live sessions of a relay",
	.columns = columns,
	.column_count = TML_COUNT(columns),
	.flags = TML_TABLE_LISTING,
	.open = open_sessions,
};
