// Each stream is a lane, as in a trace on disk. One that has run dry waits for the relay, and so
// holds the merge back, until it gets a packet or a promise of how long it has had no event.
#include "read/ctf/live/source.h"

struct lane {
	struct tml_live_stream *stream;
	struct tml_ctf_stream origin; // what the walker knows of it
	struct tml_ctf_walker walker; // zeroed until it is needed
	bool is_walking;	      // the latest batch is of the stream's packet
	size_t walked_count;	      // of that packet's events and marks
	int64_t quiet_ns;	      // no event is to come before this
};

struct live_lanes {
	struct tml_lanes lanes;
	struct tml_live_source *live;
	struct tml_range range;
	struct tml_ctf_program program;
	struct lane each[];
};

/** Turns the relay's promise into a mark, unless it says nothing new. */
static struct tml_error *mark_quiet(struct lane *lane, const struct tml_relay_index *index,
				    struct tml_batch *batch)
{
	const struct tml_ctf_trace *trace = &lane->stream->trace->trace;
	const struct tml_ctf_channel *channel =
		trace->schema ? tml_ctf_trace_channel(trace, index->stream_class_id) : NULL;
	int64_t time_ns =
		channel ? tml_ctf_time(&channel->timebase, index->end_cycles) : TML_NO_TIME;
	if (time_ns <= lane->quiet_ns)
		return NULL;
	const struct tml_event mark = { time_ns, NULL, TML_PACKET_END_MARK, TML_NO_CPU };
	return tml_vec_push(&batch->events, mark) ? NULL : tml_error_nomem();
}

/** Asks the relay once what comes next, and naps if it has no news. */
static struct tml_error *advance(struct lane *lane, struct tml_batch *batch)
{
	struct tml_live_stream *stream = lane->stream;
	struct tml_live_session *session = stream->session;
	struct tml_relay_index index;
	TML_TRY(tml_relay_next_index(&session->relay, stream->id, &index));
	stream->has_ended = index.state == TML_RELAY_ENDED;
	if (index.state == TML_RELAY_PACKET) {
		stream->offset = index.offset;
		stream->file.size = index.end;
	}
	if (index.state == TML_RELAY_QUIET)
		TML_TRY(mark_quiet(lane, &index, batch));
	// The relay keeps a trace, and so its session, until it has sent all of the metadata.
	if (index.has_new_metadata || stream->has_ended)
		TML_TRY(tml_live_session_fetch(session, stream->trace));
	bool is_idle = index.state != TML_RELAY_PACKET && !stream->has_ended &&
		       !batch->events.count && !session->has_changed;
	if (is_idle)
		TML_TRY(tml_live_nap(&session->relay.socket));
	return is_idle || index.has_new_streams ? tml_live_session_poll(session) : NULL;
}

/** A packet has come before any metadata that could describe it. */
static struct tml_error *await_schema(const struct tml_live_stream *stream)
{
	struct tml_live_session *session = stream->session;
	bool is_overdue = false;
	for (unsigned naps = 0; !session->has_changed; naps++) {
		if (is_overdue)
			return tml_error_new(
				TML_ERROR_FORMAT,
				"%s: the relay has packets of it, but no metadata that "
				"declares a stream; see the log of lttng-relayd",
				stream->file.path);
		TML_TRY(tml_live_session_await(session, stream->trace, naps, &is_overdue));
		TML_TRY(tml_live_session_poll(session));
	}
	return NULL;
}

static struct tml_error *start_walker(const struct live_lanes *self, struct lane *lane)
{
	const struct tml_ctf_trace *trace = &lane->stream->trace->trace;
	lane->origin = (struct tml_ctf_stream){ trace, .first_packet = { trace->channels,
									 .cpu = TML_NO_CPU } };
	const struct tml_ctf_walk walk = { &self->program, self->range, TML_CTF_WINDOW_SIZE,
					   .salvage = self->live->session.salvage,
					   .marks_packet_ends = true };
	return tml_ctf_walker_init(&lane->walker, (struct tml_ctf_span){ .stream = &lane->origin },
				   &walk);
}

/** There may be no end at which to sum them up, so each loss is told as it comes. */
static void tell_losses(struct tml_batch *batch, const struct tml_monitor *monitor)
{
	tml_vec_each(loss, &batch->losses)
		tml_loss_report_alone(loss, monitor);
	batch->losses.count = 0;
}

/** Walks a window of the stream's packet, less what an earlier scan has delivered of it. */
static struct tml_error *walk(const struct live_lanes *self, struct lane *lane,
			      struct tml_buf *scratch, struct tml_batch *batch)
{
	struct tml_live_stream *stream = lane->stream;
	if (!stream->trace->trace.schema)
		return await_schema(stream);
	if (!lane->walker.walk.program)
		TML_TRY(start_walker(self, lane));
	if (!lane->is_walking)
		tml_ctf_walker_resume(&lane->walker, &stream->bookmark, &stream->file,
				      stream->offset);
	lane->is_walking = true;
	tml_ctf_walker_fill(&lane->walker, scratch, batch);
	tml_ctf_walker_warn(&lane->walker, batch);
	tell_losses(batch, &self->live->ctf.source.options.monitor);

	size_t stale = TML_MIN(stream->delivered_count - lane->walked_count, batch->events.count);
	lane->walked_count += batch->events.count;
	batch->events.count -= stale;
	if (stale)
		memmove(batch->events.data, batch->events.data + stale,
			batch->events.count * sizeof(struct tml_event));
	return TML_TAKE(batch->error);
}

/** Notes that all of the latest batch has been delivered, but for its last @p unread_count. */
static void put_back(struct tml_lanes *lanes, size_t index, size_t unread_count)
{
	struct lane *lane = &((struct live_lanes *)lanes)->each[index];
	struct tml_live_stream *stream = lane->stream;
	if (!lane->is_walking) // at most it is a promise, which the relay repeats
		return;
	stream->delivered_count =
		TML_MAX(stream->delivered_count, lane->walked_count - unread_count);
	if (unread_count || !tml_ctf_walker_pause(&lane->walker, &stream->bookmark))
		return;
	stream->offset = stream->file.size;
	stream->delivered_count = lane->walked_count = 0;
	lane->is_walking = false;
}

static void fill(struct tml_lanes *lanes, size_t index, struct tml_buf *scratch,
		 struct tml_batch *batch)
{
	struct live_lanes *self = (struct live_lanes *)lanes;
	struct lane *lane = &self->each[index];
	struct tml_live_stream *stream = lane->stream;
	put_back(lanes, index, 0);
	stream->has_ended |= lane->quiet_ns >= self->range.end_ns;
	if (!stream->has_ended)
		batch->error = stream->offset < stream->file.size ? walk(self, lane, scratch, batch)
								  : advance(lane, batch);
	if (batch->events.count)
		lane->quiet_ns = TML_MAX(lane->quiet_ns,
					 batch->events.data[batch->events.count - 1].time_ns);
	// The events of a batch that has an error must come out before it.
	lanes->is_outdated = self->live->session.has_changed && !batch->error;
	batch->is_last = stream->has_ended;
}

static void destroy(struct tml_lanes *lanes)
{
	struct live_lanes *self = (struct live_lanes *)lanes;
	for (size_t i = 0; i < lanes->count; i++)
		tml_ctf_walker_deinit(&self->each[i].walker);
	tml_ctf_program_deinit(&self->program);
	free(self);
}

/** Every event is delivered, so that a count of them means the same to the next scan. */
static struct tml_error *compile(struct live_lanes *self, const struct tml_selection *selections)
{
	const struct tml_ctf_source *ctf = &self->live->ctf;
	struct tml_selection *all =
		tml_arena_array(&self->program.arena, ctf->source.class_count, sizeof(*all));
	if (!all)
		return tml_error_nomem();
	for (size_t i = 0; i < ctf->source.class_count; i++)
		all[i] = selections[i].wanted ? selections[i]
					      : (struct tml_selection){ .wanted = true };
	return tml_ctf_program_compile(&ctf->source, &ctf->traces, all, &self->program);
}

struct tml_error *tml_live_open_lanes(struct tml_source *source, const struct tml_lanes_spec *spec,
				      struct tml_lanes **ret)
{
	struct tml_live_source *live = (struct tml_live_source *)source;
	size_t count = live->session.streams.count;
	struct live_lanes *self = calloc(1, sizeof(*self) + count * sizeof(struct lane));
	if (!self)
		return tml_error_nomem();
	self->lanes =
		(struct tml_lanes){ count, .fill = fill, .destroy = destroy, .put_back = put_back };
	self->live = live;
	self->range = spec->range;
	for (size_t i = 0; i < count; i++)
		self->each[i] =
			(struct lane){ live->session.streams.data[i], .quiet_ns = TML_NO_TIME };
	struct tml_error *err = compile(self, spec->selections);
	if (err)
		destroy(&self->lanes);
	else
		*ret = &self->lanes;
	return err;
}
