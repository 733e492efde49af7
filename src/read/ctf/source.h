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

/** Checks the source's counts, once those of @p trace have been added. */
struct tml_error *tml_ctf_check_class_count(const struct tml_source *source,
					    const struct tml_ctf_trace *trace);

/** Fills in the source's recordings and classes, from its prepared traces. */
struct tml_error *tml_ctf_describe(struct tml_ctf_source *ctf);

struct tml_error *tml_ctf_survey(struct tml_source *source, struct tml_range range,
				 struct tml_survey *ret);
struct tml_error *tml_ctf_bounds(struct tml_source *source, struct tml_bounds *ret);
struct tml_error *tml_ctf_open_lanes(struct tml_source *source, const struct tml_lanes_spec *spec,
				     struct tml_lanes **ret);
