/** Recording a history, in time order and in bounded memory. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "history/pvarint.h"

struct tml_extent;
struct tml_history_spec;
struct tml_packer;

enum {
	TML_MAX_FAMILY_SIZE = 7,
	TML_CHANGE_ROOM = 2 * TML_PVARINT_ROOM,
};

/** Private: as much of a writer as tml_track_set() needs. */
struct tml_history_writer {
	uint8_t *chunks; /**< The open segment's changes. They move as they grow. */
};

/**
 * The open end of one attribute. Only `value` is for others to read. Most attributes seldom change,
 * so the time of the last change is not here, but at `end`.
 */
struct tml_track {
	uint64_t value;
	uint32_t next, end; /**< The room for changes, in `chunks`. */
};

/**
 * Returns a family: the tracks of @p count keys, @p key_step apart, which cost less than each
 * alone. They stay in place until they are released. Never NULL: when memory is short they are
 * stand-ins, and tml_history_writer_advance() tells. No other key lies among a family's. It has one
 * holder at a time; after a release the same family may be opened again.
 */
struct tml_track *tml_tracks_open(struct tml_history_writer *writer, uint64_t first_key,
				  uint32_t key_step, size_t count);

static inline struct tml_track *tml_track_open(struct tml_history_writer *writer, uint64_t key)
{
	return tml_tracks_open(writer, key, 0, 1);
}

/** Makes a family's attributes null from @p time_ns on, and lets the writer forget them. */
void tml_tracks_release(struct tml_history_writer *writer, struct tml_track *tracks,
			int64_t time_ns);

/** Private: makes room for a change at @p time_ns. */
void tml_track_extend(struct tml_history_writer *writer, struct tml_track *track, int64_t time_ns);

/** Records a change, unless it changes nothing. Times never decrease, over all tracks. */
static inline void tml_track_set(struct tml_history_writer *writer, struct tml_track *track,
				 int64_t time_ns, uint64_t value)
{
	if (value == track->value)
		return;
	if (tml_unlikely(track->end - track->next < TML_CHANGE_ROOM))
		tml_track_extend(writer, track, time_ns);
	uint8_t *chunks = writer->chunks, *out = chunks + track->next;
	int64_t *changed_ns = (int64_t *)(chunks + track->end);
	uint64_t delay_ns = (uint64_t)time_ns - (uint64_t)*changed_ns;
	*changed_ns = time_ns;
	track->value = value;
	track->next = (uint32_t)(tml_pvarint_put(tml_pvarint_put(out, delay_ns), value) - chunks);
}

/**
 * Call it every few thousand changes: it writes a segment when one is due, and returns any failure
 * since the last call. All changes so far are before @p time_ns, and no later one will be.
 */
struct tml_error *tml_history_writer_advance(struct tml_history_writer *writer, int64_t time_ns);

/** Writes a part of the caller's own at once. Only with its extent can it be found again. */
struct tml_error *tml_history_put_part(struct tml_history_writer *writer, struct tml_text bytes,
				       struct tml_extent *ret);

/** Writes the rest, and @p appendix, which is the caller's own data. Values last for ever after. */
struct tml_error *tml_history_writer_finish(struct tml_history_writer *writer,
					    struct tml_text appendix);

/** Private: runs the builder of @p spec, with a writer that feeds @p packer. */
struct tml_error *tml_history_write(const struct tml_history_spec *spec, struct tml_packer *packer);
