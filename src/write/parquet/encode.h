/** Parquet's encodings of integers, as its Encodings.md defines them. Each appends to a buffer. */
#pragma once

#include "base/buf.h"

enum {
	TML_PARQUET_MAX_BITS = 56
};

/** The hybrid of runs and bit packing, with no length before it. @p bits is 1 to 32. */
void tml_parquet_put_hybrid(struct tml_buf *buf, const uint64_t *values, size_t count,
			    unsigned bits);

/** DELTA_BINARY_PACKED. The values span fewer than TML_PARQUET_MAX_BITS bits. */
void tml_parquet_put_deltas(struct tml_buf *buf, const uint64_t *values, size_t count);
