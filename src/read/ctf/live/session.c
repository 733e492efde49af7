#include "read/ctf/live/session.h"

#include <stdio.h>

#include "base/suggest.h"

enum {
	MAX_STREAMS = 1 << 16, // and as many traces
	PATIENCE_MS = 5000,    // for the rest of something that the relay has begun to give
};

static void destroy_trace(struct tml_live_trace *trace)
{
	tml_ctf_trace_deinit(&trace->trace);
	tml_buf_deinit(&trace->metadata);
	free((char *)trace->file.path);
	free(trace);
}

static void destroy_stream(struct tml_live_stream *stream)
{
	stream->trace->stream_count--;
	free((char *)stream->file.path);
	free(stream);
}

void tml_live_session_deinit(struct tml_live_session *session)
{
	tml_relay_close(&session->relay);
	tml_vec_each(stream, &session->streams)
		destroy_stream(*stream);
	tml_vec_each(trace, &session->traces)
		destroy_trace(*trace);
	tml_vec_deinit(&session->streams);
	tml_vec_deinit(&session->traces);
	tml_vec_deinit(&session->domains);
}

struct tml_error *tml_live_session_fetch(struct tml_live_session *session,
					 struct tml_live_trace *trace)
{
	if (!trace->has_metadata_stream)
		return NULL;
	bool is_closed;
	TML_TRY(tml_relay_get_metadata(&session->relay, trace->metadata_id, &trace->metadata,
				       &is_closed));
	trace->has_metadata_stream = !is_closed;
	session->has_changed |= trace->metadata.size > trace->parsed_size;
	return NULL;
}

struct tml_error *tml_live_session_await(struct tml_live_session *session,
					 struct tml_live_trace *trace, unsigned naps,
					 bool *ret_is_overdue)
{
	*ret_is_overdue = naps >= PATIENCE_MS / TML_LIVE_NAP_MS;
	if (*ret_is_overdue)
		return NULL;
	TML_TRY(tml_live_nap(&session->relay.socket));
	return tml_live_session_fetch(session, trace);
}

static struct tml_error *read_packet(const struct tml_file *file, uint64_t offset, void *data,
				     size_t size)
{
	const struct tml_live_stream *stream = TML_CONTAINER(file, struct tml_live_stream, file);
	struct tml_live_session *session = stream->session;
	bool is_overdue = false;
	for (uint32_t done = 0, naps = 0, piece; done < size; done += piece) {
		if (is_overdue)
			return tml_error_at(TML_ERROR_FORMAT, file->path, offset + done,
					    "the relay keeps putting off a packet that it has "
					    "announced; see the log of lttng-relayd");
		TML_TRY(tml_relay_read(&session->relay, stream->id, offset + done,
				       (char *)data + done, (uint32_t)size - done, &piece));
		if (!piece)
			TML_TRY(tml_live_session_await(session, stream->trace, naps++,
						       &is_overdue));
	}
	return NULL;
}

/** False if memory is short. */
static bool name_file(struct tml_file *file, const struct tml_live_url *url, const char *folder,
		      const char *name)
{
	char *path;
	if (asprintf(&path, "%.*s/%s/%s", url->relay_size, url->text, folder, name) < 0)
		return false;
	file->path = path;
	file->name = path + strlen(path) - strlen(name);
	return true;
}

/** Finds or adds the trace of a stream. NULL if memory is short. */
static struct tml_live_trace *trace_of(struct tml_live_session *session,
				       const struct tml_relay_stream *announced)
{
	tml_vec_each(trace, &session->traces) {
		if ((*trace)->id == announced->trace_id)
			return *trace;
	}
	TML_AUTO_FREE struct tml_live_trace *trace = calloc(1, sizeof(*trace));
	if (!trace || !tml_vec_reserve(&session->traces, session->traces.count + 1) ||
	    !name_file(&trace->file, &session->url, announced->folder, "metadata"))
		return NULL;
	trace->id = announced->trace_id;
	return session->traces.data[session->traces.count++] = TML_TAKE(trace);
}

/** The relay tells nothing of the streams that it drops, so only the risk can be told. */
static void warn_of_buffers(struct tml_live_session *session, const char *folder)
{
	if (session->has_warned_of_buffers || !strstr(folder, "ust/pid/"))
		return;
	session->has_warned_of_buffers = true;
	tml_warn(session->relay.socket.monitor,
		 "%s: with per-process buffers, the events of a very short process can be missed; "
		 "record with --buffers-uid, or open its folder on the relay",
		 session->url.text);
}

static struct tml_error *take_stream(struct tml_live_session *session)
{
	if (TML_MAX(session->streams.count, session->traces.count) == MAX_STREAMS)
		return tml_error_new(TML_ERROR_FORMAT,
				     "%s: it exceeds the limit of %d streams at once; record with "
				     "per-user buffers",
				     session->url.text, MAX_STREAMS);
	struct tml_relay_stream announced;
	TML_TRY(tml_relay_take_stream(&session->relay, &announced));
	warn_of_buffers(session, announced.folder);
	struct tml_live_trace *trace = trace_of(session, &announced);
	if (!trace)
		return tml_error_nomem();
	session->has_changed = true;
	if (announced.is_metadata) {
		trace->metadata_id = announced.id;
		trace->has_metadata_stream = true;
		return NULL;
	}
	TML_AUTO_FREE struct tml_live_stream *stream = malloc(sizeof(*stream));
	if (!stream || !tml_vec_reserve(&session->streams, session->streams.count + 1))
		return tml_error_nomem();
	*stream = (struct tml_live_stream){ announced.id, session, trace, .file.read = read_packet,
					    .bookmark = TML_CTF_FIRST_BOOKMARK };
	if (!name_file(&stream->file, &session->url, announced.folder, announced.name))
		return tml_error_nomem();
	trace->stream_count++;
	trace->had_streams = true;
	session->streams.data[session->streams.count++] = TML_TAKE(stream);
	return NULL;
}

static struct tml_error *take_news(struct tml_live_session *session, struct tml_live_domain *domain,
				   struct tml_relay_news news)
{
	domain->is_closed = news.is_closed;
	for (uint32_t i = 0; i < news.stream_count; i++)
		TML_TRY(take_stream(session));
	return NULL;
}

static bool is_named(const struct tml_live_url *url, const struct tml_relay_session *listed)
{
	return strcmp(listed->host, url->host) == 0 && strcmp(listed->name, url->session) == 0;
}

static struct tml_error *attach_if_new(struct tml_live_session *session,
				       const struct tml_relay_session *listed, bool from_start)
{
	if (!listed->timer_us || !is_named(&session->url, listed))
		return NULL;
	tml_vec_each(domain, &session->domains) {
		if (domain->id == listed->id)
			return NULL;
	}
	if (!tml_vec_push(&session->domains, (struct tml_live_domain){ .id = listed->id }))
		return tml_error_nomem();
	struct tml_relay_news news;
	TML_TRY(tml_relay_attach(&session->relay, listed->id, from_start, &news));
	return take_news(session, &session->domains.data[session->domains.count - 1], news);
}

static struct tml_error *not_found(const struct tml_live_url *url,
				   const struct tml_relay_sessions *sessions)
{
	struct tml_suggestion suggestion = { .typed = url->session };
	tml_vec_each(listed, &sessions->list) {
		if (is_named(url, listed))
			return tml_error_new(TML_ERROR_QUERY,
					     "%s: this session is not live; make it with 'lttng "
					     "create --live', or open its folder on the relay",
					     url->text);
		if (listed->timer_us && strcmp(listed->host, url->host) == 0)
			tml_suggestion_offer(&suggestion, listed->name);
	}
	TML_AUTO(tml_buf_deinit) struct tml_buf remedy = { 0 };
	tml_buf_printf(&remedy, "run 'lttng start' first; 'tracemill events %.*s' lists them",
		       url->relay_size, url->text);
	struct tml_error *err =
		tml_error_new(TML_ERROR_QUERY, "%s: the relay has no session '%s' from host '%s'",
			      url->text, url->session, url->host);
	return tml_suggestion_add(&suggestion, err, tml_buf_string(&remedy));
}

struct tml_error *tml_live_session_join(struct tml_live_session *session, bool from_start)
{
	TML_AUTO(tml_vec_deinit) struct tml_relay_sessions sessions = { 0 };
	TML_TRY(tml_relay_list(&session->relay, &sessions));
	tml_vec_each(listed, &sessions.list)
		TML_TRY(attach_if_new(session, listed, from_start));
	return session->domains.count ? NULL : not_found(&session->url, &sessions);
}

bool tml_live_session_is_closed(const struct tml_live_session *session)
{
	tml_vec_each(domain, &session->domains) {
		if (!domain->is_closed)
			return false;
	}
	return true;
}

struct tml_error *tml_live_session_poll(struct tml_live_session *session)
{
	tml_vec_each(domain, &session->domains) {
		struct tml_relay_news news = { .is_closed = true };
		if (!domain->is_closed)
			TML_TRY(tml_relay_ask_news(&session->relay, domain->id, &news));
		TML_TRY(take_news(session, domain, news));
	}
	// Once it is closed, a session of the same name is another session.
	return tml_live_session_is_closed(session) ? NULL : tml_live_session_join(session, true);
}

/** The relay passes metadata on as it comes, so it may stop in the middle of a declaration. */
static struct tml_error *parse(struct tml_live_session *session, struct tml_live_trace *trace,
			       struct tml_ctf_schema **ret)
{
	for (;;) {
		trace->parsed_size = trace->metadata.size;
		TML_AUTO(tml_error_drop)
		struct tml_error *err = tml_ctf_schema_parse(trace->file.path, trace->metadata.data,
							     trace->metadata.size, ret);
		if (!err)
			return NULL;
		bool is_overdue = false;
		for (unsigned naps = 0; trace->metadata.size == trace->parsed_size; naps++) {
			if (is_overdue || !trace->has_metadata_stream)
				return TML_TAKE(err);
			TML_TRY(tml_live_session_await(session, trace, naps, &is_overdue));
		}
	}
}

/** Takes over @p schema. */
static struct tml_error *adopt(struct tml_live_session *session, struct tml_live_trace *trace,
			       struct tml_ctf_schema *schema)
{
	TML_AUTO(tml_ctf_trace_deinit)
	struct tml_ctf_trace spare = { schema, .metadata = &trace->file };
	if (!schema->stream_class_count)
		return NULL;
	const struct tml_ctf_trace old = trace->trace;
	size_t channel = old.schema && old.schema->stream_class_count == schema->stream_class_count
				 ? old.channels->id
				 : session->channel_count;
	TML_TRY(tml_ctf_trace_prepare(&spare, &channel, &(size_t){ 0 }));
	session->channel_count = TML_MAX(session->channel_count, channel);
	trace->trace = spare;
	spare = old;
	return NULL;
}

static struct tml_error *update(struct tml_live_session *session, struct tml_live_trace *trace)
{
	if (!trace->parsed_size)
		TML_TRY(tml_live_session_fetch(session, trace));
	if (trace->metadata.size == trace->parsed_size)
		return NULL;
	struct tml_ctf_schema *schema;
	TML_AUTO(tml_error_drop) struct tml_error *err = parse(session, trace, &schema);
	if (!err)
		return adopt(session, trace, schema);
	if (tml_error_code(err) != TML_ERROR_DAMAGED || !session->salvage)
		return TML_TAKE(err);
	tml_warn(session->relay.socket.monitor, "%s; skipped this trace", tml_error_message(err));
	trace->is_skipped = true;
	return NULL;
}

static void prune(struct tml_live_session *session)
{
	size_t kept = 0;
	tml_vec_each(stream, &session->streams) {
		if ((*stream)->has_ended || (*stream)->trace->is_skipped)
			destroy_stream(*stream);
		else
			session->streams.data[kept++] = *stream;
	}
	session->streams.count = kept;
	kept = 0;
	tml_vec_each(trace, &session->traces) {
		if ((*trace)->had_streams && !(*trace)->stream_count)
			destroy_trace(*trace);
		else
			session->traces.data[kept++] = *trace;
	}
	session->traces.count = kept;
}

struct tml_error *tml_live_session_settle(struct tml_live_session *session)
{
	tml_vec_each(trace, &session->traces)
		TML_TRY(update(session, *trace));
	prune(session);
	session->has_changed = false;
	return NULL;
}
