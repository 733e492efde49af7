#include "kernel/latency.h"

#include "base/bytes.h"

enum {
	// Each look counts into about so many bins, shared among the percentiles that are sought.
	BIN_BUDGET = 1 << 20,
	BINS_PER_DURATION = 8, // at most: with few durations, more looks cost less than more bins
	MIN_BIN_BITS = 2,
	MAX_BIN_BITS = 12,
};

static const unsigned percents[TML_PERCENTILE_COUNT] = { 50, 90, 99 };

static void log_duration(struct tml_latencies *set, size_t group, uint64_t ns)
{
	struct tml_buf *tail = &set->log.tail;
	uint8_t *out = (uint8_t *)tml_buf_reserve(tail, 2 * TML_VARINT_MAX);
	if (out)
		tml_buf_commit(tail, (char *)tml_varint_put(tml_varint_put(out, group), ns));
	tml_spool_end_record(&set->log);
}

void tml_latencies_add(struct tml_latencies *set, size_t group, int64_t start_ns, int64_t end_ns)
{
	if (!tml_vec_cover(&set->groups, group)) {
		set->log.tail.failed = true;
		return;
	}
	struct tml_latency *latency = &set->groups.data[group];
	if (start_ns == TML_NO_TIME || end_ns == TML_NO_TIME) {
		latency->incomplete++;
		return;
	}
	uint64_t ns = tml_elapsed(start_ns, end_ns);
	if (!latency->count || ns < latency->min_ns)
		latency->min_ns = ns;
	if (!latency->count || ns > latency->max_ns) {
		latency->max_ns = ns;
		latency->max_start_ns = start_ns;
	}
	latency->count++;
	latency->total_ns += ns;
	log_duration(set, group, ns);
}

/** A percentile is the duration of a `rank`, from 1, among those from `low` to `low + span`. */
struct search {
	uint64_t low, span, rank;
	unsigned shift; // from a duration to its bin
	bool is_alone;	// no other duration is among them, so the next look finds it
};

struct resolver {
	struct tml_latencies *set;
	struct search *searches; // TML_PERCENTILE_COUNT for each group
	uint64_t *bins;		 // 2^bin_bits for each search
	unsigned bin_bits;
	bool is_first_look;
};

static unsigned bit_width(uint64_t value)
{
	return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

static uint64_t bucket_key(size_t group, unsigned bucket)
{
	return (uint64_t)group << 7 | bucket;
}

static struct tml_error *look_at_block(struct resolver *r, const char *block, size_t size)
{
	const uint8_t *at = (const uint8_t *)block, *end = at + size;
	for (uint64_t group, ns;
	     tml_varint_get(&at, end, &group) && tml_varint_get(&at, end, &ns);) {
		if (r->is_first_look &&
		    !tml_map_add(&r->set->buckets, bucket_key(group, bit_width(ns)), 1))
			return tml_error_nomem();
		for (size_t i = group * TML_PERCENTILE_COUNT;
		     i < (group + 1) * TML_PERCENTILE_COUNT; i++) {
			struct search *search = &r->searches[i];
			if (ns - search->low > search->span)
				continue;
			if (search->is_alone)
				*search = (struct search){ ns, .is_alone = true };
			else
				r->bins[(i << r->bin_bits) +
					((ns - search->low) >> search->shift)]++;
		}
	}
	return NULL;
}

static struct tml_error *look(struct resolver *r)
{
	TML_AUTO(tml_spool_reader_deinit)
	struct tml_spool_reader reader = { .spool = &r->set->log };
	for (;;) {
		struct tml_text block;
		TML_TRY(tml_spool_next(&reader, &block));
		if (!block.size)
			return NULL;
		TML_TRY(look_at_block(r, block.data, block.size));
	}
}

static void aim(struct search *search, unsigned bin_bits)
{
	search->shift = TML_MAX(bit_width(search->span), bin_bits) - bin_bits;
}

/** Narrows a search to the bin that holds its rank, and empties its bins. */
static void narrow(struct search *search, uint64_t *bins, unsigned bin_bits)
{
	size_t bin = 0;
	for (; search->rank > bins[bin]; bin++)
		search->rank -= bins[bin];
	search->is_alone = bins[bin] == 1;
	uint64_t skipped = (uint64_t)bin << search->shift;
	search->low += skipped;
	search->span = TML_MIN(search->span - skipped, (UINT64_C(1) << search->shift) - 1);
	aim(search, bin_bits);
	memset(bins, 0, sizeof(*bins) << bin_bits);
}

struct tml_error *tml_latencies_resolve(struct tml_latencies *set)
{
	TML_TRY(tml_spool_check(&set->log));
	size_t count = set->groups.count * TML_PERCENTILE_COUNT;
	if (!count)
		return NULL;
	uint64_t budget = 0;
	tml_vec_each(latency, &set->groups)
		budget = TML_MIN(budget + latency->count * BINS_PER_DURATION, (uint64_t)BIN_BUDGET);
	unsigned bin_bits =
		TML_MIN(TML_MAX(bit_width(budget / 2 / count), MIN_BIN_BITS), MAX_BIN_BITS);
	TML_AUTO_FREE struct search *searches = calloc(count, sizeof(*searches));
	TML_AUTO_FREE uint64_t *bins = calloc(count, sizeof(*bins) << bin_bits);
	if (!searches || !bins)
		return tml_error_nomem();
	for (size_t i = 0; i < count; i++) {
		const struct tml_latency *latency = &set->groups.data[i / TML_PERCENTILE_COUNT];
		uint64_t rank = (latency->count * percents[i % TML_PERCENTILE_COUNT] + 99) / 100;
		searches[i] = (struct search){ latency->min_ns, latency->max_ns - latency->min_ns,
					       rank, .is_alone = latency->count <= 1 };
		aim(&searches[i], bin_bits);
	}

	struct resolver resolver = { set, searches, bins, bin_bits, .is_first_look = true };
	for (bool is_done = false; !is_done; resolver.is_first_look = false) {
		TML_TRY(look(&resolver));
		is_done = true;
		for (size_t i = 0; i < count; i++) {
			if (!searches[i].is_alone)
				narrow(&searches[i], &bins[i << bin_bits], bin_bits);
			set->groups.data[i / TML_PERCENTILE_COUNT]
				.percentiles_ns[i % TML_PERCENTILE_COUNT] = searches[i].low;
			is_done &= !searches[i].span;
		}
	}
	return NULL;
}

void tml_latencies_deinit(struct tml_latencies *set)
{
	tml_vec_deinit(&set->groups);
	tml_spool_deinit(&set->log);
	tml_map_deinit(&set->buckets);
}

static struct tml_cell histogram_cell(const struct tml_latencies *set, size_t group,
				      struct tml_rows *rows)
{
	const struct tml_latency *latency = &set->groups.data[group];
	TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
	for (unsigned bucket = bit_width(latency->min_ns); bucket <= bit_width(latency->max_ns);
	     bucket++) {
		uint64_t count = tml_map_get(&set->buckets, bucket_key(group, bucket));
		if (!count)
			continue;
		if (text.size)
			tml_buf_putc(&text, ' ');
		tml_buf_put_uint(&text, bucket ? UINT64_C(1) << (bucket - 1) : 0);
		tml_buf_putc(&text, ':');
		tml_buf_put_uint(&text, count);
	}
	rows->failed |= text.failed;
	return tml_rows_copy(rows, tml_buf_text(&text));
}

void tml_latencies_cells(const struct tml_latencies *set, size_t group, struct tml_rows *rows,
			 struct tml_cell *cells)
{
	const struct tml_latency latency =
		group < set->groups.count ? set->groups.data[group] : (struct tml_latency){ 0 };
	bool has_any = latency.count;
	const struct tml_cell row[TML_LATENCY_COLUMN_COUNT] = {
		tml_cell_uint(latency.count),
		tml_cell_uint(latency.total_ns),
		tml_cell_if(has_any, tml_cell_uint(latency.min_ns)),
		tml_cell_if(has_any, tml_cell_uint(latency.total_ns / TML_MAX(latency.count, 1))),
		tml_cell_if(has_any, tml_cell_uint(latency.percentiles_ns[0])),
		tml_cell_if(has_any, tml_cell_uint(latency.percentiles_ns[1])),
		tml_cell_if(has_any, tml_cell_uint(latency.percentiles_ns[2])),
		tml_cell_if(has_any, tml_cell_uint(latency.max_ns)),
		tml_cell_if(has_any, tml_cell_int(latency.max_start_ns)),
		tml_cell_uint(latency.incomplete),
		has_any ? histogram_cell(set, group, rows) : TML_NULL_CELL,
	};
	memcpy(cells, row, sizeof(row));
}
