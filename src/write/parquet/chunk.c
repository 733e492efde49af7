#include "write/parquet/chunk.h"

#include <zlib.h>

#include "base/bytes.h"
#include "write/parquet/encode.h"
#include "write/parquet/statistics.h"

enum {
	PAGE_ROWS = 1 << 15,
	PAGE_TEXT_SIZE = 1 << 19, // the value that passes it is the page's last
	MAX_PAGE_SIZE = 1 << 30,
	ZSTD_LEVEL = 1,
};

// These numbers, and those of the fields below, are parquet.thrift's.
enum encoding {
	PLAIN = 0,
	RLE = 3,
	DELTA_BINARY_PACKED = 5,
	RLE_DICTIONARY = 8,
};

enum page_type {
	DATA_PAGE = 0,
	DICTIONARY_PAGE = 2,
};

enum {
	CODEC_ZSTD = 6
};

struct chunk {
	const struct tml_parquet_column *column;
	enum encoding encoding;
	struct tml_parquet_bounds bounds;
	uint64_t offset, data_offset, size, uncompressed_size;
};

static void put_page_header(struct tml_parquet_encoder *self, enum page_type type, size_t count,
			    enum encoding encoding)
{
	struct tml_thrift header = { .buf = &self->pages };
	tml_thrift_i32(&header, 1, type);
	tml_thrift_i32(&header, 2, self->page.size);
	tml_thrift_i32(&header, 3, self->compressed.size);
	tml_thrift_field(&header, 4, TML_THRIFT_I32);
	tml_thrift_put_integer(header.buf, (int32_t)crc32_z(0, (const Bytef *)self->compressed.data,
							    self->compressed.size));
	struct tml_thrift details = tml_thrift_struct(&header, type == DATA_PAGE ? 5 : 7);
	tml_thrift_i32(&details, 1, count);
	tml_thrift_i32(&details, 2, encoding);
	if (type == DATA_PAGE) {
		tml_thrift_i32(&details, 3, RLE); // of definition levels
		tml_thrift_i32(&details, 4, RLE); // of repetition levels, though there are none
	}
	tml_thrift_end(&details);
	tml_thrift_end(&header);
}

/** Moves `page` to `pages`. */
static struct tml_error *end_page(struct tml_parquet_encoder *self, enum page_type type,
				  size_t count, enum encoding encoding)
{
	if (self->page.size > MAX_PAGE_SIZE)
		return tml_error_new(TML_ERROR_QUERY,
				     "a value of 1 GiB or more is too long for Parquet; leave its "
				     "column out");
	size_t room = ZSTD_compressBound(self->page.size);
	self->compressed.size = 0;
	char *out = tml_buf_reserve(&self->compressed, room);
	if (!self->zstd)
		self->zstd = ZSTD_createCCtx();
	if (!out || !self->zstd || self->page.failed)
		return tml_error_nomem();
	size_t size = ZSTD_compressCCtx(self->zstd, out, room, self->page.data, self->page.size,
					ZSTD_LEVEL);
	if (ZSTD_isError(size)) // there is room, so no other cause remains
		return tml_error_nomem();
	self->compressed.size = size;

	size_t start = self->pages.size;
	put_page_header(self, type, count, encoding);
	size_t header_size = self->pages.size - start;
	tml_buf_put(&self->pages, out, size);
	self->offset += header_size + size;
	self->uncompressed_size += header_size + self->page.size;
	self->page.size = 0;
	return tml_buf_check(&self->pages);
}

static inline void put_plain(struct tml_buf *page, const struct tml_parquet_column *column,
			     size_t index)
{
	if (tml_parquet_is_text(column)) {
		struct tml_text text = tml_parquet_text(column, index);
		tml_buf_put(page, &(uint32_t){ htole32((uint32_t)text.size) }, sizeof(uint32_t));
		tml_buf_put(page, text.data, text.size);
	} else {
		tml_buf_put(page, &(uint64_t){ htole64(column->values.data[index]) },
			    sizeof(uint64_t));
	}
}

static void put_values(struct tml_parquet_encoder *self, const struct chunk *chunk, size_t first,
		       size_t count)
{
	if (chunk->encoding == RLE_DICTIONARY) {
		unsigned bits = tml_bit_width((self->dictionary.entries.count - 1) | 1);
		tml_buf_putc(&self->page, (char)bits);
		tml_parquet_put_hybrid(&self->page, self->dictionary.codes.data + first, count,
				       bits);
	} else if (chunk->encoding == DELTA_BINARY_PACKED) {
		tml_parquet_put_deltas(&self->page, chunk->column->values.data + first, count);
	} else {
		for (size_t i = 0; i < count; i++)
			put_plain(&self->page, chunk->column, first + i);
	}
}

/** Fills `levels` with the rows of the page that starts at @p row. Returns how many have values. */
static size_t choose_rows(struct tml_parquet_encoder *self, const struct chunk *chunk, size_t row,
			  size_t first)
{
	const struct tml_parquet_column *column = chunk->column;
	bool has_text = chunk->encoding == PLAIN && tml_parquet_is_text(column);
	size_t most = TML_MIN(column->is_present.count - row, (size_t)PAGE_ROWS);
	size_t rows = 0, count = 0;
	for (size_t text_size = 0; rows < most && text_size < PAGE_TEXT_SIZE; rows++) {
		bool is_present = column->is_present.data[row + rows];
		self->levels.data[rows] = is_present;
		if (has_text && is_present)
			text_size += tml_parquet_text(column, first + count).size;
		count += is_present;
	}
	self->levels.count = rows;
	return count;
}

/** They start the page, after their length. */
static void put_levels(struct tml_parquet_encoder *self)
{
	uint32_t size = 0;
	tml_buf_put(&self->page, &size, sizeof(size));
	tml_parquet_put_hybrid(&self->page, self->levels.data, self->levels.count, 1);
	size = htole32((uint32_t)(self->page.size - sizeof(size)));
	if (!self->page.failed)
		memcpy(self->page.data, &size, sizeof(size));
}

static struct tml_error *put_pages(struct tml_parquet_encoder *self, struct chunk *chunk)
{
	if (chunk->encoding == RLE_DICTIONARY) {
		tml_vec_each(entry, &self->dictionary.entries)
			put_plain(&self->page, chunk->column, *entry);
		TML_TRY(end_page(self, DICTIONARY_PAGE, self->dictionary.entries.count, PLAIN));
	}
	chunk->data_offset = self->offset;
	for (size_t row = 0, first = 0; row < chunk->column->is_present.count;) {
		size_t count = choose_rows(self, chunk, row, first);
		put_levels(self);
		put_values(self, chunk, first, count);
		TML_TRY(end_page(self, DATA_PAGE, self->levels.count, chunk->encoding));
		row += self->levels.count;
		first += count;
	}
	return NULL;
}

static void describe(const struct chunk *chunk, struct tml_buf *footer)
{
	const struct tml_parquet_column *column = chunk->column;
	bool has_dictionary = chunk->encoding == RLE_DICTIONARY;
	struct tml_thrift outer = { .buf = footer };
	tml_thrift_i64(&outer, 2, 0); // file_offset, which is obsolete
	struct tml_thrift metadata = tml_thrift_struct(&outer, 3);
	tml_thrift_i32(&metadata, 1, tml_parquet_physical_type(column->type));
	tml_thrift_list(&metadata, 2, TML_THRIFT_I32, 2 + has_dictionary);
	tml_thrift_put_integer(footer, RLE);
	tml_thrift_put_integer(footer, chunk->encoding);
	if (has_dictionary)
		tml_thrift_put_integer(footer, PLAIN);
	tml_thrift_list(&metadata, 3, TML_THRIFT_BINARY, 1);
	tml_thrift_put_binary(footer, tml_text_of(column->name));
	tml_thrift_i32(&metadata, 4, CODEC_ZSTD);
	tml_thrift_i64(&metadata, 5, column->is_present.count);
	tml_thrift_i64(&metadata, 6, chunk->uncompressed_size);
	tml_thrift_i64(&metadata, 7, chunk->size);
	tml_thrift_i64(&metadata, 9, chunk->data_offset);
	if (has_dictionary)
		tml_thrift_i64(&metadata, 11, chunk->offset);
	struct tml_thrift statistics = tml_thrift_struct(&metadata, 12);
	tml_parquet_put_statistics(&statistics, column, chunk->bounds);
	tml_thrift_end(&metadata);
	tml_thrift_end(&outer);
}

/** Integers that lie far apart, as hashes do, have steps as long as themselves. */
static bool suits_deltas(const struct chunk *chunk)
{
	const struct tml_parquet_column *column = chunk->column;
	if (tml_parquet_is_text(column) || column->type == TML_PARQUET_REAL ||
	    !chunk->bounds.are_known)
		return false;
	const uint64_t *values = column->values.data;
	return tml_bit_width(values[chunk->bounds.most] - values[chunk->bounds.least]) <
	       TML_PARQUET_MAX_BITS;
}

struct tml_error *tml_parquet_encode(struct tml_parquet_encoder *self,
				     const struct tml_parquet_column *column,
				     struct tml_buf *footer)
{
	struct tml_parquet_dictionary *dictionary = &self->dictionary;
	if (!tml_vec_reserve(&self->levels, PAGE_ROWS) ||
	    !tml_parquet_dictionary_build(dictionary, column))
		return tml_error_nomem();
	struct chunk chunk = { column, RLE_DICTIONARY, .offset = self->offset };
	if (dictionary->entries.count) {
		chunk.bounds = tml_parquet_find_bounds(column, dictionary->entries.data,
						       dictionary->entries.count);
	} else {
		chunk.bounds = tml_parquet_find_bounds(column, NULL, column->values.count);
		chunk.encoding = suits_deltas(&chunk) ? DELTA_BINARY_PACKED : PLAIN;
	}
	uint64_t uncompressed_before = self->uncompressed_size;
	TML_TRY(put_pages(self, &chunk));
	chunk.size = self->offset - chunk.offset;
	chunk.uncompressed_size = self->uncompressed_size - uncompressed_before;
	describe(&chunk, footer);
	return tml_buf_check(footer);
}

void tml_parquet_encoder_deinit(struct tml_parquet_encoder *self)
{
	ZSTD_freeCCtx(self->zstd);
	tml_parquet_dictionary_deinit(&self->dictionary);
	tml_vec_deinit(&self->levels);
	tml_buf_deinit(&self->pages);
	tml_buf_deinit(&self->page);
	tml_buf_deinit(&self->compressed);
}
