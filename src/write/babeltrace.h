/** Events as `babeltrace2 --clock-seconds --no-delta` 2.1 prints them, byte for byte. */
#pragma once

#include "base/arena.h"
#include "base/buf.h"
#include "model/source.h"

/** Set `source`, and zero the rest. */
struct tml_babeltrace_printer {
	const struct tml_source *source;
	const struct tml_line_piece **lines; /**< By class, each prepared on first use. */
	uint64_t edition;		     /**< Of the source, when they were. */
	struct tml_arena arena;
	/** The start of the last time's second, and its text up to the decimal point. */
	int64_t second_ns;
	char seconds[16];
	size_t seconds_size;
};

/** Appends the line of @p event, whose fields are at @p values. */
void tml_babeltrace_print(struct tml_babeltrace_printer *printer, struct tml_buf *buf,
			  const struct tml_event *event, const union tml_value *values);

void tml_babeltrace_printer_deinit(struct tml_babeltrace_printer *printer);
