/** One line of folded stacks: frames from the root on, joined by semicolons, and then a weight. */
#pragma once

#include "base/text.h"
#include "model/number.h"

enum tml_folded_kind {
	TML_FOLDED_STACK,
	TML_FOLDED_BAD_WEIGHT, /**< Several frames, then figures such as 1,234. */
	TML_FOLDED_COMMENT,    /**< Or a blank line. */
	TML_FOLDED_OTHER,
};

struct tml_folded_line {
	struct tml_text frames;	 /**< Not empty. */
	struct tml_text figures; /**< The weight as it is written. */
	struct tml_number weight;
};

/** @p ret is valid for a stack, and its texts also for a bad weight. */
enum tml_folded_kind tml_folded_parse(struct tml_text line, struct tml_folded_line *ret);
