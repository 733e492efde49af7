#include "read/ftrace/cursor.h"

#include <inttypes.h>
#include <zlib.h>
#include <zstd.h>

enum {
	MAX_PART_SIZE = TML_DAT_MAX_PART_MIB << 20,
	MAX_STRING_SIZE = 4096,
	SECTION_IS_COMPRESSED = 1,
};

static bool expands(enum tml_dat_compression compression, const char *from, size_t size, char *to,
		    size_t unpacked_size)
{
	if (compression == TML_DAT_ZSTD)
		return ZSTD_decompress(to, unpacked_size, from, size) == unpacked_size;
	uLongf got = unpacked_size;
	return uncompress((Bytef *)to, &got, (const Bytef *)from, size) == Z_OK &&
	       got == unpacked_size;
}

struct tml_error *tml_dat_unpack(const struct tml_dat_file *file, uint64_t offset, uint32_t size,
				 uint32_t unpacked_size, struct tml_buf *buf)
{
	const struct tml_content *content = &file->content;
	if (size > content->size - offset)
		return tml_error_at(TML_ERROR_DAMAGED, content->path, offset,
				    "the file is truncated, or a size is corrupt: compressed data "
				    "needs %" PRIu32 " bytes, and %" PRIu64 " remain",
				    size, content->size - offset);
	if (TML_MAX(size, unpacked_size) <= MAX_PART_SIZE) {
		char *room = tml_buf_reserve(buf, (size_t)unpacked_size + size);
		if (!room)
			return tml_error_nomem();
		TML_TRY(tml_content_read(content, offset, room + unpacked_size, size));
		if (expands(file->compression, room + unpacked_size, size, room, unpacked_size)) {
			buf->size += unpacked_size;
			return NULL;
		}
	}
	return tml_error_at(TML_ERROR_DAMAGED, content->path, offset,
			    "the compressed data is corrupt");
}

struct tml_dat_cursor tml_dat_cursor_at(const struct tml_dat_file *file, uint64_t offset)
{
	return (struct tml_dat_cursor){ file, .window = { &file->content, .offset = offset } };
}

void tml_dat_cursor_deinit(struct tml_dat_cursor *cursor)
{
	tml_window_deinit(&cursor->window);
	tml_buf_deinit(&cursor->unpacked);
	tml_error_destroy(cursor->error);
}

void tml_dat_fail(struct tml_dat_cursor *cursor, const char *format, ...)
{
	if (cursor->error)
		return;
	va_list args;
	va_start(args, format);
	uint64_t offset = cursor->section_offset ? cursor->section_offset : cursor->window.offset;
	cursor->error =
		tml_error_vat(TML_ERROR_DAMAGED, cursor->file->content.path, offset, format, args);
	va_end(args);
}

struct tml_text tml_dat_take(struct tml_dat_cursor *cursor, uint64_t size)
{
	struct tml_window *window = &cursor->window;
	uint64_t end = window->content->size;
	if (window->offset > end || size > end - window->offset)
		tml_dat_fail(cursor,
			     "the file is truncated, or its header is corrupt: it ends at byte "
			     "%" PRIu64 ", before the header does",
			     cursor->file->content.size);
	if (size > MAX_PART_SIZE)
		tml_dat_fail(cursor, "a part of the header exceeds the limit of %d MiB",
			     TML_DAT_MAX_PART_MIB);
	struct tml_text bytes = { "", 0 };
	if (!cursor->error)
		cursor->error = tml_window_peek(window, size, &bytes);
	if (cursor->error)
		return (struct tml_text){ "", 0 };
	window->offset += size;
	return (struct tml_text){ bytes.data, size };
}

uint64_t tml_dat_take_number(struct tml_dat_cursor *cursor, size_t size)
{
	struct tml_text bytes = tml_dat_take(cursor, size);
	return bytes.size ? tml_kernel_load(cursor->file->abi, bytes.data, size) : 0;
}

const char *tml_dat_take_string(struct tml_dat_cursor *cursor)
{
	struct tml_text ahead = { "", 0 };
	if (!cursor->error)
		cursor->error = tml_window_peek(&cursor->window, MAX_STRING_SIZE, &ahead);
	size_t size = strnlen(ahead.data, ahead.size);
	if (size >= MAX_STRING_SIZE)
		tml_dat_fail(cursor, "a name in the header has no end");
	return tml_dat_take(cursor, size + 1).data;
}

bool tml_dat_take_section_head(struct tml_dat_cursor *cursor, unsigned id)
{
	if (tml_dat_take_number(cursor, 2) != id)
		tml_dat_fail(cursor, "the header's section %u is not where it should be", id);
	uint64_t flags = tml_dat_take_number(cursor, 2);
	tml_dat_take(cursor, 4 + 8); // its name and size
	return flags & SECTION_IS_COMPRESSED;
}

void tml_dat_enter_section(struct tml_dat_cursor *cursor, unsigned id)
{
	const struct tml_dat_file *file = cursor->file;
	if (!file->has_sections || !tml_dat_take_section_head(cursor, id))
		return;
	uint32_t size = (uint32_t)tml_dat_take_number(cursor, 4);
	uint32_t unpacked_size = (uint32_t)tml_dat_take_number(cursor, 4);
	if (cursor->error)
		return;
	cursor->section_offset = cursor->window.offset;
	cursor->error =
		tml_dat_unpack(file, cursor->window.offset, size, unpacked_size, &cursor->unpacked);
	cursor->unpacked_content = (struct tml_content){ file->content.path, cursor->unpacked.size,
							 cursor->unpacked.data, .fd = -1 };
	tml_window_deinit(&cursor->window);
	cursor->window = (struct tml_window){ .content = &cursor->unpacked_content };
}
