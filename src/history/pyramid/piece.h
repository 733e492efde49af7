/** What pyramids are made of: an interval, or neighbouring ones that have been merged. */
#pragma once

#include "base/text.h"
#include "history/pvarint.h"
#include "model/time.h"

/** No time in a pyramid is negative, or above this. */
#define TML_PYRAMID_MAX_NS (INT64_C(1) << 61)

enum tml_piece_kind {
	TML_PIECE_STATE, /**< It has a value, which is not 0. It overlaps no other. */
	TML_PIECE_LEVEL, /**< It has a real number. It overlaps no other. */
	TML_PIECE_MARK,	 /**< It is counted. */
	TML_PIECE_RATE,	 /**< As a level, but it takes time, and several make a mean. */
};

enum {
	/** A bit of a state's value. Such a state is shown only where there is no other. */
	TML_STATE_QUIET = 1,
	TML_PIECE_SHARES = 4,
	TML_POLL_SHARES = 16,
	TML_PIECE_ROOM = (4 + 2 * TML_PIECE_SHARES) * TML_PVARINT_ROOM,
};

struct tml_share {
	uint64_t value, ns;
};

/** A mean over time. A zeroed one is of nothing. */
struct tml_mean {
	double rate;
	uint64_t ns; /**< Gaps do not count: nothing is known of them. */
};

/** @p part is of some time. */
static inline void tml_mean_add(struct tml_mean *mean, struct tml_mean part)
{
	uint64_t ns = mean->ns + part.ns;
	double sum = mean->rate * (double)mean->ns + part.rate * (double)part.ns;
	*mean = (struct tml_mean){ mean->ns ? sum / (double)ns : part.rate, ns };
}

struct tml_piece {
	int64_t start_ns, end_ns; /**< If they are equal, it still touches that nanosecond. */
	bool is_merged;
	uint8_t share_count;
	union {
		struct {
			uint64_t loud_ns; /**< The time in states that are not quiet. */
			struct tml_share shares[TML_PIECE_SHARES];
		};
		struct {
			double min, max;
		};
		struct tml_mean mean;
		struct {
			uint64_t count;
			uint64_t notes[2]; /**< The caller's own. A merged piece has none. */
		};
	};
};

/** The last nanosecond that it touches. */
static inline int64_t tml_piece_last(const struct tml_piece *piece)
{
	return piece->end_ns - (piece->end_ns > piece->start_ns);
}

/** The part of a rate that is in @p range, which holds all of a merged one. */
static inline struct tml_mean tml_piece_mean_in(const struct tml_piece *piece,
						struct tml_range range)
{
	uint64_t inside_ns = tml_range_overlap(range, piece->start_ns, piece->end_ns);
	return (struct tml_mean){ piece->mean.rate, TML_MIN(piece->mean.ns, inside_ns) };
}

/** Makes @p piece, which has its times, one interval in a state. */
static inline void tml_piece_set_state(struct tml_piece *piece, uint64_t value)
{
	uint64_t ns = tml_elapsed(piece->start_ns, piece->end_ns);
	piece->share_count = 1;
	piece->shares[0] = (struct tml_share){ value, ns };
	piece->loud_ns = value & TML_STATE_QUIET ? 0 : ns;
}

/**
 * Finds the states that take the most time, in bounded room, as Misra and Gries find frequent
 * items. Among TML_PIECE_SHARES values it is exact. Among more, no share falls short by over a
 * fifth of the whole, however the polls are merged. It is empty while its `count` is 0.
 */
struct tml_poll {
	size_t count;
	struct tml_share shares[TML_POLL_SHARES];
};

/** Keeps only the TML_PIECE_SHARES greatest. */
void tml_poll_trim(struct tml_poll *poll);

static inline void tml_poll_add(struct tml_poll *poll, struct tml_share share)
{
	if (poll->count && (poll->shares[0].value ^ share.value) & TML_STATE_QUIET) {
		if (share.value & TML_STATE_QUIET)
			return;
		poll->count = 0;
	}
	for (size_t i = 0; i < poll->count; i++) {
		if (poll->shares[i].value == share.value) {
			poll->shares[i].ns += share.ns;
			return;
		}
	}
	if (poll->count == TML_POLL_SHARES)
		tml_poll_trim(poll);
	poll->shares[poll->count++] = share;
}

/** Of the shares from @p first on, the one with the most time; of several, the least value's. */
static inline size_t tml_poll_best(const struct tml_poll *poll, size_t first)
{
	size_t best = first;
	for (size_t i = first + 1; i < poll->count; i++) {
		struct tml_share a = poll->shares[i], b = poll->shares[best];
		best = a.ns + (a.value < b.value) > b.ns ? i : best;
	}
	return best;
}

/** Merges @p count pieces into the first. */
void tml_pieces_merge(enum tml_piece_kind kind, struct tml_piece *pieces, size_t count);

/**
 * Writes at most TML_PIECE_ROOM bytes, and returns their end.
 * @param from_ns The end of the piece before, or 0.
 */
uint8_t *tml_piece_put(uint8_t *out, enum tml_piece_kind kind, const struct tml_piece *piece,
		       int64_t from_ns);

struct tml_piece_visitor {
	/** It returns whether to go on. */
	bool (*visit)(void *context, const struct tml_piece *piece);
	void *context;
};

enum tml_pieces_outcome {
	TML_PIECES_USED_UP,
	TML_PIECES_ENOUGH, /**< One started after the range, or the visitor said so. */
	TML_PIECES_MALFORMED,
};

/** Visits those in @p bytes that touch @p range. It may read TML_BLOCK_HEAD_ROOM bytes more. */
enum tml_pieces_outcome tml_pieces_visit(struct tml_text bytes, enum tml_piece_kind kind,
					 struct tml_range range, struct tml_piece_visitor visitor);
