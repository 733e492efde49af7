// Stacks, frames and names keep their ids, and each is written when a sample first needs it.
#include "export/perfetto/parts.h"
#include "profile/weigher.h"

struct sampler {
	struct tml_pf_writer *writer;
	struct tml_pf_threads *threads;
	const struct tml_profile *profile;
	struct tml_map interned; // by table and id
	TML_VEC(uint32_t) frames;
};

static void sampler_deinit(struct sampler *self)
{
	tml_map_deinit(&self->interned);
	tml_vec_deinit(&self->frames);
}

/** True only the first time. */
static bool is_new(struct sampler *self, uint32_t table, uint32_t id)
{
	uint64_t key = (uint64_t)table << 32 | id;
	return !tml_map_get(&self->interned, key) &&
	       tml_pf_ensure(self->writer, tml_map_set(&self->interned, key, 1));
}

/** Returns its iid, which is never 0. */
static uint32_t intern_name(struct sampler *self, uint32_t table, uint32_t name)
{
	if (is_new(self, table, name))
		tml_pf_intern(self->writer, table, name + 1,
			      tml_stacks_name(&self->profile->stacks, name));
	return name + 1;
}

/** Perfetto puts a slash before each part of a path, so the one part that we give has none. */
static uint32_t intern_mapping(struct sampler *self, uint32_t module)
{
	uint32_t iid = module + 1;
	if (!is_new(self, TML_PF_INTERNED_MAPPING, module))
		return iid;
	struct tml_text path = tml_stacks_name(&self->profile->stacks, module);
	size_t slashes = path.data[0] == '/';
	tml_pf_intern(self->writer, TML_PF_INTERNED_MAPPING_PATH, iid,
		      (struct tml_text){ path.data + slashes, path.size - slashes });
	struct tml_pf_entry entry = tml_pf_begin_entry(self->writer, TML_PF_INTERNED_MAPPING, iid);
	if (module)
		tml_pb_put_varint(self->writer->buf, TML_PF_MAPPING_PATH, iid);
	tml_pf_end_entry(entry);
	return iid;
}

static void put_frame(struct sampler *self, uint32_t id)
{
	const struct tml_stacks *stacks = &self->profile->stacks;
	const struct tml_frame *frame = tml_stacks_frame(stacks, id);
	const struct tml_function *function = tml_stacks_function(stacks, frame->function);
	uint32_t name = intern_name(self, TML_PF_INTERNED_FUNCTION_NAME, function->name);
	uint32_t mapping = intern_mapping(self, function->module);
	uint32_t path = frame->file ? frame->file : function->file;
	uint32_t file = path ? intern_name(self, TML_PF_INTERNED_SOURCE_PATH, path) : 0;

	struct tml_buf *buf = self->writer->buf;
	struct tml_pf_entry entry = tml_pf_begin_entry(self->writer, TML_PF_INTERNED_FRAME, id);
	tml_pb_put_varint(buf, TML_PF_FRAME_FUNCTION, name);
	tml_pb_put_varint(buf, TML_PF_FRAME_MAPPING, mapping);
	// Frames of one name are told apart by their address, which a profile does not keep.
	tml_pb_put_varint(buf, TML_PF_FRAME_ADDRESS, id);
	tml_pb_put_varint(buf, TML_PF_FRAME_FILE, file);
	tml_pb_put_varint(buf, TML_PF_FRAME_LINE,
			  frame->line || frame->file ? frame->line : function->line);
	tml_pf_end_entry(entry);
}

static void put_stack(struct sampler *self, uint32_t stack)
{
	const struct tml_stacks *stacks = &self->profile->stacks;
	self->frames.count = 0;
	for (uint32_t id = stack; id; id = tml_stacks_node(stacks, id).caller) {
		uint32_t frame = tml_stacks_node(stacks, id).frame;
		if (is_new(self, TML_PF_INTERNED_FRAME, frame))
			put_frame(self, frame);
		tml_pf_ensure(self->writer, tml_vec_push(&self->frames, frame));
	}
	struct tml_pf_entry entry = tml_pf_begin_entry(self->writer, TML_PF_INTERNED_STACK, stack);
	for (size_t i = self->frames.count; i--;)
		tml_pb_put_varint(self->writer->buf, TML_PF_STACK_FRAME, self->frames.data[i]);
	tml_pf_end_entry(entry);
}

static bool fits(int64_t id)
{
	return id >= 0 && id <= INT32_MAX;
}

static void put_sample(struct sampler *self, const struct tml_sample *sample)
{
	if (is_new(self, TML_PF_INTERNED_STACK, sample->stack))
		put_stack(self, sample->stack);
	// Every sample needs both ids. Those that we make up are far above any real one.
	struct tml_sampled_thread thread = tml_profile_thread(self->profile, sample->thread);
	int32_t tid = fits(thread.tid) ? (int32_t)thread.tid : INT32_MAX - (int32_t)sample->thread;
	int32_t pid = fits(thread.pid) ? (int32_t)thread.pid : tid;
	if (tid)
		tml_pf_thread_named(self->threads, tid, pid,
				    tml_stacks_name(&self->profile->stacks, (uint32_t)thread.name));

	struct tml_pf_message packet =
		tml_pf_begin_packet(self->writer, sample->time_ns, TML_PF_PACKET_SAMPLE);
	if (sample->cpu != TML_NO_CPU)
		tml_pb_put_explicit(packet.buf, TML_PF_SAMPLE_CPU, (uint32_t)sample->cpu);
	tml_pb_put_explicit(packet.buf, TML_PF_SAMPLE_PID, (uint32_t)pid);
	tml_pb_put_explicit(packet.buf, TML_PF_SAMPLE_TID, (uint32_t)tid);
	tml_pb_put_varint(packet.buf, TML_PF_SAMPLE_STACK, sample->stack);
	tml_pf_end(packet);
}

/**
 * Perfetto takes weights only as a running total for each CPU, in order of time, which most
 * profiles cannot give. It shows that counter all the same, so the name must explain its zeros.
 */
static void put_timebase(struct tml_pf_writer *writer, const struct tml_measure *measure)
{
	struct tml_pf_message defaults =
		tml_pf_begin_packet(writer, TML_NO_TIME, TML_PF_PACKET_DEFAULTS);
	size_t samples = tml_pb_begin(defaults.buf, TML_PF_DEFAULTS_SAMPLES);
	size_t timebase = tml_pb_begin(defaults.buf, TML_PF_SAMPLES_TIMEBASE);
	tml_pf_put_label(defaults.buf, TML_PF_TIMEBASE_NAME, tml_text_of(measure->name),
			 " (no weights)");
	tml_pb_end(defaults.buf, timebase);
	tml_pb_end(defaults.buf, samples);
	tml_pf_end(defaults);
}

static void put_lost(struct tml_pf_writer *writer, uint64_t count)
{
	struct tml_pf_message packet =
		tml_pf_begin_packet(writer, writer->range.begin_ns, TML_PF_PACKET_SAMPLE);
	tml_pb_put_varint(packet.buf, TML_PF_SAMPLE_LOST, count);
	tml_pf_end(packet);
}

struct tml_error *tml_pf_put_samples(struct tml_pf_export *export)
{
	const struct tml_profile *profile = export->source->profile;
	if (!profile || profile->bounds.first_ns == TML_NO_TIME)
		return NULL;
	TML_AUTO(tml_weigher_deinit) struct tml_weigher weigher = { 0 };
	TML_TRY(tml_weigher_init(&weigher, export->source, export->request,
				 export->request->measure));
	put_timebase(&export->writer, weigher.measure);
	if (profile->lost_samples)
		put_lost(&export->writer, profile->lost_samples);
	TML_AUTO(sampler_deinit)
	struct sampler self = { &export->writer, &export->threads, .profile = profile };
	for (;;) {
		const struct tml_sample *sample;
		__int128 weight;
		TML_TRY(tml_weigher_next(&weigher, &sample, &weight));
		if (!sample)
			return NULL;
		if (sample->hits && sample->time_ns != TML_NO_TIME)
			put_sample(&self, sample);
		TML_TRY(tml_pf_drain(&export->writer));
	}
}
