#include "kernel/latency.h"

#include "base/bytes.h"

enum {
	// Each look has about so many bins or durations, shared among the percentiles it seeks.
	WORD_BUDGET = 1 << 20,
	MIN_BIN_BITS = 2,
	MAX_BIN_BITS = 12,
	FINISHING_BIN_BITS = 4,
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

void tml_latencies_pool(struct tml_latencies *set, size_t group, struct tml_text name)
{
	if (group >= set->groups.count || !set->groups.data[group].count)
		return;
	uint32_t id = tml_intern_add(&set->pool_names, name);
	if (!id || !tml_vec_cover(&set->pool_leaders, id) || !tml_vec_cover(&set->leaders, group)) {
		set->log.tail.failed = true;
		return;
	}
	uint32_t *leader = &set->pool_leaders.data[id];
	set->leaders.data[group] = *leader;
	*leader = *leader ? *leader : (uint32_t)group + 1;
}

static size_t leader_of(const struct tml_latencies *set, size_t group)
{
	bool is_led = group < set->leaders.count && set->leaders.data[group];
	return is_led ? set->leaders.data[group] - 1 : group;
}

/** A percentile is the duration of a `rank`, from 1, among `count` from `low` to `low + span`. */
struct search {
	uint64_t low, span, rank, count;
	uint64_t *room; // for its bins, or for the durations themselves
};

struct resolver {
	struct tml_latencies *set;
	struct search *searches; // TML_PERCENTILE_COUNT for each group
	size_t search_count;
	unsigned bin_bits; // 0: the look gathers the durations, and does not count them
	bool has_looked;
};

static uint64_t *bucket_of(const struct tml_latencies *set, size_t group, unsigned bucket)
{
	const struct tml_latency *latency = &set->groups.data[group];
	return &set->buckets[latency->first_bucket + bucket - tml_bit_width(latency->min_ns)];
}

/** Gives each group the buckets from that of its least duration to that of its greatest. */
static bool make_buckets(struct tml_latencies *set)
{
	size_t count = 0;
	tml_vec_each(latency, &set->groups) {
		latency->first_bucket = count;
		count += tml_bit_width(latency->max_ns) - tml_bit_width(latency->min_ns) + 1;
	}
	set->buckets = calloc(count + 1, sizeof(*set->buckets));
	return set->buckets;
}

/** From the distance to `low` to a bin. */
static unsigned bin_shift(const struct search *search, unsigned bin_bits)
{
	return TML_MAX(tml_bit_width(search->span), bin_bits) - bin_bits;
}

static void look_at_block(struct resolver *r, const char *block, size_t size)
{
	const uint8_t *at = (const uint8_t *)block, *end = at + size;
	for (uint64_t group, ns;
	     tml_varint_get(&at, end, &group) && tml_varint_get(&at, end, &ns);) {
		if (!r->has_looked)
			++*bucket_of(r->set, group, tml_bit_width(ns));
		group = leader_of(r->set, group);
		for (size_t i = 0; i < TML_PERCENTILE_COUNT; i++) {
			struct search *search = &r->searches[group * TML_PERCENTILE_COUNT + i];
			if (ns - search->low > search->span || !search->span)
				continue;
			if (r->bin_bits)
				search->room[(ns - search->low) >>
					     bin_shift(search, r->bin_bits)]++;
			else
				*search->room++ = ns;
		}
	}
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
		look_at_block(r, block.data, block.size);
	}
}

/** Narrows a search to the bin that holds its rank. */
static void narrow(struct search *search, const uint64_t *bins, unsigned bin_bits)
{
	size_t bin = 0;
	for (; search->rank > bins[bin]; bin++)
		search->rank -= bins[bin];
	unsigned shift = bin_shift(search, bin_bits);
	uint64_t skipped = (uint64_t)bin << shift;
	search->low += skipped;
	search->span = TML_MIN(search->span - skipped, (UINT64_C(1) << shift) - 1);
	search->count = bins[bin];
}

/** Ends a search whose durations are all at hand, in the same steps and so in linear time. */
static void finish(struct search *search, uint64_t *durations)
{
	uint64_t bins[1 << FINISHING_BIN_BITS];
	while (search->count > 1 && search->span) {
		unsigned shift = bin_shift(search, FINISHING_BIN_BITS);
		size_t count = search->count;
		memset(bins, 0, sizeof(bins));
		for (size_t i = 0; i < count; i++)
			bins[(durations[i] - search->low) >> shift]++;
		narrow(search, bins, FINISHING_BIN_BITS);
		for (size_t i = 0, kept = 0; i < count; i++) {
			durations[kept] = durations[i];
			kept += durations[i] - search->low <= search->span;
		}
	}
	search->low = durations[0];
	search->span = 0;
}

/** Looks once. It ends every search if the durations that are still in question fit in memory. */
static struct tml_error *narrow_all(struct resolver *r, bool *ret_is_done)
{
	struct search *searches = r->searches, *end = searches + r->search_count;
	uint64_t open_count = 0, duration_count = 0;
	for (struct search *search = searches; search < end; search++) {
		open_count += search->span != 0;
		duration_count += search->span ? search->count : 0;
	}
	unsigned bits = tml_bit_width(WORD_BUDGET / 2 / TML_MAX(open_count, 1));
	bits = TML_MIN(TML_MAX(bits, MIN_BIN_BITS), MAX_BIN_BITS);
	*ret_is_done = duration_count <= open_count << bits;
	r->bin_bits = *ret_is_done ? 0 : bits;
	TML_AUTO_FREE uint64_t *words =
		calloc(TML_MIN(duration_count, open_count << bits) + 1, sizeof(*words));
	if (!words)
		return tml_error_nomem();
	uint64_t *room = words;
	for (struct search *search = searches; search < end; search++) {
		search->room = room;
		if (search->span)
			room += r->bin_bits ? UINT64_C(1) << bits : search->count;
	}

	TML_TRY(look(r));
	r->has_looked = true;
	for (struct search *search = searches; search < end; search++) {
		if (search->span && r->bin_bits)
			narrow(search, search->room, bits);
		else if (search->span)
			finish(search, search->room - search->count);
	}
	return NULL;
}

/** Widens @p search by the durations of one more group. */
static void include(struct search *search, const struct tml_latency *latency, unsigned percent)
{
	uint64_t high = TML_MAX(search->low + search->span, latency->max_ns);
	search->low = search->count ? TML_MIN(search->low, latency->min_ns) : latency->min_ns;
	search->span = high - search->low;
	search->count += latency->count;
	search->rank = (search->count * percent + 99) / 100;
}

struct tml_error *tml_latencies_resolve(struct tml_latencies *set)
{
	TML_TRY(tml_spool_check(&set->log));
	size_t count = set->groups.count * TML_PERCENTILE_COUNT;
	if (!count)
		return NULL;
	TML_AUTO_FREE struct search *searches = calloc(count, sizeof(*searches));
	if (!searches || !make_buckets(set))
		return tml_error_nomem();
	for (size_t group = 0; group < set->groups.count; group++) {
		struct search *own = searches + leader_of(set, group) * TML_PERCENTILE_COUNT;
		for (size_t i = 0; i < TML_PERCENTILE_COUNT; i++)
			include(&own[i], &set->groups.data[group], percents[i]);
	}

	struct resolver resolver = { set, searches, .search_count = count };
	for (bool is_done = false; !is_done;)
		TML_TRY(narrow_all(&resolver, &is_done));
	for (size_t i = 0; i < count; i++)
		set->groups.data[i / TML_PERCENTILE_COUNT]
			.percentiles_ns[i % TML_PERCENTILE_COUNT] = searches[i].low;
	return NULL;
}

void tml_latencies_deinit(struct tml_latencies *set)
{
	tml_vec_deinit(&set->groups);
	tml_spool_deinit(&set->log);
	free(set->buckets);
	tml_intern_deinit(&set->pool_names);
	tml_vec_deinit(&set->pool_leaders);
	tml_vec_deinit(&set->leaders);
}

static struct tml_cell histogram_cell(const struct tml_latencies *set, size_t group,
				      struct tml_rows *rows)
{
	const struct tml_latency *latency = &set->groups.data[group];
	TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
	for (unsigned bucket = tml_bit_width(latency->min_ns);
	     bucket <= tml_bit_width(latency->max_ns); bucket++) {
		uint64_t count = *bucket_of(set, group, bucket);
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
	bool has_any = latency.count, leads = has_any && leader_of(set, group) == group;
	const struct tml_cell row[TML_LATENCY_COLUMN_COUNT] = {
		tml_cell_uint(latency.count),
		tml_cell_uint(latency.total_ns),
		tml_cell_if(has_any, tml_cell_uint(latency.min_ns)),
		tml_cell_if(has_any, tml_cell_uint(latency.total_ns / TML_MAX(latency.count, 1))),
		tml_cell_if(leads, tml_cell_uint(latency.percentiles_ns[0])),
		tml_cell_if(leads, tml_cell_uint(latency.percentiles_ns[1])),
		tml_cell_if(leads, tml_cell_uint(latency.percentiles_ns[2])),
		tml_cell_if(has_any, tml_cell_uint(latency.max_ns)),
		tml_cell_if(has_any, tml_cell_int(latency.max_start_ns)),
		tml_cell_uint(latency.incomplete),
		has_any ? histogram_cell(set, group, rows) : TML_NULL_CELL,
	};
	memcpy(cells, row, sizeof(row));
}
