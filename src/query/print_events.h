/** `events --format babeltrace` */
#pragma once

#include "model/request.h"
#include "model/source.h"
#include "write/output.h"

/** Writes the first @p limit events that @p request allows. Some may be left for a flush. */
struct tml_error *tml_print_babeltrace(struct tml_source *source, const struct tml_request *request,
				       uint64_t limit, bool is_terminal, struct tml_output *out);
