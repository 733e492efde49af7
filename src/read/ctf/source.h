/** A source of CTF traces, for the reader's own files. */
#pragma once

#include "read/ctf/discover.h"
#include "read/ctf/stream.h"

struct tml_ctf_source {
	struct tml_source source;
	struct tml_ctf_traces traces;
	struct tml_ctf_streams streams;
	struct tml_arena arena;
};

/** How much of a stream to read at once: large for the system call, small for the L2 cache. */
enum {
	TML_CTF_WINDOW_SIZE = 128 << 10
};

struct tml_error *tml_ctf_survey(struct tml_source *source, struct tml_range range,
				 struct tml_survey *ret);
struct tml_error *tml_ctf_bounds(struct tml_source *source, struct tml_bounds *ret);
struct tml_error *tml_ctf_open_lanes(struct tml_source *source, const struct tml_lanes_spec *spec,
				     struct tml_lanes **ret);
