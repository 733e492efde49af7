#include "base/content.h"

#include <assert.h>
#include <errno.h>
#include <iconv.h>

#include "base/decompressor.h"
#include "base/file.h"
#include "base/window.h"

enum {
	CHUNK_SIZE = 1 << 16
};

/** A content that is being replaced by its converted form. */
struct conversion {
	struct tml_content *content, result;
	uint64_t enough; // of the result
	const struct tml_monitor *monitor;
};

static struct tml_error *put(struct conversion *c, const void *data, size_t size)
{
	if (c->result.fd < 0)
		TML_TRY(tml_scratch_open(&c->result.fd));
	TML_TRY(tml_write_all(c->result.fd, TML_SCRATCH_NAME, data, size));
	c->result.size += size;
	return NULL;
}

static struct tml_error *finish(struct conversion *c, struct tml_error *err)
{
	tml_content_close(c->content);
	*c->content = c->result;
	return err;
}

static struct tml_error *pump(struct conversion *c, struct tml_decompressor *in)
{
	while (c->result.size < c->enough) {
		struct tml_text bytes;
		TML_TRY(tml_decompressor_read(in, &bytes));
		TML_TRY(tml_progress(c->monitor, "decompressing", in->position, in->size));
		if (!bytes.size)
			break;
		TML_TRY(put(c, bytes.data, bytes.size));
	}
	return NULL;
}

static struct tml_error *decompress(struct conversion c, uint64_t limit)
{
	const struct tml_content *packed = c.content;
	TML_AUTO(tml_decompressor_deinit)
	struct tml_decompressor in = { packed->path, packed->fd, packed->offset,
				       packed->size, limit,	 .monitor = c.monitor };
	struct tml_error *err = tml_decompressor_open(&in);
	return err || in.layer_count ? finish(&c, err ? err : pump(&c, &in)) : NULL;
}

static struct tml_error *recode(struct conversion *c, iconv_t coder)
{
	TML_AUTO(tml_window_deinit) struct tml_window window = { .content = c->content };
	while (window.offset < c->content->size && c->result.size < c->enough) {
		struct tml_text text;
		TML_TRY(tml_window_peek(&window, CHUNK_SIZE, &text));
		char room[CHUNK_SIZE], *out = room, *in = (char *)text.data;
		size_t left = sizeof(room);
		iconv(coder, &in, &text.size, &out, &left);
		if (in == text.data)
			return tml_error_at(
				TML_ERROR_DAMAGED, c->result.path, window.offset,
				"it starts as UTF-16, but is not here; save it as UTF-8");
		window.offset += (uint64_t)(in - text.data);
		TML_TRY(put(c, room, (size_t)(out - room)));
	}
	return NULL;
}

static struct tml_error *obey_byte_order_mark(struct conversion c)
{
	char mark[3] = "";
	TML_TRY(tml_content_read(c.content, 0, mark, TML_MIN(c.content->size, sizeof(mark))));
	if (memcmp(mark, "\xef\xbb\xbf", 3) == 0) {
		c.content->offset += 3;
		c.content->size -= 3;
	}
	if (memcmp(mark, "\xff\xfe", 2) != 0 && memcmp(mark, "\xfe\xff", 2) != 0)
		return NULL;
	iconv_t coder = iconv_open("UTF-8", "UTF-16");
	if (coder == (iconv_t)-1)
		return tml_error_os(errno, "cannot convert %s from UTF-16", c.result.path);
	struct tml_error *err = recode(&c, coder);
	iconv_close(coder);
	return finish(&c, err);
}

static struct tml_error *convert(struct tml_content *content, uint64_t enough, uint64_t limit,
				 const struct tml_monitor *monitor)
{
	const struct conversion fresh = { content, { content->path, .fd = -1 }, enough, monitor };
	TML_AUTO(tml_error_drop) struct tml_error *err = decompress(fresh, limit);
	if (!err || tml_error_code(err) == TML_ERROR_DAMAGED)
		TML_TRY(obey_byte_order_mark(fresh));
	return TML_TAKE(err);
}

struct tml_error *tml_content_open(const struct tml_file *file, uint64_t enough,
				   const struct tml_monitor *monitor, struct tml_content *ret)
{
	*ret = (struct tml_content){ .path = file->path, .size = file->size, .fd = -1 };
	TML_TRY(tml_file_open(file, &ret->fd, &ret->offset));
	return convert(ret, enough, tml_expansion_limit(tml_file_origin_size(file)), monitor);
}

struct tml_error *tml_content_read(const struct tml_content *content, uint64_t offset, void *data,
				   size_t size)
{
	assert(offset <= content->size && size <= content->size - offset);
	if (!content->memory)
		return tml_read_at(content->fd, content->path, content->offset + offset, data,
				   size);
	memcpy(data, content->memory + offset, size);
	return NULL;
}

struct tml_error *tml_content_append(const struct tml_content *content, uint64_t offset,
				     size_t most, struct tml_buf *buf)
{
	offset = TML_MIN(offset, content->size);
	size_t size = (size_t)TML_MIN(content->size - offset, most);
	char *room = tml_buf_reserve(buf, size + 1);
	if (!room)
		return tml_error_nomem();
	TML_TRY(tml_content_read(content, offset, room, size));
	room[size] = '\0';
	buf->size += size;
	return NULL;
}

struct tml_error *tml_content_load(const char *path, size_t most_mib, struct tml_buf *buf)
{
	TML_AUTO(tml_content_close) struct tml_content content = { .path = path, .fd = -1 };
	TML_TRY(tml_open_regular(path, &content.fd, &content.size));
	uint64_t most = (uint64_t)most_mib << 20;
	TML_TRY(convert(&content, most + 1, tml_expansion_limit(content.size),
			&(struct tml_monitor){ 0 }));
	if (content.size > most)
		return tml_error_new(TML_ERROR_FORMAT, "%s: it exceeds the limit of %zu MiB", path,
				     most_mib);
	return tml_content_append(&content, 0, SIZE_MAX, buf);
}

void tml_content_close(struct tml_content *content)
{
	if (!content->memory)
		tml_close(&content->fd);
}
