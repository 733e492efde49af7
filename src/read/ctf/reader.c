#include "read/ctf/reader.h"

#include <xxhash.h>

#include "base/map.h"
#include "read/ctf/source.h"

/** About how many places to start reading are kept in memory, however large the input is. */
enum {
	MAX_EXTENTS = 1 << 16
};

static void destroy(struct tml_source *source)
{
	struct tml_ctf_source *ctf = (struct tml_ctf_source *)source;
	tml_ctf_streams_deinit(&ctf->streams);
	tml_ctf_traces_deinit(&ctf->traces);
	tml_arena_deinit(&ctf->arena);
	free(ctf);
}

static const struct tml_source_ops ops = { tml_ctf_survey, tml_ctf_bounds, tml_ctf_open_lanes,
					   .destroy = destroy };

static const struct tml_type *type_of(const struct tml_ctf_type *type)
{
	return type ? &type->type : NULL;
}

static void describe_channel(const struct tml_ctf_channel *channel,
			     const struct tml_recording *recording, struct tml_event_class *classes)
{
	for (size_t i = 0; i < channel->class->event_class_count; i++) {
		const struct tml_ctf_event_class *class = &channel->class->event_classes[i];
		classes[(size_t)channel->first_class_id + i] = (struct tml_event_class){
			.name = tml_ctf_class_name(class),
			.recording = recording,
			.channel = channel->id,
			.is_timeless = !channel->class->clock,
			.scopes = { channel->packet_fields.member_count ? &channel->packet_fields
									: NULL,
				    type_of(channel->class->common_context),
				    type_of(class->specific_context), type_of(class->payload) },
		};
	}
}

static struct tml_error *count_cpus(const struct tml_ctf_source *ctf,
				    struct tml_recording *recordings)
{
	TML_AUTO(tml_map_deinit) struct tml_map seen = { 0 };
	tml_vec_each(stream, &ctf->streams.list) {
		const struct tml_ctf_packet *packet = &stream->first_packet;
		size_t index = (size_t)(stream->trace - ctf->traces.list.data), count = seen.count;
		if (packet->channel && packet->cpu != TML_NO_CPU &&
		    !tml_map_set(&seen, (uint64_t)index << 32 | (uint32_t)packet->cpu, 1))
			return tml_error_nomem();
		recordings[index].cpu_count += seen.count - count;
	}
	return NULL;
}

static int64_t clock_offset_of(const struct tml_ctf_schema *schema)
{
	for (size_t i = 0; i < schema->stream_class_count; i++) {
		const struct tml_ctf_clock *clock = schema->stream_classes[i].clock;
		if (clock)
			return tml_ctf_timebase_of(clock).offset_ns;
	}
	return 0;
}

struct tml_error *tml_ctf_describe(struct tml_ctf_source *ctf)
{
	struct tml_source *source = &ctf->source;
	struct tml_recording *recording =
		tml_arena_array(&ctf->arena, ctf->traces.list.count, sizeof(*recording));
	struct tml_event_class *classes =
		tml_arena_array(&ctf->arena, source->class_count, sizeof(*classes));
	if (!recording || !classes)
		return tml_error_nomem();
	source->recordings = recording;
	source->recording_count = ctf->traces.list.count;
	source->classes = classes;

	tml_vec_each(trace, &ctf->traces.list) {
		const struct tml_ctf_schema *schema = trace->schema;
		size_t folder_size = tml_file_folder_size(trace->metadata);
		const char *path = folder_size > 1
					   ? tml_arena_copy(&ctf->arena, trace->metadata->path,
							    folder_size - 1)
					   : trace->metadata->path;
		if (!path)
			return tml_error_nomem();
		if (ctf->traces.given.path && trace->files.count)
			path = trace->files.data[0]->path;
		*recording = (struct tml_recording){ path, schema->environment,
						     .property_count = schema->environment_count,
						     .clock_offset_ns = clock_offset_of(schema) };
		for (size_t i = 0; i < schema->stream_class_count; i++)
			describe_channel(&trace->channels[i], recording, classes);
		recording++;
	}
	return count_cpus(ctf, recording - source->recording_count);
}

static bool share_origin(const struct tml_ctf_clock *a, const struct tml_ctf_clock *b)
{
	if (a == b || !a || !b)
		return a == b;
	return (a->from_epoch && b->from_epoch) ||
	       (a->identity && b->identity && strcmp(a->identity, b->identity) == 0);
}

static void check_clocks(const struct tml_ctf_source *ctf, const struct tml_monitor *monitor)
{
	const struct tml_ctf_stream *first = NULL;
	tml_vec_each(stream, &ctf->streams.list) {
		if (!stream->first_packet.channel)
			continue;
		first = first ? first : stream;
		if (share_origin(first->first_packet.channel->class->clock,
				 stream->first_packet.channel->class->clock))
			continue;
		tml_warn(monitor,
			 "%s and %s have no clock in common, so the order between their events may "
			 "mean nothing; open them one at a time to be sure",
			 first->extents.list.data->file->path,
			 stream->extents.list.data->file->path);
		return;
	}
}

static void check_origins(const struct tml_ctf_source *ctf, const struct tml_monitor *monitor)
{
	tml_vec_each(stream, &ctf->streams.list) {
		const struct tml_ctf_packet *first = &stream->first_packet;
		if (first->channel && (first->has_foreign_uuid || first->has_swapped_magic))
			tml_warn(
				monitor,
				"%s: its %s is not that of %s; unless the two were written together, the events will be misread",
				stream->extents.list.data->file->path,
				first->has_foreign_uuid ? "UUID" : "magic number's byte order",
				stream->trace->metadata->path);
	}
}

/** An index that has outlived its stream is the only sign that a whole file is gone. */
static struct tml_error *check_index(const struct tml_input *input, const struct tml_file *index,
				     const struct tml_monitor *monitor)
{
	static const char folder[] = "/index/", suffix[] = ".idx";
	size_t folder_size = tml_file_folder_size(index);
	if (!tml_has_suffix(index->name, suffix) || folder_size < strlen(folder) ||
	    !tml_after_prefix(index->name - strlen(folder), folder))
		return NULL;
	TML_AUTO(tml_buf_deinit) struct tml_buf joined = { 0 };
	tml_buf_printf(&joined, "%.*s/%.*s", (int)(folder_size - strlen(folder)), index->path,
		       (int)(strlen(index->name) - strlen(suffix)), index->name);
	const char *path = tml_buf_string(&joined);
	TML_TRY(tml_buf_check(&joined));
	const struct tml_file *stream = tml_input_find(input, path);
	bool is_gone = false;
	if (!stream || !stream->size)
		TML_TRY(tml_ctf_index_lists_packets(index, &is_gone));
	if (is_gone)
		tml_warn(monitor,
			 "%s: it is %s, though %s lists its packets; copy it again, or its events "
			 "are missing from every answer",
			 path, stream ? "empty" : "absent", index->path);
	return NULL;
}

static void add_to_identity(struct tml_source *source, const struct tml_file *file)
{
	source->identity =
		XXH3_64bits_withSeed(&file->stamp, sizeof(file->stamp), source->identity);
}

struct tml_error *tml_ctf_check_class_count(const struct tml_source *source,
					    const struct tml_ctf_trace *trace)
{
	if (source->class_count <= TML_MAX_CLASSES && source->channel_count <= TML_MAX_CLASSES)
		return NULL;
	return tml_error_new(TML_ERROR_FORMAT,
			     "%s: the traces exceed the limit of %d event classes; "
			     "open fewer at once",
			     trace->metadata->path, TML_MAX_CLASSES);
}

static struct tml_error *load(struct tml_ctf_source *ctf, const struct tml_input *input,
			      const struct tml_options *options)
{
	struct tml_source *source = &ctf->source;
	tml_vec_each(trace, &ctf->traces.list) {
		TML_TRY(tml_ctf_trace_prepare(trace, &source->channel_count, &source->class_count));
		TML_TRY(tml_ctf_check_class_count(source, trace));
		add_to_identity(source, trace->metadata);
		tml_vec_each(file, &trace->files) {
			add_to_identity(source, *file);
			source->size += (*file)->size;
		}
	}
	tml_vec_each(trace, &ctf->traces.list)
		TML_TRY(tml_ctf_streams_add(&ctf->streams, trace, input, source->size / MAX_EXTENTS,
					    &options->monitor));
	if (!source->size)
		tml_warn(&options->monitor,
			 "%s: there is no data beside it, and so no event; copy a trace's whole "
			 "folder, after the tracer has stopped",
			 ctf->traces.list.data->metadata->path);
	for (size_t i = 0; i < input->file_count; i++)
		TML_TRY(check_index(input, &input->files[i], &options->monitor));
	check_origins(ctf, &options->monitor);
	check_clocks(ctf, &options->monitor);
	return tml_ctf_describe(ctf);
}

static struct tml_error *open_ctf(const struct tml_input *input, const struct tml_options *options,
				  struct tml_source **ret)
{
	struct tml_ctf_source *ctf = calloc(1, sizeof(*ctf));
	if (!ctf)
		return tml_error_nomem();
	ctf->source = (struct tml_source){ .ops = &ops, .format = tml_ctf_reader.name };
	TML_AUTO(tml_source_drop) struct tml_source *source = &ctf->source;
	TML_TRY(tml_ctf_discover(input, options, &ctf->traces));
	*ret = NULL;
	if (!ctf->traces.list.count)
		return NULL;
	TML_TRY(load(ctf, input, options));
	*ret = TML_TAKE(source);
	return NULL;
}

const struct tml_reader tml_ctf_reader = { .name = "ctf", .open = open_ctf };
