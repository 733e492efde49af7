#include "base/decompressor.h"

#include <errno.h>
#include <unistd.h>

#include "base/bytes.h"

enum {
	READ_SIZE = 1 << 17,
	GZIP_MAGIC = 0x1f8b,
	USUAL_LZMA_START = 0x5d00, // the properties of every preset
	GZIP_WINDOW_BITS = 16 + MAX_WBITS,
};

static la_ssize_t read_raw(struct archive *archive, void *context, const void **ret)
{
	struct tml_decompressor *self = context;
	size_t wanted = (size_t)TML_MIN(self->size - self->position, (uint64_t)READ_SIZE);
	ssize_t size = TEMP_FAILURE_RETRY(
		pread(self->fd, self->buffer, wanted, (off_t)(self->offset + self->position)));
	if (size < 0) {
		archive_set_error(archive, errno, "%s", strerror(errno));
		return ARCHIVE_FATAL;
	}
	self->position += (uint64_t)size;
	*ret = self->buffer;
	return size;
}

static la_int64_t seek_raw(struct archive *archive, void *context, la_int64_t distance, int whence)
{
	struct tml_decompressor *self = context;
	uint64_t from = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? self->position : self->size;
	if (from + (uint64_t)distance > self->size) {
		archive_set_error(archive, EIO, "it points outside itself");
		return ARCHIVE_FATAL;
	}
	self->position = from + (uint64_t)distance;
	return (la_int64_t)self->position;
}

static la_ssize_t bad_gzip(struct archive *archive, const char *fault)
{
	archive_set_error(archive, EIO, "its gzip stream %s", fault);
	return ARCHIVE_FATAL;
}

/** libarchive's own filter ignores the checksum, and so would pass on spoilt bytes. */
static la_ssize_t read_gzip(struct archive *archive, void *context, const void **ret)
{
	struct tml_decompressor *self = context;
	z_stream *gzip = &self->gzip;
	*ret = gzip->next_out = self->buffer + READ_SIZE;
	gzip->avail_out = READ_SIZE;
	while (gzip->avail_out == READ_SIZE) {
		if (!gzip->avail_in) {
			const void *data;
			la_ssize_t size = read_raw(archive, self, &data);
			if (size <= 0)
				return !size && self->is_within_gzip_member
					       ? bad_gzip(archive, "ends early")
					       : size;
			gzip->next_in = self->buffer;
			gzip->avail_in = (uInt)size;
		}
		// Zeros are padding, as for gzip. Anything else may be a member with a spoilt
		// start.
		if (!self->is_within_gzip_member && !*gzip->next_in) {
			gzip->next_in++;
			gzip->avail_in--;
			continue;
		}
		if (!self->is_within_gzip_member && *gzip->next_in != GZIP_MAGIC >> 8)
			return bad_gzip(archive, "has other data after it");
		int status = inflate(gzip, Z_NO_FLUSH);
		self->is_within_gzip_member = status != Z_STREAM_END;
		if (status != Z_OK && (status != Z_STREAM_END || inflateReset(gzip) != Z_OK))
			return bad_gzip(archive, "is spoilt");
	}
	return READ_SIZE - gzip->avail_out;
}

int tml_decompressor_open(struct tml_decompressor *self)
{
	// Not "all": that runs other programs.
	static int (*const filters[])(struct archive *) = {
		archive_read_support_filter_bzip2, archive_read_support_filter_compress,
		archive_read_support_filter_lz4,   archive_read_support_filter_lzip,
		archive_read_support_filter_xz,	   archive_read_support_filter_zstd,
	};
	for (size_t i = 0; i < TML_COUNT(filters); i++)
		filters[i](self->archive);
	uint8_t magic[2];
	bool has_magic = self->size >= sizeof(magic) && pread(self->fd, magic, sizeof(magic),
							      (off_t)self->offset) == sizeof(magic);
	self->is_gzip = has_magic && tml_be16(magic) == GZIP_MAGIC;
	// lzma has no magic number, and libarchive takes data that starts with a small one for it.
	if (has_magic && tml_be16(magic) == USUAL_LZMA_START)
		archive_read_support_filter_lzma(self->archive);
	self->buffer = malloc(2 * READ_SIZE);
	if (!self->buffer ||
	    (self->is_gzip && inflateInit2(&self->gzip, GZIP_WINDOW_BITS) != Z_OK)) {
		archive_set_error(self->archive, ENOMEM, "%s", strerror(ENOMEM));
		return ARCHIVE_FATAL;
	}
	if (!self->is_gzip)
		archive_read_set_seek_callback(self->archive, seek_raw);
	return archive_read_open(self->archive, self, NULL, self->is_gzip ? read_gzip : read_raw,
				 NULL);
}

int tml_decompressor_drain(struct tml_decompressor *self)
{
	const void *data;
	la_ssize_t size = self->is_gzip ? read_gzip(self->archive, self, &data) : 0;
	return size > 0 ? ARCHIVE_OK : size ? ARCHIVE_FATAL : ARCHIVE_EOF;
}

void tml_decompressor_deinit(struct tml_decompressor *self)
{
	archive_read_free(self->archive);
	inflateEnd(&self->gzip);
	free(self->buffer);
}
