#include "read/ctf/live/reader.h"

#include "base/clock.h"
#include "read/ctf/live/source.h"
#include "read/ctf/reader.h"

/** Numbers the classes of the traces that there are now. */
static struct tml_error *describe(struct tml_live_source *live)
{
	struct tml_ctf_source *ctf = &live->ctf;
	struct tml_source *source = &ctf->source;
	tml_arena_reset(&ctf->arena);
	ctf->traces.list.count = source->class_count = 0;
	source->channel_count = live->session.channel_count;
	tml_vec_each(each, &live->session.traces) {
		const struct tml_ctf_trace *trace = &(*each)->trace;
		if (!trace->schema)
			continue;
		for (size_t i = 0; i < trace->schema->stream_class_count; i++) {
			trace->channels[i].first_class_id = (int32_t)source->class_count;
			source->class_count += trace->channels[i].class->event_class_count;
		}
		TML_TRY(tml_ctf_check_class_count(source, trace));
		if (!tml_vec_push(&ctf->traces.list, *trace))
			return tml_error_nomem();
	}
	return tml_ctf_describe(ctf);
}

/** Whether the range asks for the past. One that is open at the start does not, by itself. */
static bool looks_back(const struct tml_source *source, struct tml_range range)
{
	return (range.begin_ns == INT64_MIN ? range.end_ns : range.begin_ns) <
	       source->bounds.first_ns;
}

static struct tml_error *renew(struct tml_source *source, struct tml_range range, bool *ret_goes_on)
{
	struct tml_live_source *live = (struct tml_live_source *)source;
	struct tml_live_session *session = &live->session;
	source->edition++;
	if (!session->domains.count)
		TML_TRY(tml_live_session_join(session, looks_back(source, range)));
	TML_TRY(tml_live_session_settle(session));
	while (!session->streams.count && !tml_live_session_is_closed(session) &&
	       tml_clock_ns(CLOCK_REALTIME) < range.end_ns) {
		TML_TRY(tml_live_nap(&session->relay.socket));
		TML_TRY(tml_live_session_poll(session));
		TML_TRY(tml_live_session_settle(session));
	}
	*ret_goes_on = session->streams.count;
	return describe(live);
}

static void destroy(struct tml_source *source)
{
	struct tml_live_source *live = (struct tml_live_source *)source;
	tml_live_session_deinit(&live->session);
	tml_vec_deinit(&live->ctf.traces.list);
	tml_arena_deinit(&live->ctf.arena);
	free(live);
}

struct tml_error *tml_live_source_open(struct tml_relay *relay, const struct tml_live_url *url,
				       const struct tml_options *options, struct tml_source **ret)
{
	static const struct tml_source_ops ops = { .open_lanes = tml_live_open_lanes,
						   .destroy = destroy,
						   .renew = renew };
	struct tml_live_source *live = calloc(1, sizeof(*live));
	if (!live) {
		tml_relay_close(relay);
		return tml_error_nomem();
	}
	struct tml_source *source = &live->ctf.source;
	int64_t opened_ns = tml_clock_ns(CLOCK_REALTIME);
	*source = (struct tml_source){ &ops,
				       tml_ctf_reader.name,
				       .path = url->text,
				       .options = *options,
				       .has_bounds = true,
				       .bounds = { opened_ns, opened_ns } };
	source->options.jobs = 1; // the lanes share one connection
	live->session = (struct tml_live_session){ *relay, *url, .salvage = options->salvage };
	live->session.relay.socket.monitor = &source->options.monitor;
	relay->socket.fd = -1;
	*ret = source;
	return NULL;
}
