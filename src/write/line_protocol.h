/** InfluxDB's line protocol: `MEASUREMENT,TAG=VALUE FIELD=VALUE TIME`. Each appends to a buffer. */
#pragma once

#include "base/buf.h"

struct tml_line_tag {
	const char *key, *value;
};

struct tml_line_field {
	const char *key; /**< It needs no escape. */
	uint64_t value;
};

/**
 * Whether @p name can be a tag's key, or a measurement, and reads back as it is. The protocol has
 * no escape for a backslash or a control character, and a line that starts with `#` is a comment.
 */
bool tml_line_can_name(struct tml_text name, bool is_measurement);

/**
 * Writes the start of a line, which is what identifies a series. It sorts @p tags, whose keys must
 * differ. In a value, a control character becomes a C escape. As in Telegraf, backslashes at the
 * end of a value are left out, and so is a tag whose value is empty.
 */
void tml_line_put_series(struct tml_buf *buf, const char *measurement, struct tml_line_tag *tags,
			 size_t count);

/**
 * Writes the rest of a line, with at least one field.
 * @param is_unsigned If not, values are written as signed, and stop at INT64_MAX.
 */
void tml_line_put_point(struct tml_buf *buf, const struct tml_line_field *fields, size_t count,
			bool is_unsigned, int64_t time_ns);
