/** Where the boxes of a flame graph go. */
#pragma once

#include "export/stacks/outline.h"

enum {
	TML_FLAME_MAX_BOXES = 10000,
	TML_FLAME_MAX_DEPTH = 1000,
	TML_FLAME_MAX_PARTS = 1000000, /**< No box is narrower than one such part of the whole. */
};

struct tml_box {
	__int128 left, width; /**< A width sums weights without their signs. */
	__int128 self, total;
	uint32_t function; /**< 0 for the first box, which spans all. */
	uint32_t depth;
	uint32_t branch; /**< Its index in the outline. */
};

/** A zeroed one may be released. */
struct tml_flame {
	struct tml_tree tree;	       /**< Empty if it was laid out from an outline. */
	TML_VEC(struct tml_box) boxes; /**< Each is followed by its callees, in order of name. */
	uint32_t depth;		       /**< The greatest. */
	uint64_t too_deep, too_narrow; /**< How many frames have no box. */
};

struct tml_error *tml_flame_init(struct tml_flame *flame, const struct tml_source *source,
				 const struct tml_request *request, bool is_inverted);

/**
 * Reverses each stack of @p outline, so that the functions which were sampled come first, above
 * their callers. A stack is cut short where it becomes too narrow or too deep to get a box.
 */
struct tml_error *tml_flame_invert(struct tml_outline *outline);

/** Fills the zeroed @p flame from an @p outline whose labels are functions of @p stacks. */
struct tml_error *tml_flame_lay_out(struct tml_flame *flame, const struct tml_stacks *stacks,
				    const struct tml_outline *outline);

void tml_flame_deinit(struct tml_flame *flame);
