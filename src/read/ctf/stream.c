#include "read/ctf/stream.h"

#include "base/map.h"

/** A data file, before it joins a stream. */
struct part {
	const struct tml_file *file;
	struct tml_ctf_packet first;
	bool can_join;
	uint64_t id, begin_cycles;
	size_t first_extent, end_extent;
};

struct builder {
	struct tml_ctf_head_reader heads;
	struct tml_ctf_extents extents; // of all parts
	TML_VEC(struct part) parts;
};

static void builder_deinit(struct builder *builder)
{
	tml_ctf_head_reader_deinit(&builder->heads);
	tml_vec_deinit(&builder->extents.list);
	tml_vec_deinit(&builder->parts);
}

static struct tml_error *add_part(struct builder *builder, const struct tml_input *input,
				  const struct tml_file *file, uint64_t granule)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf index_path = { 0 };
	tml_buf_put(&index_path, file->path, tml_file_folder_size(file));
	tml_buf_printf(&index_path, "index/%s.idx", file->name);
	const struct tml_file *index = tml_input_find(input, tml_buf_string(&index_path));

	struct part part = { .file = file, .first_extent = builder->extents.list.count };
	struct tml_ctf_packet first = { 0 };
	if (index)
		TML_TRY(tml_ctf_extents_from_index(&builder->heads, file, index, granule,
						   &builder->extents, &first));
	if (!first.channel)
		TML_TRY(tml_ctf_extents_hop(&builder->heads, file, granule, &builder->extents,
					    &first));
	part.end_extent = builder->extents.list.count;
	part.first = first;
	if (first.channel) {
		part.can_join = tml_ctf_role_seen(&first.roles, TML_CTF_ROLE_STREAM_ID) &&
				first.channel->class->clock && tml_ctf_packet_stands_alone(&first);
		part.id = first.roles.values[TML_CTF_ROLE_STREAM_ID];
		part.begin_cycles = first.roles.values[TML_CTF_ROLE_CLOCK];
	}
	return tml_vec_push(&builder->parts, part) ? NULL : tml_error_nomem();
}

/** Never by name: a channel of limited size reuses its file numbers. */
static int compare_parts(const void *left, const void *right)
{
	const struct part *a = left, *b = right;
	if (a->first.channel != b->first.channel)
		return TML_COMPARE((uintptr_t)a->first.channel, (uintptr_t)b->first.channel);
	if (a->id != b->id)
		return TML_COMPARE(a->id, b->id);
	if (a->can_join && b->can_join && a->begin_cycles != b->begin_cycles)
		return TML_COMPARE(a->begin_cycles, b->begin_cycles);
	return TML_COMPARE(a->file, b->file);
}

static int compare_extents(const void *left, const void *right)
{
	const struct tml_ctf_extent *a = left, *b = right;
	if (a->begin_cycles != b->begin_cycles)
		return TML_COMPARE(a->begin_cycles, b->begin_cycles);
	return a->file != b->file ? TML_COMPARE(a->file, b->file)
				  : TML_COMPARE(a->offset, b->offset);
}

/** Overlapping snapshots repeat packets. Keeps the longest copy of each. */
static struct tml_error *drop_copies(struct tml_ctf_extents *packets)
{
	tml_vec_sort(&packets->list, compare_extents);
	TML_AUTO(tml_map_deinit) struct tml_map kept_at = { 0 };
	struct tml_ctf_extent *kept = packets->list.data;
	size_t count = 0;
	tml_vec_each(packet, &packets->list) {
		uint64_t number = tml_map_get(&kept_at, packet->fingerprint);
		struct tml_ctf_extent *copy = number ? &kept[number - 1] : NULL;
		if (!copy || copy->file == packet->file) {
			kept[count++] = *packet;
			if (!tml_map_set(&kept_at, packet->fingerprint, count))
				return tml_error_nomem();
		} else if (packet->end - packet->offset > copy->end - copy->offset) {
			*copy = *packet;
		}
	}
	packets->list.count = count;
	return NULL;
}

static struct tml_error *find_overlap(struct builder *builder, const struct part *parts,
				      size_t count, bool *ret)
{
	*ret = false;
	for (size_t i = 1; i < count && !*ret; i++) {
		const struct tml_ctf_extent *tail =
			&builder->extents.list.data[parts[i - 1].end_extent - 1];
		struct tml_ctf_packet last;
		TML_TRY(tml_ctf_head_probe(&builder->heads, tail->file, tail->last_packet, &last));
		*ret = last.roles.values[TML_CTF_ROLE_CLOCK] >= parts[i].begin_cycles;
	}
	return NULL;
}

static struct tml_error *join_parts(struct builder *builder, const struct part *parts, size_t count,
				    struct tml_ctf_extents *ret)
{
	bool overlaps;
	TML_TRY(find_overlap(builder, parts, count, &overlaps));
	for (const struct part *part = parts; part < parts + count; part++) {
		struct tml_ctf_packet first;
		if (overlaps)
			TML_TRY(tml_ctf_extents_hop(&builder->heads, part->file, 0, ret, &first));
		for (size_t i = part->first_extent; !overlaps && i < part->end_extent; i++) {
			if (!tml_vec_push(&ret->list, builder->extents.list.data[i]))
				return tml_error_nomem();
		}
	}
	return overlaps ? drop_copies(ret) : NULL;
}

static bool share_stream(const struct part *a, const struct part *b)
{
	return a->can_join && b->can_join && a->first.channel == b->first.channel && a->id == b->id;
}

struct tml_error *tml_ctf_streams_add(struct tml_ctf_streams *streams,
				      const struct tml_ctf_trace *trace,
				      const struct tml_input *input, uint64_t granule,
				      const struct tml_monitor *monitor)
{
	TML_AUTO(builder_deinit) struct builder builder = { 0 };
	TML_TRY(tml_ctf_head_reader_init(&builder.heads, trace));
	for (size_t i = 0; i < trace->files.count; i++) {
		TML_TRY(add_part(&builder, input, trace->files.data[i], granule));
		TML_TRY(tml_progress(monitor, "finding packets", i + 1, trace->files.count));
	}
	tml_vec_sort(&builder.parts, compare_parts);

	const struct part *parts = builder.parts.data;
	for (size_t first = 0, end; first < builder.parts.count; first = end) {
		end = first + 1;
		while (end < builder.parts.count && share_stream(&parts[first], &parts[end]))
			end++;
		if (!tml_vec_push(
			    &streams->list,
			    (struct tml_ctf_stream){ trace, .first_packet = parts[first].first }))
			return tml_error_nomem();
		TML_TRY(join_parts(&builder, parts + first, end - first,
				   &streams->list.data[streams->list.count - 1].extents));
	}
	return NULL;
}

void tml_ctf_streams_deinit(struct tml_ctf_streams *streams)
{
	tml_vec_each(stream, &streams->list)
		tml_vec_deinit(&stream->extents.list);
	tml_vec_deinit(&streams->list);
}

static bool can_seek(const struct tml_ctf_stream *stream)
{
	const struct tml_ctf_extent *extents = stream->extents.list.data;
	for (size_t i = 1; i < stream->extents.list.count; i++) {
		if (extents[i].begin_cycles < extents[i - 1].begin_cycles)
			return false;
	}
	return stream->first_packet.channel && stream->first_packet.channel->class->clock;
}

/**
 * Counts the extents that begin before @p time_ns. It asks the packets, since an index file is only
 * a hint, and takes an extent's word for it only where the head is damaged.
 */
static struct tml_error *count_before(struct tml_ctf_head_reader *heads,
				      const struct tml_ctf_stream *stream, int64_t time_ns,
				      size_t *ret)
{
	uint64_t cycles = tml_ctf_cycles_at(&stream->first_packet.channel->timebase, time_ns);
	size_t low = 0, high = stream->extents.list.count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		const struct tml_ctf_extent *extent = &stream->extents.list.data[middle];
		struct tml_ctf_packet packet;
		TML_TRY(tml_ctf_head_probe(heads, extent->file, extent->offset, &packet));
		if ((packet.channel ? packet.roles.values[TML_CTF_ROLE_CLOCK]
				    : extent->begin_cycles) < cycles)
			low = middle + 1;
		else
			high = middle;
	}
	*ret = low;
	return NULL;
}

struct tml_error *tml_ctf_stream_seek(const struct tml_ctf_stream *stream, struct tml_range range,
				      struct tml_ctf_span *ret)
{
	*ret = (struct tml_ctf_span){ stream, 0, stream->extents.list.count };
	if (tml_range_is_all(range) || !can_seek(stream))
		return NULL;
	TML_AUTO(tml_ctf_head_reader_deinit) struct tml_ctf_head_reader heads = { 0 };
	TML_TRY(tml_ctf_head_reader_init(&heads, stream->trace));
	size_t before_begin, before_end;
	TML_TRY(count_before(&heads, stream, range.begin_ns, &before_begin));
	TML_TRY(count_before(&heads, stream, range.end_ns, &before_end));
	// Take one more on each side: old LTTng wrote events after their packet's end, and old
	// barectf before its beginning.
	ret->first = before_begin > 2 ? before_begin - 2 : 0;
	ret->end = TML_MAX(ret->first, TML_MIN(before_end + 1, ret->end));
	return NULL;
}

uint64_t tml_ctf_span_size(struct tml_ctf_span span)
{
	const struct tml_ctf_extent *extents = span.stream->extents.list.data;
	uint64_t size = 0;
	for (size_t i = span.first; i < span.end; i++)
		size += extents[i].end - extents[i].offset;
	return size;
}
