// The legend is two parts of the history, whose extents are its only attributes: a word for each.
#include "chart/legend.h"

#include "history/reader.h"

enum {
	ROW_NUMBERS = 9
};

struct extents {
	struct tml_extent rows, lanes;
};

enum {
	WORD_COUNT = sizeof(struct extents) / sizeof(uint64_t)
};

enum tml_piece_kind tml_lane_kind(const struct tml_legend *legend, uint64_t key)
{
	enum tml_row_type type = legend->rows.data[tml_lane_row(key)].type;
	if (type == TML_ROW_EVENTS || tml_lane_slot(key) >= TML_SLOT_WOKEN)
		return TML_PIECE_MARK;
	if (type == TML_ROW_RATES)
		return TML_PIECE_RATE;
	return type == TML_ROW_PLOT ? TML_PIECE_LEVEL : TML_PIECE_STATE;
}

static int compare_holders(const void *left, const void *right, void *rows)
{
	const struct tml_row *a = (struct tml_row *)rows + *(const uint32_t *)left;
	const struct tml_row *b = (struct tml_row *)rows + *(const uint32_t *)right;
	if (a->tid != b->tid)
		return TML_COMPARE(a->tid, b->tid);
	return a->since_ns != b->since_ns ? TML_COMPARE(a->since_ns, b->since_ns)
					  : TML_COMPARE(a, b);
}

struct tml_error *tml_legend_list_holders(struct tml_legend *legend)
{
	for (uint32_t row = 0; row < legend->rows.count; row++) {
		if (legend->rows.data[row].type == TML_ROW_THREAD &&
		    !tml_vec_push(&legend->holders, row))
			return tml_error_nomem();
	}
	if (legend->holders.count)
		qsort_r(legend->holders.data, legend->holders.count, sizeof(uint32_t),
			compare_holders, legend->rows.data);
	return NULL;
}

uint32_t tml_legend_holder(const struct tml_legend *legend, int32_t tid, int64_t time_ns)
{
	const uint32_t *holders = legend->holders.data;
	const struct tml_row *rows = legend->rows.data;
	size_t low = 0;
	for (size_t high = legend->holders.count; low < high;) {
		size_t middle = low + (high - low) / 2;
		const struct tml_row *row = &rows[holders[middle]];
		if (row->tid < tid || (row->tid == tid && row->since_ns <= time_ns))
			low = middle + 1;
		else
			high = middle;
	}
	if (low && rows[holders[low - 1]].tid == tid)
		return holders[low - 1];
	return low < legend->holders.count && rows[holders[low]].tid == tid ? holders[low] : 0;
}

size_t tml_legend_seek_lane(const struct tml_legend *legend, uint64_t key)
{
	size_t low = 0;
	for (size_t high = legend->lanes.count; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (legend->lanes.data[middle].key < key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/** An id that is not known is 0. */
static uint64_t id_number(int32_t id)
{
	return id == TML_UNKNOWN_ID ? 0 : tml_zigzag(id) + 1;
}

static int32_t id_of(uint64_t number)
{
	return number ? (int32_t)tml_unzigzag(number - 1) : TML_UNKNOWN_ID;
}

static struct tml_error *save_rows(const struct tml_legend *legend,
				   struct tml_history_writer *writer, struct tml_extent *ret)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf bytes = { 0 };
	tml_vec_each(row, &legend->rows) {
		const uint64_t numbers[ROW_NUMBERS] = {
			row->type,	     row->parent,
			row->name,	     row->unit,
			id_number(row->tid), id_number(row->pid),
			id_number(row->cpu), (uint64_t)row->since_ns,
			row->busy_ns,
		};
		uint8_t *out =
			(uint8_t *)tml_buf_reserve(&bytes, TML_COUNT(numbers) * TML_PVARINT_ROOM);
		if (!out)
			return tml_error_nomem();
		for (size_t i = 0; i < ROW_NUMBERS; i++)
			out = tml_pvarint_put(out, numbers[i]);
		tml_buf_commit(&bytes, (char *)out);
	}
	return tml_history_put_part(writer, tml_buf_text(&bytes), ret);
}

static int compare_lanes(const void *left, const void *right)
{
	const struct tml_lane_entry *a = left, *b = right;
	return TML_COMPARE(a->key, b->key);
}

static struct tml_error *save_lanes(struct tml_legend *legend, struct tml_history_writer *writer,
				    struct tml_extent *ret)
{
	tml_vec_sort(&legend->lanes, compare_lanes);
	size_t size = legend->lanes.count * sizeof(*legend->lanes.data);
	tml_convert_words(legend->lanes.data, size);
	struct tml_error *err = tml_history_put_part(
		writer, (struct tml_text){ (const char *)legend->lanes.data, size }, ret);
	tml_convert_words(legend->lanes.data, size);
	return err;
}

struct tml_error *tml_legend_save(struct tml_legend *legend, struct tml_history_writer *writer)
{
	struct extents extents;
	TML_TRY(save_rows(legend, writer, &extents.rows));
	TML_TRY(save_lanes(legend, writer, &extents.lanes));
	uint64_t words[WORD_COUNT];
	memcpy(words, &extents, sizeof(words));
	for (size_t key = 0; key < WORD_COUNT; key++)
		tml_track_set(writer, tml_track_open(writer, key), 0, words[key]);
	return NULL;
}

static struct tml_error *load_extents(struct tml_history *history, struct extents *ret)
{
	TML_AUTO(tml_history_cursor_drop) struct tml_history_cursor *cursor = NULL;
	TML_TRY(tml_history_query(history, &(struct tml_key_filter){ .last_key = WORD_COUNT - 1 },
				  (struct tml_range){ 0, 1 }, &cursor));
	uint64_t words[WORD_COUNT] = { 0 };
	for (struct tml_interval word = { .value = 1 }; word.value;) {
		TML_TRY(tml_history_next(cursor, &word));
		if (word.value)
			words[word.key] = word.value;
	}
	memcpy(ret, words, sizeof(words));
	return NULL;
}

static struct tml_error *load_rows(struct tml_history *history, struct tml_extent extent,
				   struct tml_legend *legend)
{
	TML_AUTO(tml_buf_deinit) struct tml_buf bytes = { 0 };
	TML_TRY(tml_history_read_part(history, extent, &bytes));
	for (const uint8_t *pos = (uint8_t *)bytes.data, *end = pos + bytes.size; pos < end;) {
		uint64_t n[ROW_NUMBERS] = { 0 };
		for (size_t i = 0; i < ROW_NUMBERS && pos <= end; i++)
			n[i] = tml_pvarint_get(&pos);
		if (pos > end || n[0] >= TML_ROW_TYPE_COUNT)
			return tml_history_malformed(history);
		const struct tml_row row = { n[0],	     (uint32_t)n[1], (uint32_t)n[2],
					     (uint32_t)n[3], id_of(n[4]),    id_of(n[5]),
					     id_of(n[6]),    (int64_t)n[7],  n[8] };
		if (!tml_vec_push(&legend->rows, row))
			return tml_error_nomem();
	}
	bool is_sound = legend->rows.count >= TML_FIXED_ROW_COUNT;
	tml_vec_each(row, &legend->rows)
		is_sound &= row->parent < legend->rows.count;
	return is_sound ? NULL : tml_history_malformed(history);
}

struct tml_error *tml_legend_load(struct tml_history *history, struct tml_legend *ret)
{
	struct extents extents;
	TML_TRY(load_extents(history, &extents));
	TML_TRY(load_rows(history, extents.rows, ret));
	TML_AUTO(tml_buf_deinit) struct tml_buf bytes = { 0 };
	TML_TRY(tml_history_read_part(history, extents.lanes, &bytes));
	tml_convert_words(bytes.data, bytes.size);
	ret->lanes.count = ret->lanes.capacity = bytes.size / sizeof(*ret->lanes.data);
	ret->lanes.data = (struct tml_lane_entry *)TML_TAKE(bytes.data);
	return tml_legend_list_holders(ret);
}

void tml_legend_deinit(struct tml_legend *legend)
{
	tml_vec_deinit(&legend->rows);
	tml_vec_deinit(&legend->lanes);
	tml_vec_deinit(&legend->holders);
}
