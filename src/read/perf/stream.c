#include "read/perf/stream.h"

#include <inttypes.h>

#include "base/decompressor.h"
#include "base/units.h"

enum {
	UNPACK_SIZE = 1 << 17,
	ALIGNMENT = 8, // of the kernel's records
	SURE_RUN = 4,
};

void tml_perf_stream_init(struct tml_perf_stream *stream, const struct tml_perf_header *header,
			  const struct tml_monitor *monitor)
{
	*stream = (struct tml_perf_stream){
		.window = { header->content, monitor, .offset = header->data.offset },
		.end = header->data.offset + header->data.size,
		.aligned_offset = header->data.offset,
	};
}

static const char *path_of(const struct tml_perf_stream *stream)
{
	return stream->window.content->path;
}

/** The size of the record that @p bytes start with, or of a header if they hold less than that. */
static size_t size_needed(struct tml_text bytes)
{
	return bytes.size < TML_PERF_RECORD_HEADER_SIZE ? TML_PERF_RECORD_HEADER_SIZE
							: tml_le16(bytes.data + 6);
}

static bool is_header(const char *bytes)
{
	uint32_t type = tml_le32(bytes);
	return type && type < TML_PERF_RECORD_TYPE_LIMIT &&
	       tml_le16(bytes + 6) >= TML_PERF_RECORD_HEADER_SIZE;
}

static struct tml_error *cut_short(const struct tml_perf_stream *stream, uint64_t offset)
{
	return tml_error_at(TML_ERROR_DAMAGED, path_of(stream), offset, "%s; " TML_PERF_REMEDY,
			    stream->end > stream->window.content->size
				    ? "the file is cut short, within its data"
				    : "the data is cut short, within a record");
}

/** The size of what follows a record and is not counted in its header. */
static uint64_t payload_size(const struct tml_perf_record *record)
{
	struct tml_perf_cursor cursor = { .rest = record->body };
	if (record->type == TML_PERF_RECORD_TRACING_DATA)
		return tml_perf_u32(&cursor);
	return record->type == TML_PERF_RECORD_AUXTRACE ? tml_perf_u64(&cursor) : 0;
}

/** Whether several records in a row start at @p offset, or fewer that end with the data. */
static struct tml_error *starts_run(const struct tml_perf_stream *stream, uint64_t offset,
				    uint64_t end, bool *ret)
{
	int count = 0;
	char header[TML_PERF_RECORD_HEADER_SIZE];
	for (; count < SURE_RUN && offset + sizeof(header) <= end; count++) {
		TML_TRY(tml_content_read(stream->window.content, offset, header, sizeof(header)));
		if (!is_header(header) || tml_le16(header + 6) % ALIGNMENT)
			break;
		offset += tml_le16(header + 6);
	}
	*ret = count == SURE_RUN || offset == end;
	return NULL;
}

/** Moves to the next place before @p limit at which records surely start, or else to the end. */
static struct tml_error *find_footing(struct tml_perf_stream *stream, uint64_t limit)
{
	struct tml_window *window = &stream->window;
	uint64_t end = TML_MIN(stream->end, window->content->size);
	limit = TML_MIN(limit, end);
	// The size of the last record may be what is spoilt, so only its start tells the alignment.
	window->offset += ALIGNMENT - (window->offset - stream->aligned_offset) % ALIGNMENT;
	// Compressed records are of no use without those before them.
	for (; !stream->zstd && window->offset + ALIGNMENT <= limit; window->offset += ALIGNMENT) {
		struct tml_text bytes;
		TML_TRY(tml_window_peek(window, TML_PERF_RECORD_HEADER_SIZE, &bytes));
		if (is_header(bytes.data))
			TML_TRY(starts_run(stream, window->offset, end, &stream->can_go_on));
		if (stream->can_go_on)
			return NULL;
	}
	window->offset = end;
	return NULL;
}

static struct tml_error *skip_damage(struct tml_perf_stream *stream, const char *header)
{
	uint64_t offset = stream->window.offset;
	uint32_t type = tml_le32(header);
	unsigned size = tml_le16(header + 6);
	TML_TRY(find_footing(stream, UINT64_MAX));
	return tml_error_at(TML_ERROR_DAMAGED, path_of(stream), offset,
			    "no record has type %" PRIu32
			    " and size %u, so %s %s bytes cannot be read; " TML_PERF_REMEDY,
			    type, size, stream->can_go_on ? "the next" : "the last",
			    tml_count_label(stream->window.offset - offset).text);
}

static struct tml_error *next_outer(struct tml_perf_stream *stream, struct tml_perf_record *ret)
{
	struct tml_window *window = &stream->window;
	uint64_t offset = window->offset, left = stream->end - offset;
	struct tml_text bytes;
	TML_TRY(tml_window_peek(window, TML_PERF_RECORD_HEADER_SIZE, &bytes));
	if (TML_MIN(bytes.size, left) < TML_PERF_RECORD_HEADER_SIZE)
		return cut_short(stream, offset);
	if (!is_header(bytes.data))
		return skip_damage(stream, bytes.data);
	size_t size = size_needed(bytes);
	if (tml_unlikely(size > bytes.size))
		TML_TRY(tml_window_peek(window, size, &bytes));
	if (size > bytes.size || size > left)
		return cut_short(stream, offset);
	*ret = tml_perf_record_at(bytes.data, offset);
	uint64_t payload = payload_size(ret);
	if (payload > TML_MIN(left, window->content->size - offset) - size)
		return cut_short(stream, offset);
	window->offset += size + payload;
	stream->aligned_offset = ret->type < TML_PERF_FIRST_TOOL_RECORD ? offset : window->offset;
	return NULL;
}

static struct tml_error *start_unpacking(struct tml_perf_stream *stream,
					 const struct tml_perf_record *record)
{
	struct tml_perf_cursor cursor = { .rest = record->body };
	struct tml_text packed = record->body;
	if (record->type == TML_PERF_RECORD_COMPRESSED2) // it is padded, so it gives the true size
		packed = tml_perf_take(&cursor, tml_perf_u64(&cursor), 1);
	if (cursor.is_short)
		return tml_error_at(
			TML_ERROR_DAMAGED, path_of(stream), record->offset,
			"a compressed record of type 83 claims more bytes than it has; " TML_PERF_REMEDY);
	if (!stream->zstd && !(stream->zstd = ZSTD_createDStream()))
		return tml_error_nomem();
	stream->packed = (ZSTD_inBuffer){ packed.data, packed.size, 0 };
	stream->packed_offset = record->offset;
	stream->may_have_output = true;
	return NULL;
}

static struct tml_error *unpack_more(struct tml_perf_stream *stream)
{
	struct tml_buf *buf = &stream->unpacked;
	buf->size -= stream->unpacked_taken;
	if (buf->size)
		memmove(buf->data, buf->data + stream->unpacked_taken, buf->size);
	stream->unpacked_taken = 0;
	ZSTD_outBuffer out = { tml_buf_reserve(buf, UNPACK_SIZE), UNPACK_SIZE, 0 };
	if (!out.dst)
		return tml_error_nomem();
	size_t result = ZSTD_decompressStream(stream->zstd, &out, &stream->packed);
	if (ZSTD_isError(result))
		return tml_error_at(
			TML_ERROR_DAMAGED, path_of(stream), stream->packed_offset,
			"the compressed records cannot be unpacked from here on (%s); " TML_PERF_REMEDY,
			ZSTD_getErrorName(result));
	buf->size += out.pos;
	stream->may_have_output = out.pos == out.size || stream->packed.pos < stream->packed.size;
	stream->unpacked_total += out.pos;
	if (stream->unpacked_total > tml_expansion_limit(stream->window.content->size))
		return tml_error_new(
			TML_ERROR_FORMAT,
			"%s: it expands to over %d GiB and %d times its size; record less at a time",
			path_of(stream), TML_MAX_EXPANDED_GIB, TML_MAX_EXPANSION);
	return NULL;
}

static struct tml_error *next_inner(struct tml_perf_stream *stream, struct tml_text bytes,
				    struct tml_perf_record *ret)
{
	if (!is_header(bytes.data))
		return tml_error_at(TML_ERROR_DAMAGED, path_of(stream), stream->packed_offset,
				    "what is compressed here is no record, so the rest of the data "
				    "cannot be read; " TML_PERF_REMEDY);
	stream->unpacked_taken += size_needed(bytes);
	*ret = tml_perf_record_at(bytes.data, stream->packed_offset);
	return NULL;
}

static struct tml_error *next(struct tml_perf_stream *stream, struct tml_perf_record *ret)
{
	for (;;) {
		size_t left = stream->unpacked.size - stream->unpacked_taken;
		struct tml_text bytes = { left ? stream->unpacked.data + stream->unpacked_taken
					       : "",
					  left };
		if (size_needed(bytes) <= left)
			return next_inner(stream, bytes, ret);
		if (stream->may_have_output) {
			TML_TRY(unpack_more(stream));
			continue;
		}
		if (stream->window.offset == stream->end) {
			ret->type = 0;
			return left ? cut_short(stream, stream->packed_offset) : NULL;
		}
		TML_TRY(next_outer(stream, ret));
		if (ret->type != TML_PERF_RECORD_COMPRESSED &&
		    ret->type != TML_PERF_RECORD_COMPRESSED2)
			return NULL;
		TML_TRY(start_unpacking(stream, ret));
	}
}

struct tml_error *tml_perf_stream_next_any(struct tml_perf_stream *stream,
					   struct tml_perf_record *ret)
{
	ret->type = 0;
	struct tml_error *err = stream->has_ended ? NULL : next(stream, ret);
	stream->has_ended |= err && !stream->can_go_on;
	stream->can_go_on = false;
	return err;
}

struct tml_error *tml_perf_stream_seek(struct tml_perf_stream *stream, uint64_t offset)
{
	stream->window.offset = offset;
	TML_TRY(find_footing(stream, offset + 2 * (uint64_t)UINT16_MAX)); // past the longest record
	stream->can_go_on = false;
	// Bytes that only look like a header may still lead to a true one.
	struct tml_perf_record record;
	for (int i = 0; i < SURE_RUN; i++)
		TML_TRY(tml_perf_stream_next(stream, &record));
	return NULL;
}

void tml_perf_stream_deinit(struct tml_perf_stream *stream)
{
	tml_window_deinit(&stream->window);
	ZSTD_freeDStream(stream->zstd);
	tml_buf_deinit(&stream->unpacked);
}
