#include "write/histogram.h"

#include <ctype.h>
#include <math.h>

#include "base/bytes.h"
#include "base/units.h"
#include "write/layout.h"

enum {
	MAX_SPARKLINE_WIDTH = 16,
	MAX_BAR_WIDTH = 40,
	EIGHTHS = 8,
};

/** Reads a number and the separator after it. */
static uint64_t read_number(struct tml_text text, size_t *pos)
{
	uint64_t value = 0;
	for (; *pos < text.size && isdigit((unsigned char)text.data[*pos]); (*pos)++)
		value = value * 10 + (uint64_t)(text.data[*pos] - '0');
	(*pos)++;
	return value;
}

void tml_histogram_add(struct tml_histogram *histogram, struct tml_text cell)
{
	for (size_t pos = 0; pos < cell.size;) {
		uint64_t least_ns = read_number(cell, &pos);
		unsigned bucket = tml_bit_width(least_ns);
		histogram->counts[bucket] += read_number(cell, &pos);
		histogram->begin = histogram->end ? TML_MIN(histogram->begin, bucket) : bucket;
		histogram->end = TML_MAX(histogram->end, bucket + 1);
	}
}

static uint64_t largest(const uint64_t *counts, size_t size)
{
	uint64_t most = 0;
	for (size_t i = 0; i < size; i++)
		most = TML_MAX(most, counts[i]);
	return most;
}

/** @p count out of @p most, in @p steps. It rounds up, so that one outlier still shows. */
static unsigned scale(uint64_t count, uint64_t most, unsigned steps)
{
	return count ? (unsigned)ceil((double)count / (double)most * steps) : 0;
}

size_t tml_histogram_put_sparkline(struct tml_buf *buf, struct tml_text cell,
				   const struct tml_histogram *whole)
{
	static const char *const levels[] = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	struct tml_histogram row = { 0 };
	tml_histogram_add(&row, cell);
	unsigned span = whole->end - whole->begin, width = 0;
	unsigned step = (span + MAX_SPARKLINE_WIDTH - 1) / MAX_SPARKLINE_WIDTH;
	uint64_t sums[MAX_SPARKLINE_WIDTH] = { 0 };
	for (unsigned i = 0; i < span; i++) {
		sums[i / step] += row.counts[whole->begin + i];
		width = i / step + 1;
	}
	uint64_t most = largest(sums, width);
	for (unsigned i = 0; i < width; i++)
		tml_buf_puts(buf, levels[scale(sums[i], most, EIGHTHS)]);
	return width;
}

/** The least duration of @p bucket, which may be one past the last. */
static struct tml_label bucket_label(unsigned bucket)
{
	if (bucket >= TML_HISTOGRAM_BUCKETS)
		return tml_duration_label(UINT64_MAX);
	return tml_duration_label(bucket ? (uint64_t)1 << (bucket - 1) : 0);
}

static void put_bar(struct tml_buf *buf, unsigned eighths)
{
	static const char *const tips[] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉" };
	for (; eighths >= EIGHTHS; eighths -= EIGHTHS)
		tml_buf_puts(buf, "█");
	tml_buf_puts(buf, tips[eighths]);
}

void tml_histogram_put_bars(struct tml_buf *buf, const struct tml_histogram *histogram)
{
	const uint64_t *counts = histogram->counts;
	uint64_t most = largest(counts, TML_HISTOGRAM_BUCKETS);
	int count_width = (int)strlen(tml_count_label(most).text);
	for (unsigned i = histogram->begin, next; i < histogram->end; i = next) {
		next = i + 1;
		while (!counts[i] && next < histogram->end && !counts[next])
			next++; // a gap takes one line
		tml_buf_printf(buf, "%9s to %7s  %*s  ", bucket_label(i).text,
			       bucket_label(next).text, count_width,
			       tml_count_label(counts[i]).text);
		put_bar(buf, scale(counts[i], most, MAX_BAR_WIDTH * EIGHTHS));
		tml_layout_end_line(buf);
	}
}
