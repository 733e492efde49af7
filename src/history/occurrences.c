// An occurrence is a row of words, each an attribute that is set as it ends: a head, the duration,
// and the record. Occurrences of one scale share attributes, so a query knows how far past its
// range to look for their ends. Those that end together take a row of attributes each.
#include "history/occurrences.h"

#include "base/bytes.h"
#include "base/vec.h"
#include "history/reader.h"

enum {
	HEAD, // twice the record's size plus 2, and a bit that alternates so that it changes
	DURATION,
	FIRST_RECORD_WORD,
};

enum {
	WORD_BITS = 28,
	TIE_BITS = 28,
	WORD_SIZE = sizeof(uint64_t),
	MAX_RECORD_SIZE = 1 << 30,
	// They take no room in the file, so a head could otherwise claim any size.
	MAX_ZERO_WORDS = 16,
};

static uint64_t head_key(uint64_t scale, uint64_t tie)
{
	return (scale << TIE_BITS | tie) << WORD_BITS;
}

/** Returns NULL if memory is short. */
static struct tml_track *track_of(struct tml_occurrence_writer *self, uint64_t key)
{
	struct tml_track *track = tml_map_get_pointer(&self->tracks, key);
	if (track)
		return track;
	track = tml_track_open(self->writer, key);
	return tml_map_set_pointer(&self->tracks, key, track) ? track : NULL;
}

static struct tml_error *set(struct tml_occurrence_writer *self, uint64_t key, uint64_t value)
{
	struct tml_track *track = track_of(self, key);
	if (!track)
		return tml_error_nomem();
	tml_track_set(self->writer, track, self->end_ns, value);
	return NULL;
}

struct tml_error *tml_occurrence_add(struct tml_occurrence_writer *self,
				     struct tml_occurrence occurrence)
{
	if (occurrence.end_ns != self->end_ns) {
		TML_TRY(tml_history_writer_advance(self->writer, occurrence.end_ns));
		self->end_ns = occurrence.end_ns;
		memset(self->tie_counts, 0, sizeof(self->tie_counts));
	}
	struct tml_text record = occurrence.record;
	uint64_t ns = tml_elapsed(occurrence.start_ns, occurrence.end_ns);
	uint64_t scale = tml_bit_width(ns);
	uint64_t tie = self->tie_counts[scale]++, key = head_key(scale, tie);
	// Either limit stands for tens of gigabytes of tracks.
	const struct tml_track *head =
		tie >> TIE_BITS || record.size > MAX_RECORD_SIZE ? NULL : track_of(self, key);
	if (!head)
		return tml_error_nomem();
	TML_TRY(set(self, key + HEAD, (record.size + 1) << 1 | (~head->value & 1)));
	TML_TRY(set(self, key + DURATION, ns));
	for (size_t done = 0; done < record.size; done += WORD_SIZE) {
		uint8_t word[WORD_SIZE] = { 0 };
		memcpy(word, record.data + done, TML_MIN(record.size - done, sizeof(word)));
		TML_TRY(set(self, key + FIRST_RECORD_WORD + done / WORD_SIZE, tml_le64(word)));
	}
	return NULL;
}

void tml_occurrence_writer_deinit(struct tml_occurrence_writer *self)
{
	tml_map_deinit(&self->tracks);
}

/** A query for one word, which keeps pace with the heads. */
struct column {
	struct tml_history_cursor *cursor;
	struct tml_interval next;
};

struct query {
	struct tml_history *history;
	struct tml_range range;
	struct tml_occurrence_visitor visitor;
	struct tml_range ends;		// of the scale at hand
	uint64_t key;			// of the head at hand
	TML_VEC(struct column) columns; // by word
	struct tml_buf record;
};

static void close_columns(struct query *self)
{
	tml_vec_each(column, &self->columns)
		tml_history_cursor_close(TML_TAKE(column->cursor));
}

static void query_deinit(struct query *self)
{
	close_columns(self);
	tml_vec_deinit(&self->columns);
	tml_buf_deinit(&self->record);
}

static struct tml_error *read_word(struct query *self, size_t word, int64_t time_ns, uint64_t *ret)
{
	if (!tml_vec_cover(&self->columns, word))
		return tml_error_nomem();
	struct column *column = &self->columns.data[word];
	if (!column->cursor) {
		const struct tml_key_filter key = { self->key + word,
						    .last_key = self->key + word };
		TML_TRY(tml_history_query(self->history, &key,
					  (struct tml_range){ time_ns, self->ends.end_ns },
					  &column->cursor));
		TML_TRY(tml_history_next(column->cursor, &column->next));
	}
	while (column->next.value && column->next.end_ns <= time_ns)
		TML_TRY(tml_history_next(column->cursor, &column->next));
	*ret = column->next.start_ns <= time_ns ? column->next.value : 0;
	return NULL;
}

static struct tml_error *visit_row(struct query *self, struct tml_interval head)
{
	if (head.key != self->key)
		close_columns(self);
	self->key = head.key;
	uint64_t size = (head.value >> 1) - 1, ns = 0;
	if (size > MAX_RECORD_SIZE)
		return tml_history_malformed(self->history);
	TML_TRY(read_word(self, DURATION, head.start_ns, &ns));
	int64_t start_ns = (int64_t)((uint64_t)head.start_ns - ns);
	if (start_ns >= self->range.end_ns)
		return NULL;
	self->record.size = 0;
	for (size_t done = 0, zero_count = 0; done < size; done += WORD_SIZE) {
		uint64_t word = 0;
		TML_TRY(read_word(self, FIRST_RECORD_WORD + done / WORD_SIZE, head.start_ns,
				  &word));
		if (!word && ++zero_count > MAX_ZERO_WORDS)
			return tml_history_malformed(self->history);
		tml_convert_words(&word, sizeof(word));
		tml_buf_put(&self->record, &word, TML_MIN(size - done, sizeof(word)));
	}
	TML_TRY(tml_buf_check(&self->record));
	const struct tml_occurrence occurrence = { start_ns, head.start_ns,
						   tml_buf_text(&self->record) };
	return self->visitor.visit(self->visitor.context, occurrence);
}

static bool is_head(void *context, uint64_t key)
{
	(void)context;
	return key % (UINT64_C(1) << WORD_BITS) == HEAD;
}

static struct tml_error *visit_scale(struct query *self, uint64_t scale)
{
	uint64_t longest_ns = scale ? UINT64_MAX >> (64 - scale) : 0;
	self->ends = self->range;
	if (__builtin_add_overflow(self->range.end_ns, longest_ns, &self->ends.end_ns))
		self->ends.end_ns = INT64_MAX;
	const struct tml_key_filter heads = { head_key(scale, 0), head_key(scale + 1, 0) - 1,
					      .accepts = is_head };
	TML_AUTO(tml_history_cursor_drop) struct tml_history_cursor *cursor = NULL;
	TML_TRY(tml_history_query(self->history, &heads, self->ends, &cursor));
	for (;;) {
		struct tml_interval head;
		TML_TRY(tml_history_next(cursor, &head));
		if (!head.value)
			return NULL;
		if (head.start_ns > self->range.begin_ns)
			TML_TRY(visit_row(self, head));
	}
}

/** The scale of the longest occurrence, plus 1. Every head still holds at the end of time. */
static struct tml_error *count_scales(struct tml_history *history, uint64_t *ret)
{
	const struct tml_key_filter heads = { 0, head_key(TML_SCALE_COUNT, 0) - 1,
					      .accepts = is_head };
	TML_AUTO(tml_history_cursor_drop) struct tml_history_cursor *cursor = NULL;
	TML_TRY(tml_history_query(history, &heads, (struct tml_range){ INT64_MAX - 1, INT64_MAX },
				  &cursor));
	for (*ret = 0;;) {
		struct tml_interval head;
		TML_TRY(tml_history_next(cursor, &head));
		if (!head.value)
			return NULL;
		*ret = (head.key >> (TIE_BITS + WORD_BITS)) + 1;
	}
}

struct tml_error *tml_occurrences_query(struct tml_history *history, struct tml_range range,
					struct tml_occurrence_visitor visitor)
{
	TML_AUTO(query_deinit) struct query self = { history, range, .visitor = visitor };
	uint64_t scale_count = 0;
	TML_TRY(count_scales(history, &scale_count));
	for (uint64_t scale = 0; scale < scale_count; scale++)
		TML_TRY(visit_scale(&self, scale));
	return NULL;
}
