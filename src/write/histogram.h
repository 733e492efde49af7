/** Drawing the cells of a TML_COLUMN_HISTOGRAM. */
#pragma once

#include "base/buf.h"

enum {
	TML_HISTOGRAM_BUCKETS = 65
};

/** Bucket n counts the durations of n bits. A zeroed histogram is empty. */
struct tml_histogram {
	uint64_t counts[TML_HISTOGRAM_BUCKETS];
	unsigned begin, end; /**< No bucket outside [begin, end) is used. */
};

/** Adds the counts in the text of a cell. */
void tml_histogram_add(struct tml_histogram *histogram, struct tml_text cell);

/** Draws @p cell in one line, on the scale of @p whole, which includes it. Returns the width. */
size_t tml_histogram_put_sparkline(struct tml_buf *buf, struct tml_text cell,
				   const struct tml_histogram *whole);

/** Draws a line for each bucket, with its bounds, its count and a bar. */
void tml_histogram_put_bars(struct tml_buf *buf, const struct tml_histogram *histogram);
