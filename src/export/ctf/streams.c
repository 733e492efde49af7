// A channel has a stream for each CPU. Readers order events of one time by stream, and a stream's
// times never go back, so an event that would be moved by either rule goes to a higher *tier*: a
// further set of streams, which readers put after the first.
#include "export/ctf/streams.h"

#include <inttypes.h>
#include <stdio.h>

enum {
	CPU_BITS = 17,
	LAST_TIER = 63,
};

struct stream {
	struct tml_ctf_outlet *outlet;
	size_t part;
	int64_t latest_ns;
	int64_t hole_ns; // when the hole opened
	bool is_in_hole, has_scope;
};

struct address {
	size_t part;
	int32_t channel; // of the part
	int32_t cpu;
	uint32_t tier;
};

static uint32_t rank_of(struct address at)
{
	return at.tier << CPU_BITS | (uint32_t)(at.cpu + 1);
}

static uint64_t on_clock(const struct tml_cut_streams *self, size_t part, int64_t time_ns)
{
	int64_t origin_ns = self->plan->parts[part].spec.clock_offset_ns;
	return time_ns > origin_ns ? tml_elapsed(origin_ns, time_ns) : 0;
}

static void name_stream(struct tml_cut_streams *self, struct address at, char name[static 64])
{
	const struct tml_cut_part *part = &self->plan->parts[at.part];
	bool is_copy = (size_t)at.channel < part->first_loss_channel;
	int size =
		at.channel == part->added_channel
			? sprintf(name, "state")
			: sprintf(name, "%s%" PRId32, is_copy ? "channel" : "losses", at.channel);
	if (at.cpu != TML_NO_CPU)
		size += sprintf(name + size, "_%" PRId32, at.cpu);
	if (at.tier)
		sprintf(name + size, "-%" PRIu32, at.tier);
}

/** A new stream starts at @p time_ns. Returns NULL if memory is short. */
static struct stream *find_stream(struct tml_cut_streams *self, struct address at, int64_t time_ns)
{
	struct tml_map *streams = &self->streams[at.part];
	uint64_t key = (uint64_t)at.channel << 32 | rank_of(at);
	struct stream *stream = tml_map_get_pointer(streams, key);
	if (tml_likely(stream))
		return stream;
	stream = tml_arena_alloc(&self->arena, sizeof(*stream));
	if (!stream)
		return NULL;
	*stream = (struct stream){ .part = at.part, .latest_ns = time_ns };
	char name[64];
	name_stream(self, at, name);
	const struct tml_ctf_outlet_spec spec = { name, (uint32_t)at.channel, at.cpu,
						  on_clock(self, at.part, time_ns), rank_of(at) };
	TML_AUTO(tml_error_drop)
	struct tml_error *lack = tml_ctf_writer_add(self->writers[at.part], spec, &stream->outlet);
	return !lack && tml_map_set_pointer(streams, key, stream) ? stream : NULL;
}

/** Likewise, but raises the tier until the stream can go on at @p time_ns, or is the last. */
static struct stream *find_free_stream(struct tml_cut_streams *self, struct address *at,
				       int64_t time_ns)
{
	for (;; at->tier++) {
		struct stream *stream = find_stream(self, *at, time_ns);
		if (!stream || (!stream->is_in_hole && time_ns >= stream->latest_ns) ||
		    at->tier == LAST_TIER)
			return stream;
	}
}

static struct tml_error *put(const struct tml_cut_streams *self, struct stream *stream,
			     size_t class_id, int64_t time_ns, const union tml_value *values)
{
	TML_TRY(tml_ctf_outlet_prepare(stream->outlet, &values));
	tml_ctf_outlet_put(stream->outlet, class_id, on_clock(self, stream->part, time_ns), values);
	stream->latest_ns = TML_MAX(stream->latest_ns, time_ns);
	stream->has_scope = true;
	return NULL;
}

struct tml_error *tml_cut_put_event(struct tml_cut_streams *self, const struct tml_event *event,
				    const union tml_value *values)
{
	const struct tml_cut_plan *plan = self->plan;
	uint32_t channel = plan->source->classes[event->class_id].channel;
	struct address at = { plan->channels[channel].part, plan->channels[channel].copy,
			      .cpu = event->cpu };
	if (event->time_ns == self->last.time_ns && channel == self->last.channel)
		at.tier = TML_MIN(self->last.tier + (event->cpu < self->last.cpu), LAST_TIER);
	struct stream *stream = find_free_stream(self, &at, event->time_ns);
	if (!stream)
		return tml_error_nomem();
	self->last = (struct tml_cut_place){ event->time_ns, channel, at.tier, event->cpu };
	self->delayed_count += event->time_ns < stream->latest_ns;
	return put(self, stream, (size_t)plan->classes[event->class_id].copy, event->time_ns,
		   values);
}

struct tml_error *tml_cut_put_added(struct tml_cut_streams *self, size_t part, size_t class_id,
				    int64_t time_ns, const union tml_value *payload)
{
	const struct address at = { part, self->plan->parts[part].added_channel,
				    .cpu = self->added_cpu };
	struct stream *stream = find_stream(self, at, time_ns);
	if (!stream)
		return tml_error_nomem();
	return put(self, stream, class_id, time_ns, payload);
}

/** Gives a stream with no event yet a packet scope that has only its CPU, if that is simple. */
static struct tml_error *invent_scope(struct stream *stream, const struct tml_type *scope,
				      int32_t cpu)
{
	size_t count = scope ? scope->member_count : 0;
	TML_AUTO_FREE union tml_value *values = calloc(2 * count + 1, sizeof(*values));
	if (!values)
		return tml_error_nomem();
	union tml_value *next = values;
	for (size_t i = 0; i < count; i++) {
		const struct tml_member *member = &scope->members[i];
		if (member->type->kind == TML_TYPE_TEXT)
			next += 2;
		else if (tml_type_is_integer(member->type))
			next++->i = strcmp(member->name, "cpu_id") == 0 ? cpu : 0;
		else
			return NULL;
	}
	stream->has_scope = true;
	return tml_ctf_outlet_prepare(stream->outlet, &(const union tml_value *){ values });
}

static struct tml_error *close_hole(const struct tml_cut_streams *self, struct stream *stream,
				    int64_t time_ns)
{
	stream->is_in_hole = false;
	if (!stream->has_scope)
		return NULL;
	stream->latest_ns = TML_MAX(stream->latest_ns, time_ns);
	const struct tml_ctf_gap gap = { on_clock(self, stream->part, stream->hole_ns),
					 .end_ns = on_clock(self, stream->part, time_ns) };
	return tml_ctf_outlet_put_gap(stream->outlet, gap);
}

struct tml_error *tml_cut_put_mark(struct tml_cut_streams *self, const struct tml_event *mark)
{
	const struct tml_cut_channel *channel = &self->plan->channels[tml_mark_channel(mark)];
	if (channel->copy == TML_CUT_OMITTED || channel->first_class->is_timeless)
		return NULL;
	int64_t time_ns = TML_MAX(mark->time_ns, self->span.begin_ns);
	struct stream *stream = find_stream(
		self, (struct address){ channel->part, channel->copy, .cpu = mark->cpu }, time_ns);
	if (!stream)
		return tml_error_nomem();
	if (!stream->has_scope)
		TML_TRY(invent_scope(stream, channel->first_class->scopes[TML_SCOPE_PACKET],
				     mark->cpu));
	if (tml_mark_opens(mark) && !stream->is_in_hole) {
		stream->is_in_hole = true;
		stream->hole_ns = time_ns;
	} else if (!tml_mark_opens(mark) && stream->is_in_hole) {
		stream->is_in_hole = false;
		if (mark->time_ns > self->span.begin_ns || !self->has_past)
			return close_hole(self, stream, time_ns);
	}
	return NULL;
}

/** CTF counts events and packets, so any other loss is told as one packet. */
struct tml_error *tml_cut_put_loss(struct tml_cut_streams *self, const struct tml_loss *loss)
{
	struct address at = { self->plan->channels[loss->channel].part,
			      *tml_cut_loss_channel(self->plan, loss), .cpu = loss->cpu };
	int64_t start_ns = loss->start_ns != TML_NO_TIME ? loss->start_ns
			   : loss->kind == TML_LOSS_EARLIER
				   ? loss->end_ns
				   : TML_MIN(self->span.begin_ns, loss->end_ns);
	int64_t end_ns = loss->end_ns != TML_NO_TIME ? loss->end_ns : self->span.end_ns;
	struct stream *stream = find_free_stream(self, &at, start_ns);
	// Readers find a loss as the difference between two packets, or else in a stream's first.
	while (loss->kind == TML_LOSS_EARLIER && stream && stream->has_scope &&
	       at.tier < LAST_TIER) {
		at.tier++;
		stream = find_stream(self, at, start_ns);
	}
	if (!stream)
		return tml_error_nomem();
	stream->has_scope = true;
	stream->latest_ns = TML_MAX(stream->latest_ns, end_ns);
	struct tml_ctf_gap gap = { .begin_ns = on_clock(self, at.part, start_ns) };
	if (loss->kind != TML_LOSS_EARLIER)
		TML_TRY(tml_ctf_outlet_put_gap(stream->outlet, gap));
	gap.end_ns = on_clock(self, at.part, end_ns);
	if (loss->count && (loss->kind == TML_LOSS_EVENTS || loss->kind == TML_LOSS_EARLIER)) {
		gap.lost_events = loss->count;
	} else {
		gap.lost_packets = loss->count && loss->kind == TML_LOSS_PACKETS ? loss->count : 1;
		gap.begin_ns = gap.end_ns;
	}
	return tml_ctf_outlet_put_gap(stream->outlet, gap);
}

/** Returns the folder of one of several parts, or NULL. */
static const char *name_part(struct tml_cut_streams *self, const char *folder, size_t index)
{
	const char *domain = tml_recording_property(self->plan->parts[index].recording, "domain");
	bool is_known = domain && (strcmp(domain, "kernel") == 0 || strcmp(domain, "ust") == 0);
	return tml_arena_printf(&self->arena, "%s/%s-%zu", folder, is_known ? domain : "trace",
				index);
}

struct tml_error *tml_cut_streams_open(struct tml_cut_streams *self, const char *folder)
{
	size_t count = self->plan->source->recording_count;
	self->writers = tml_arena_array(&self->arena, count, sizeof(struct tml_ctf_writer *));
	self->streams = tml_arena_array(&self->arena, count, sizeof(*self->streams));
	self->last = (struct tml_cut_place){ TML_NO_TIME, .cpu = TML_NO_CPU };
	if (!self->writers || !self->streams)
		return tml_error_nomem();
	for (size_t i = 0; i < count; i++) {
		const struct tml_ctf_spec *spec = &self->plan->parts[i].spec;
		const char *path = count > 1 ? name_part(self, folder, i) : folder;
		if (!path)
			return tml_error_nomem();
		if (spec->channel_count || !i)
			TML_TRY(tml_ctf_writer_create(path, spec, false, &self->writers[i]));
	}
	return NULL;
}

struct tml_error *tml_cut_streams_finish(struct tml_cut_streams *self)
{
	for (size_t part = 0; part < self->plan->source->recording_count; part++) {
		const struct tml_map *streams = &self->streams[part];
		for (size_t i = 0; i < streams->capacity; i++) {
			struct stream *stream =
				(struct stream *)(uintptr_t)streams->entries[i].value;
			if (stream && stream->is_in_hole)
				TML_TRY(close_hole(self, stream, self->span.end_ns));
		}
		if (self->writers[part])
			TML_TRY(tml_ctf_writer_finish(self->writers[part]));
	}
	return NULL;
}

void tml_cut_streams_deinit(struct tml_cut_streams *self)
{
	for (size_t i = 0;
	     self->writers && self->streams && i < self->plan->source->recording_count; i++) {
		tml_ctf_writer_destroy(self->writers[i]);
		tml_map_deinit(&self->streams[i]);
	}
	tml_arena_deinit(&self->arena);
}
