/** The differential flame graph. */
#pragma once

#include "query/diff/runs.h"
#include "write/output.h"

/** Writes it as SVG, and flushes. */
struct tml_error *tml_diff_svg_write(struct tml_diff_runs runs, struct tml_output *out);
