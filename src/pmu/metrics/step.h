/** What a formula compiles to. Operands are earlier steps, so no walk recurses. */
#pragma once

#include "pmu/metrics/formula.h"

enum tml_operation {
	TML_STEP_CONSTANT,
	TML_STEP_VARIABLE,
	TML_STEP_CHOOSE, /**< `left` if `condition` else `right`. */
	TML_STEP_OR,
	TML_STEP_AND,
	TML_STEP_LESS,
	TML_STEP_AT_MOST,
	TML_STEP_GREATER,
	TML_STEP_AT_LEAST,
	TML_STEP_EQUAL,
	TML_STEP_UNEQUAL,
	TML_STEP_ADD,
	TML_STEP_SUBTRACT,
	TML_STEP_MULTIPLY,
	TML_STEP_DIVIDE,
	TML_STEP_MIN,
	TML_STEP_MAX,
};

struct tml_step {
	enum tml_operation operation;
	uint32_t left, right, condition;
	uint32_t variable;
	bool is_needed;
	struct tml_figure figure; /**< A constant, or the latest result. */
};
