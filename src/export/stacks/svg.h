/** The flame graph of one profile. */
#pragma once

#include "model/request.h"
#include "model/source.h"
#include "write/output.h"

/** Writes it as an element for an HTML page, with no script. @p source has sampled stacks. */
struct tml_error *tml_svg_write_still(const struct tml_source *source,
				      const struct tml_request *request, struct tml_output *out);
