/**
 * A pyramid: a series of intervals, kept so that a picture of any part of it costs what the pixels
 * do. It is a tree whose leaves hold the intervals. Each node above them holds its children's
 * pieces again, but merged wherever neighbours lie within one *cell*: 2^shift nanoseconds, from a
 * multiple of that. A node has the least shift that leaves it few enough pieces, so sparse
 * stretches cost no more room than dense ones.
 */
#pragma once

#include "base/vec.h"
#include "history/format.h"
#include "history/history.h"
#include "history/pyramid/piece.h"

enum {
	TML_PYRAMID_FAN_OUT = 4,
	TML_PYRAMID_NODE_PIECES = 256,
	TML_MAX_SHIFT = 62, /**< One cell then holds all times. */
};

/** A node that is written, and has no parent yet. */
struct tml_pyramid_orphan {
	struct tml_extent extent;
	int64_t start_ns, last_ns;
	size_t first_piece;
	unsigned height, shift;
};

/** Start from `{ writer, kind }`. Its memory grows with the logarithm of the intervals. */
struct tml_pyramid_builder {
	struct tml_history_writer *writer;
	enum tml_piece_kind kind;
	TML_VEC(struct tml_pyramid_orphan) orphans;
	TML_VEC(struct tml_piece) pieces; /**< The orphans', and then those of the open leaf. */
	size_t open_count;
	struct tml_buf bytes;
};

/** @p piece is one interval. It starts no earlier than the last. */
struct tml_error *tml_pyramid_add(struct tml_pyramid_builder *self, const struct tml_piece *piece);

/** The size of the root is 0 if nothing was added. Another pyramid, of any kind, may follow. */
struct tml_error *tml_pyramid_finish(struct tml_pyramid_builder *self, struct tml_extent *ret_root);

void tml_pyramid_builder_deinit(struct tml_pyramid_builder *self);

/**
 * Remembers the children of some nodes of one history, in under 2 MiB, so that a walk need not read
 * the nodes that it only passes through. Views that follow each other share most of those.
 */
struct tml_pyramid_guide;

/** NULL if memory is short. Release it with free(). */
struct tml_pyramid_guide *tml_pyramid_guide_new(void);

struct tml_pyramid {
	struct tml_history *history;
	enum tml_piece_kind kind;
	struct tml_extent root;
	struct tml_pyramid_guide *guide; /**< Or NULL. */
};

/**
 * Visits, by their starts, pieces that stand for just the intervals that touch @p range. A merged
 * one lies in the range, and in one cell of 2^@p shift nanoseconds; with a shift of 0 there are
 * none. It reads a bounded number of
 * pieces for each such cell, and O(log n) nodes besides.
 */
struct tml_error *tml_pyramid_walk(const struct tml_pyramid *pyramid, struct tml_range range,
				   unsigned shift, struct tml_piece_visitor visitor);

/** Counts the marks that touch @p range, from O(log n) nodes. */
struct tml_error *tml_pyramid_count(const struct tml_pyramid *pyramid, struct tml_range range,
				    uint64_t *ret);

/** The mean of the rates over @p range, from O(log n) nodes. */
struct tml_error *tml_pyramid_mean(const struct tml_pyramid *pyramid, struct tml_range range,
				   struct tml_mean *ret);

/**
 * Finds an interval that touches @p range, from O(log n) nodes: one with much time there in the
 * state @p value, or the highest level, or any mark or rate. With a @p value of 0, any state will
 * do.
 * @param[out] ret Its `start_ns` is TML_NO_TIME if there is none.
 */
struct tml_error *tml_pyramid_find(const struct tml_pyramid *pyramid, struct tml_range range,
				   uint64_t value, struct tml_piece *ret);
