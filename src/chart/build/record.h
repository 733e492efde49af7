/** The chart as a part of the index. */
#pragma once

#include "kernel/index.h"

/** Its version covers the options and the other files that the chart depends on. */
struct tml_error *tml_chart_part(struct tml_source *source, struct tml_index_part *ret);
