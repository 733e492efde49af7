/*
 * Left to itself, libarchive stacks as many filters as it finds, and tells nobody of what passes
 * between them or what it skips. So each layer has a reader of its own, and all bytes pass through
 * read_layer().
 */
#include "base/decompressor.h"

#include <errno.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/file.h"

enum {
	READ_SIZE = 1 << 17,
	MAX_LAYERS = 4,
	GZIP_FIRST_BYTE = 0x1f,
	GZIP_WINDOW_BITS = 16 + MAX_WBITS,
};

struct tml_layer {
	struct tml_decompressor *owner;
	struct tml_layer *outer; // NULL for the file itself
	struct tml_text peeked;
	uint64_t given;
	uint64_t given_unpadded; // up to the last byte that is not zero
	struct archive *filter;	 // NULL for gzip, whose checksum libarchive ignores
	bool has_filter_ended;
	z_stream gzip;
	bool is_within_gzip_member;
	uint8_t buffer[];
};

static int filter_of(struct tml_text head)
{
	static const struct {
		int filter;
		size_t offset, size;
		const char *bytes;
	} marks[] = {
		{ ARCHIVE_FILTER_GZIP, 0, 2, "\x1f\x8b" },
		{ ARCHIVE_FILTER_BZIP2, 4, 6, "1AY&SY" },
		{ ARCHIVE_FILTER_BZIP2, 4, 6, "\x17rE8P\x90" }, // with no block
		{ ARCHIVE_FILTER_COMPRESS, 0, 2, "\x1f\x9d" },
		{ ARCHIVE_FILTER_LZ4, 0, 4, "\x04\x22\x4d\x18" },
		{ ARCHIVE_FILTER_LZ4, 0, 4, "\x02\x21\x4c\x18" }, // the legacy frame
		{ ARCHIVE_FILTER_LZIP, 0, 5, "LZIP\1" },
		{ ARCHIVE_FILTER_LZMA, 0, 3, "\x5d\0\0" }, // no magic, but so starts every preset
		{ ARCHIVE_FILTER_XZ, 0, 6, "\3757zXZ\0" },
		{ ARCHIVE_FILTER_ZSTD, 0, 4, "\x28\xb5\x2f\xfd" },
		{ ARCHIVE_FILTER_ZSTD, 1, 3, "\x2a\x4d\x18" }, // a skippable frame, as from pzstd
	};
	for (size_t i = 0; i < TML_COUNT(marks); i++) {
		if (head.size >= marks[i].offset + marks[i].size &&
		    memcmp(head.data + marks[i].offset, marks[i].bytes, marks[i].size) == 0)
			return marks[i].filter;
	}
	return ARCHIVE_FILTER_NONE;
}

struct tml_error *tml_expands_too_far(const char *path)
{
	return tml_error_new(TML_ERROR_FORMAT,
			     "%s: it expands to over %d GiB and %d times its size; unpack it "
			     "yourself",
			     path, TML_MAX_EXPANDED_GIB, TML_MAX_EXPANSION);
}

static struct tml_error *damaged(const struct tml_decompressor *self, const char *cause)
{
	return tml_error_at(TML_ERROR_DAMAGED, self->path, self->position,
			    "the compressed data is truncated or corrupt (%s); copy it again",
			    cause ? cause : "it cannot be decoded");
}

static struct tml_error *filter_failed(const struct tml_layer *layer)
{
	if (layer->owner->error)
		return TML_TAKE(layer->owner->error);
	if (archive_errno(layer->filter) == ENOMEM)
		return tml_error_nomem();
	// libarchive has no code for this, only zstd's words.
	const char *cause = archive_error_string(layer->filter);
	if (cause && strstr(cause, "Frame requires too much memory"))
		return tml_error_new(TML_ERROR_FORMAT,
				     "%s: its zstd window exceeds the limit of 128 MiB; decompress "
				     "it with 'zstd -d --long=31'",
				     layer->owner->path);
	return damaged(layer->owner, cause);
}

static struct tml_error *read_layer(struct tml_layer *layer, struct tml_text *ret);

static struct tml_error *read_file(struct tml_layer *layer, struct tml_text *ret)
{
	struct tml_decompressor *self = layer->owner;
	size_t size = (size_t)TML_MIN(self->size - self->position, (uint64_t)READ_SIZE);
	TML_TRY(tml_read_at(self->fd, self->path, self->offset + self->position, layer->buffer,
			    size));
	self->position += size;
	*ret = (struct tml_text){ (const char *)layer->buffer, size };
	return NULL;
}

/** A filter stops in silence at a member that is empty or has a spoilt start. Zeros are padding. */
static struct tml_error *check_rest(struct tml_layer *layer)
{
	struct tml_text rest;
	do {
		TML_TRY(read_layer(layer->outer, &rest));
		if (layer->outer->given_unpadded >
		    (uint64_t)archive_filter_bytes(layer->filter, -1))
			return damaged(layer->owner, "its stream has other data after it");
	} while (rest.size);
	return NULL;
}

static struct tml_error *read_filter(struct tml_layer *layer, struct tml_text *ret)
{
	if (!layer->has_filter_ended) {
		const void *data = NULL;
		la_int64_t offset;
		int status = archive_read_data_block(layer->filter, &data, &ret->size, &offset);
		if (status < ARCHIVE_OK || layer->owner->error)
			return filter_failed(layer);
		ret->data = data;
		layer->has_filter_ended = status == ARCHIVE_EOF;
	}
	return layer->has_filter_ended ? check_rest(layer) : NULL;
}

static struct tml_error *inflate_some(struct tml_layer *layer)
{
	z_stream *gzip = &layer->gzip;
	// Zeros are padding, as for gzip. Anything else may be a member with a spoilt start.
	if (!layer->is_within_gzip_member && !*gzip->next_in) {
		gzip->next_in++;
		gzip->avail_in--;
		return NULL;
	}
	if (!layer->is_within_gzip_member && *gzip->next_in != GZIP_FIRST_BYTE)
		return damaged(layer->owner, "its gzip stream has other data after it");
	int status = inflate(gzip, Z_NO_FLUSH);
	layer->is_within_gzip_member = status != Z_STREAM_END;
	if (status == Z_OK || (status == Z_STREAM_END && inflateReset(gzip) == Z_OK))
		return NULL;
	return status == Z_MEM_ERROR ? tml_error_nomem()
				     : damaged(layer->owner, "its gzip stream is spoilt");
}

static struct tml_error *read_gzip(struct tml_layer *layer, struct tml_text *ret)
{
	z_stream *gzip = &layer->gzip;
	gzip->next_out = layer->buffer;
	gzip->avail_out = READ_SIZE;
	while (gzip->avail_out == READ_SIZE) {
		if (!gzip->avail_in) {
			TML_TRY(read_layer(layer->outer, ret));
			if (!ret->size)
				return layer->is_within_gzip_member
					       ? damaged(layer->owner, "its gzip stream ends early")
					       : NULL;
			gzip->next_in = (const Bytef *)ret->data;
			gzip->avail_in = (uInt)ret->size;
		}
		TML_TRY(inflate_some(layer));
	}
	*ret = (struct tml_text){ (const char *)layer->buffer, READ_SIZE - gzip->avail_out };
	return NULL;
}

static struct tml_error *read_layer(struct tml_layer *layer, struct tml_text *ret)
{
	*ret = layer->peeked;
	layer->peeked = (struct tml_text){ 0 };
	if (ret->size)
		return NULL;
	TML_TRY(tml_check_cancel(layer->owner->monitor));
	if (!layer->outer)
		TML_TRY(read_file(layer, ret));
	else
		TML_TRY(layer->filter ? read_filter(layer, ret) : read_gzip(layer, ret));
	size_t unpadded = ret->size;
	while (unpadded && !ret->data[unpadded - 1])
		unpadded--;
	if (unpadded)
		layer->given_unpadded = layer->given + unpadded;
	layer->given += ret->size;
	bool is_too_large = layer->outer && layer->given > layer->owner->limit;
	return is_too_large ? tml_expands_too_far(layer->owner->path) : NULL;
}

static la_ssize_t on_read(struct archive *reader, void *context, const void **ret)
{
	(void)reader;
	struct tml_layer *layer = context;
	struct tml_decompressor *self = layer->owner;
	struct tml_text bytes = { 0 };
	if (!self->error)
		self->error = read_layer(layer, &bytes);
	*ret = bytes.data;
	return self->error ? ARCHIVE_FATAL : (la_ssize_t)bytes.size;
}

static la_int64_t on_seek(struct archive *reader, void *context, la_int64_t distance, int whence)
{
	struct tml_layer *file = context;
	struct tml_decompressor *self = file->owner;
	uint64_t here = self->position - file->peeked.size;
	uint64_t from = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? here : self->size;
	if (from + (uint64_t)distance > self->size) {
		archive_set_error(reader, EIO, "it points outside itself");
		return ARCHIVE_FATAL;
	}
	file->peeked.size = 0;
	self->position = from + (uint64_t)distance;
	return (la_int64_t)self->position;
}

static struct tml_error *open_filter(struct tml_layer *layer, int filter)
{
	layer->filter = archive_read_new();
	if (!layer->filter)
		return tml_error_nomem();
	// Not a mere warning either: with that, libarchive would run another program.
	if (archive_read_support_format_raw(layer->filter) != ARCHIVE_OK ||
	    archive_read_support_format_empty(layer->filter) != ARCHIVE_OK ||
	    archive_read_append_filter(layer->filter, filter) != ARCHIVE_OK ||
	    archive_read_open(layer->filter, layer->outer, NULL, on_read, NULL) != ARCHIVE_OK)
		return filter_failed(layer);
	// A filter that fails at once passes for an empty one, but for its message.
	if (layer->owner->error || archive_error_string(layer->filter))
		return filter_failed(layer);
	struct archive_entry *entry;
	int status = archive_read_next_header(layer->filter, &entry);
	layer->has_filter_ended = status == ARCHIVE_EOF;
	return status < ARCHIVE_OK ? filter_failed(layer) : NULL;
}

/** Adds a layer that undoes @p filter, and peeks at its first bytes. */
static struct tml_error *add_layer(struct tml_decompressor *self, int filter)
{
	struct tml_layer *layer = malloc(sizeof(*layer) + READ_SIZE);
	if (!layer)
		return tml_error_nomem();
	*layer = (struct tml_layer){ .owner = self, .outer = self->innermost };
	self->innermost = layer;
	if (filter == ARCHIVE_FILTER_GZIP) {
		if (inflateInit2(&layer->gzip, GZIP_WINDOW_BITS) != Z_OK)
			return tml_error_nomem();
	} else if (filter != ARCHIVE_FILTER_NONE) {
		TML_TRY(open_filter(layer, filter));
	}
	struct tml_text head;
	TML_TRY(read_layer(layer, &head));
	layer->peeked = head;
	return NULL;
}

struct tml_error *tml_decompressor_open(struct tml_decompressor *self)
{
	TML_TRY(add_layer(self, ARCHIVE_FILTER_NONE));
	// A format may be compressed by nature, as pprof is, and then once more on its way here.
	for (int filter; (filter = filter_of(self->innermost->peeked)) != ARCHIVE_FILTER_NONE;) {
		if (filter == ARCHIVE_FILTER_COMPRESS)
			return tml_error_new(
				TML_ERROR_FORMAT,
				"%s: it was packed by Unix compress (.Z), which is not "
				"supported; decompress it with 'gzip -d'",
				self->path);
		if (++self->layer_count > MAX_LAYERS)
			return tml_error_new(
				TML_ERROR_FORMAT,
				"%s: it exceeds the limit of %d layers of compression; "
				"decompress it yourself",
				self->path, MAX_LAYERS);
		TML_TRY(add_layer(self, filter));
	}
	return NULL;
}

struct tml_error *tml_decompressor_read(struct tml_decompressor *self, struct tml_text *ret)
{
	return self->error ? TML_TAKE(self->error) : read_layer(self->innermost, ret);
}

int tml_decompressor_feed(struct tml_decompressor *self, struct archive *reader)
{
	if (!self->layer_count)
		archive_read_set_seek_callback(reader, on_seek);
	return archive_read_open(reader, self->innermost, NULL, on_read, NULL);
}

void tml_decompressor_deinit(struct tml_decompressor *self)
{
	for (struct tml_layer *layer; (layer = self->innermost);) {
		self->innermost = layer->outer;
		archive_read_free(layer->filter);
		inflateEnd(&layer->gzip);
		free(layer);
	}
	tml_error_destroy(self->error);
}
