/** Pictures of pyramids: what each pixel shows. */
#pragma once

#include "history/pyramid/pyramid.h"

enum {
	TML_MAX_FILL = 8
};

/**
 * A range cut into columns. Each edge is moved to the nearest edge of a cell, of the largest size
 * that a column can hold, so no merged piece crosses one; the first and the last move outwards.
 */
struct tml_grid {
	uint32_t count; /**< The pixels, or the nanoseconds if there are fewer of those. */
	unsigned shift;
	int64_t *edges_ns; /**< `count` + 1 of them. */
};

/** @p range is not empty, and is within TML_PYRAMID_MAX_NS of 0. @p pixels is not 0. */
struct tml_error *tml_grid_init(struct tml_grid *grid, struct tml_range range, uint32_t pixels);

void tml_grid_deinit(struct tml_grid *grid);

/**
 * The columns from x0 up to x1 look the same.
 *
 * An interval in a state is *wide* if it covers a whole column, and more than a cell. A column that
 * only wide ones touch shows the one at its middle. Any other shows the state that its narrow ones
 * spend most time in, since the wide ones show elsewhere.
 */
struct tml_stroke {
	uint32_t x0, x1;
	union {
		struct {
			uint64_t value;
			/**
			 * 0 for one wide interval. Else how much of each column is in states that
			 * are not quiet, rounded up: 1 to TML_MAX_FILL. A quiet value has the most.
			 */
			uint32_t fill;
		};
		struct {
			/** Of marks, both are how many start in a second; of rates, the mean. */
			double min, max;
		};
	};
};

struct tml_strokes {
	TML_VEC(struct tml_stroke) list;
};

/** Replaces the content of @p strokes. They come from left to right, and none overlap. */
struct tml_error *tml_pyramid_paint(const struct tml_pyramid *pyramid, const struct tml_grid *grid,
				    struct tml_strokes *strokes);

/**
 * Finds an interval that a pixel over @p range shows, as tml_pyramid_find() does.
 * @param range As for a grid.
 */
struct tml_error *tml_pyramid_pick(const struct tml_pyramid *pyramid, struct tml_range range,
				   struct tml_piece *ret);
