/** What a formula compiles to. Operands are earlier steps, so no walk recurses. */
#pragma once

#include "pmu/metrics/formula.h"

enum tml_operation {
	TML_OP_CONSTANT,
	TML_OP_VARIABLE,
	TML_OP_CHOOSE, /**< `left` if `condition` else `right`. */
	TML_OP_OR,
	TML_OP_AND,
	TML_OP_LESS,
	TML_OP_AT_MOST,
	TML_OP_GREATER,
	TML_OP_AT_LEAST,
	TML_OP_EQUAL,
	TML_OP_UNEQUAL,
	TML_OP_ADD,
	TML_OP_SUBTRACT,
	TML_OP_MULTIPLY,
	TML_OP_DIVIDE,
	TML_OP_MIN,
	TML_OP_MAX,
};

struct tml_step {
	enum tml_operation operation;
	uint32_t left, right, condition;
	uint32_t variable;
	bool is_needed;
	struct tml_figure figure; /**< A constant, or the latest result. */
};
