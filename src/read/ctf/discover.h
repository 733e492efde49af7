/** Finding the traces among an input's files. */
#pragma once

#include "model/source.h"
#include "read/ctf/trace.h"

struct tml_ctf_traces {
	TML_VEC(struct tml_ctf_trace) list;
	struct tml_file
		given; /**< Stands for the option `metadata`, if it has a path. Not to be read. */
};

/**
 * Parses each folder's metadata, and joins the folders that are chunks of one trace. The traces
 * come in the order that breaks ties between events. Release @p ret whatever the result.
 */
struct tml_error *tml_ctf_discover(const struct tml_input *input, const struct tml_options *options,
				   struct tml_ctf_traces *ret);

void tml_ctf_traces_deinit(struct tml_ctf_traces *traces);
