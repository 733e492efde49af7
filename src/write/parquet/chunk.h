/** Turns the values of a column into a column chunk: compressed pages, and their description. */
#pragma once

#include <zstd.h>

#include "write/parquet/dictionary.h"

/** Start from `{ .offset = offset }`. Use it from one thread at a time. */
struct tml_parquet_encoder {
	struct tml_buf pages;	    /**< The caller may empty it between chunks. */
	uint64_t offset;	    /**< In the file, of the next page. */
	uint64_t uncompressed_size; /**< Of all pages so far, with their headers. */

	// The rest is private.
	ZSTD_CCtx *zstd;
	struct tml_parquet_dictionary dictionary;
	TML_VEC(uint64_t) levels;
	struct tml_buf page, compressed;
};

/** Appends pages to `pages`, and parquet.thrift's ColumnChunk to @p footer. */
struct tml_error *tml_parquet_encode(struct tml_parquet_encoder *self,
				     const struct tml_parquet_column *column,
				     struct tml_buf *footer);

void tml_parquet_encoder_deinit(struct tml_parquet_encoder *self);
