/** The differential flame graph. */
#pragma once

#include "export/stacks/picture.h"
#include "query/diff/tree.h"

/**
 * @param runs Those that @p tree compares, for the title. To be inverted, it has one a side.
 */
struct tml_error *tml_diff_svg_draw(const struct tml_diff_tree *tree, struct tml_diff_runs runs,
				    struct tml_medium medium);

/** Writes it as SVG, and flushes. */
struct tml_error *tml_diff_svg_write(struct tml_diff_runs runs, struct tml_output *out);
