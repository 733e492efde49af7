/** Output that is compressed on its way. */
#pragma once

#include <zlib.h>

#include "write/output.h"

/** Start from `{ .out = out }`. It must not move after tml_gzip_open(). */
struct tml_gzip {
	struct tml_output *out;
	struct tml_buf buf; /**< Append here, and drain now and then. */
	z_stream stream;
};

struct tml_error *tml_gzip_open(struct tml_gzip *gzip);

/** Compresses what waits, if that is much. */
struct tml_error *tml_gzip_drain(struct tml_gzip *gzip);

/** Ends the stream. Its owner still flushes `out`. */
struct tml_error *tml_gzip_finish(struct tml_gzip *gzip);

void tml_gzip_close(struct tml_gzip *gzip);
