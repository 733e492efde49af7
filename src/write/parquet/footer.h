/** The end of a Parquet file: its schema, where its row groups are, and what its columns mean. */
#pragma once

#include "model/names.h"
#include "write/parquet/column.h"

#define TML_PARQUET_MAGIC "PAR1"

/** A zeroed one is empty. */
struct tml_parquet_footer {
	const struct tml_column *columns;
	TML_VEC(const char *) names; /**< Of the columns in the file, in order. */
	struct tml_names taken;
	struct tml_buf groups; /**< parquet.thrift's RowGroup, for each. */
	uint64_t group_count, row_count;
};

/** @p columns outlive the footer. False if memory is short. */
bool tml_parquet_footer_init(struct tml_parquet_footer *self, const struct tml_column *columns,
			     size_t count);

/** Appends all that follows the last row group. */
void tml_parquet_footer_put(const struct tml_parquet_footer *self, struct tml_buf *buf);

void tml_parquet_footer_deinit(struct tml_parquet_footer *self);
