/** Recording a history, in time order and in bounded memory. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "history/pvarint.h"

struct tml_extent;
struct tml_history_spec;
struct tml_history_writer;
struct tml_packer;

/** The open end of one attribute. Only `value` is for others to read. */
struct tml_track {
	uint64_t value;
	int64_t changed_ns;
	uint8_t *next, *limit; /**< A change fits at `next` while it is below `limit`. */
};

/**
 * Returns the track of @p key, which stays in place until it is released. Never NULL: when memory
 * is short it is a stand-in, and tml_history_writer_advance() tells.
 * A key has one holder at a time; after a release it may be opened again.
 */
struct tml_track *tml_track_open(struct tml_history_writer *writer, uint64_t key);

/** Makes the attribute null from @p time_ns on, and lets the writer forget it. */
void tml_track_release(struct tml_history_writer *writer, struct tml_track *track, int64_t time_ns);

/** Private: makes room for a change at @p time_ns. */
void tml_track_extend(struct tml_history_writer *writer, struct tml_track *track, int64_t time_ns);

/** Records a change, unless it changes nothing. Times never decrease, over all tracks. */
static inline void tml_track_set(struct tml_history_writer *writer, struct tml_track *track,
				 int64_t time_ns, uint64_t value)
{
	if (value == track->value)
		return;
	if (tml_unlikely((uintptr_t)track->next >= (uintptr_t)track->limit)) // both may be NULL
		tml_track_extend(writer, track, time_ns);
	uint8_t *out =
		tml_pvarint_put(track->next, (uint64_t)time_ns - (uint64_t)track->changed_ns);
	track->next = tml_pvarint_put(out, value);
	track->changed_ns = time_ns;
	track->value = value;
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
