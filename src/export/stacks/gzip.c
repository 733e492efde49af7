#include "export/stacks/gzip.h"

enum {
	GZIP_WINDOW_BITS = 16 + MAX_WBITS,
	MEMORY_LEVEL = 8, // zlib's default
};

struct tml_error *tml_gzip_open(struct tml_gzip *gzip)
{
	int status = deflateInit2(&gzip->stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED,
				  GZIP_WINDOW_BITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
	return status == Z_OK ? NULL : tml_error_nomem();
}

static struct tml_error *compress_all(struct tml_gzip *gzip, int flush)
{
	TML_TRY(tml_buf_check(&gzip->buf));
	z_stream *stream = &gzip->stream;
	stream->next_in = (Bytef *)gzip->buf.data;
	size_t left = gzip->buf.size;
	gzip->buf.size = 0;
	do {
		stream->avail_in = (uInt)TML_MIN(left, (size_t)TML_OUTPUT_CHUNK);
		left -= stream->avail_in;
		stream->next_out = (Bytef *)tml_buf_reserve(&gzip->out->buf, TML_OUTPUT_CHUNK);
		stream->avail_out = TML_OUTPUT_CHUNK;
		if (!stream->next_out)
			return tml_error_nomem();
		deflate(stream, left ? Z_NO_FLUSH : flush); // it fails only if it is misused
		left += stream->avail_in;
		tml_buf_commit(&gzip->out->buf, (char *)stream->next_out);
		TML_TRY(tml_output_drain(gzip->out));
	} while (left || !stream->avail_out);
	return NULL;
}

struct tml_error *tml_gzip_drain(struct tml_gzip *gzip)
{
	bool is_due = gzip->buf.size >= TML_OUTPUT_CHUNK || gzip->buf.failed;
	return is_due ? compress_all(gzip, Z_NO_FLUSH) : NULL;
}

struct tml_error *tml_gzip_finish(struct tml_gzip *gzip)
{
	return compress_all(gzip, Z_FINISH);
}

void tml_gzip_close(struct tml_gzip *gzip)
{
	deflateEnd(&gzip->stream);
	tml_buf_deinit(&gzip->buf);
}
