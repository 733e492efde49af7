/** The flame graph of one profile. */
#pragma once

#include "export/stacks/picture.h"

/** @p source has sampled stacks. */
struct tml_error *tml_svg_draw(const struct tml_source *source, const struct tml_request *request,
			       struct tml_medium medium);
