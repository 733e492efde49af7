/** Data streams: the files of a trace, grouped and put in time order. */
#pragma once

#include "read/ctf/extent.h"

struct tml_ctf_stream {
	const struct tml_ctf_trace *trace;
	struct tml_ctf_packet first_packet; /**< The first sound one. If none, it has no channel. */
	struct tml_ctf_extents extents;	    /**< At least one. */
};

struct tml_ctf_streams {
	TML_VEC(struct tml_ctf_stream) list;
};

/** Appends the streams of @p trace, by class and then by id. @p granule is for their extents. */
struct tml_error *tml_ctf_streams_add(struct tml_ctf_streams *streams,
				      const struct tml_ctf_trace *trace,
				      const struct tml_input *input, uint64_t granule,
				      const struct tml_monitor *monitor);

void tml_ctf_streams_deinit(struct tml_ctf_streams *streams);

/** The extents [first, end) of a stream. */
struct tml_ctf_span {
	const struct tml_ctf_stream *stream;
	size_t first, end;
};

/** Finds, by bisection, the extents that may hold events in @p range. */
struct tml_error *tml_ctf_stream_seek(const struct tml_ctf_stream *stream, struct tml_range range,
				      struct tml_ctf_span *ret);

uint64_t tml_ctf_span_size(struct tml_ctf_span span);
