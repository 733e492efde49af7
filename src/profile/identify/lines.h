/** Between offsets in UTF-8 and the positions that V8 and source maps use. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "base/vec.h"

/** Both count from 0, and a column counts UTF-16 units. Lines end as ECMAScript says. */
struct tml_position {
	uint32_t line, column;
};

static inline int tml_position_compare(struct tml_position a, struct tml_position b)
{
	return a.line != b.line ? TML_COMPARE(a.line, b.line) : TML_COMPARE(a.column, b.column);
}

struct tml_mark {
	uint32_t offset;
	struct tml_position position;
};

/** A zeroed one may be released. */
struct tml_lines {
	struct tml_text text;
	TML_VEC(struct tml_mark) marks; /**< Evenly spaced, as a line may be megabytes long. */
};

/** @p text is borrowed, and is shorter than 4 GiB. */
struct tml_error *tml_lines_init(struct tml_lines *lines, struct tml_text text);

/** False if the text has no such position. The end of a line is one. */
bool tml_lines_offset(const struct tml_lines *lines, struct tml_position position, uint32_t *ret);

struct tml_position tml_lines_position(const struct tml_lines *lines, uint32_t offset);

void tml_lines_deinit(struct tml_lines *lines);
