#include <math.h>

#include "pmu/metrics/step.h"

static struct tml_figure figure_of(double number)
{
	// Adding zero turns -0 into 0.
	return isfinite(number) ? (struct tml_figure){ .number = number + 0.0 }
				: (struct tml_figure){ .gap = TML_GAP_OVERFLOW };
}

static double calculate(enum tml_operation operation, double a, double b)
{
	switch (operation) {
	case TML_STEP_OR:
		return a != 0 || b != 0;
	case TML_STEP_AND:
		return a != 0 && b != 0;
	case TML_STEP_LESS:
		return a < b;
	case TML_STEP_AT_MOST:
		return a <= b;
	case TML_STEP_GREATER:
		return a > b;
	case TML_STEP_AT_LEAST:
		return a >= b;
	case TML_STEP_EQUAL:
		return a == b;
	case TML_STEP_UNEQUAL:
		return a != b;
	case TML_STEP_ADD:
		return a + b;
	case TML_STEP_SUBTRACT:
		return a - b;
	case TML_STEP_MULTIPLY:
		return a * b;
	case TML_STEP_DIVIDE:
		return a / b;
	case TML_STEP_MIN:
		return TML_MIN(a, b);
	default:
		return TML_MAX(a, b);
	}
}

static bool is_true(struct tml_figure figure)
{
	return !figure.gap && figure.number != 0;
}

static bool is_zero(struct tml_figure figure)
{
	return !figure.gap && figure.number == 0;
}

static struct tml_figure combine(enum tml_operation operation, struct tml_figure a,
				 struct tml_figure b)
{
	if (operation == TML_STEP_OR && (is_true(a) || is_true(b)))
		return figure_of(1);
	if (operation == TML_STEP_AND && (is_zero(a) || is_zero(b)))
		return figure_of(0);
	// What is pending may yet settle & or |, but cannot fill the gap of a sum.
	if (a.gap && b.gap && (a.gap == TML_GAP_PENDING) != (b.gap == TML_GAP_PENDING)) {
		bool may_settle = operation == TML_STEP_OR || operation == TML_STEP_AND;
		return (a.gap == TML_GAP_PENDING) == may_settle ? a : b;
	}
	if (a.gap || b.gap)
		return a.gap ? a : b;
	if (operation == TML_STEP_DIVIDE && is_zero(b))
		return (struct tml_figure){ .gap = TML_GAP_DIVISION_BY_ZERO };
	return figure_of(calculate(operation, a.number, b.number));
}

static bool is_failed_probe(const struct tml_step *steps, const struct tml_step *step)
{
	const struct tml_step *left = &steps[step->left], *right = &steps[step->right];
	return step->operation == TML_STEP_AT_LEAST && left->operation == TML_STEP_VARIABLE &&
	       left->figure.gap == TML_GAP_OPTIONAL_INPUT &&
	       right->operation == TML_STEP_CONSTANT && is_zero(right->figure);
}

static struct tml_figure take_step(const struct tml_step *steps, const struct tml_step *step,
				   const struct tml_figure *inputs)
{
	struct tml_figure left = steps[step->left].figure, right = steps[step->right].figure;
	struct tml_figure condition = steps[step->condition].figure;
	switch (step->operation) {
	case TML_STEP_CONSTANT:
		return step->figure;
	case TML_STEP_VARIABLE:
		return inputs[step->variable];
	case TML_STEP_CHOOSE:
		return condition.gap ? condition : is_true(condition) ? left : right;
	default:
		return is_failed_probe(steps, step) ? figure_of(0)
						    : combine(step->operation, left, right);
	}
}

struct tml_figure tml_formula_evaluate(struct tml_formula *formula, const struct tml_figure *inputs)
{
	tml_vec_each(step, &formula->steps)
		step->figure = take_step(formula->steps.data, step, inputs);
	return formula->steps.data[formula->steps.count - 1].figure;
}

static void need_operands(struct tml_step *steps, const struct tml_step *step)
{
	bool needs_left = true, needs_right = true;
	if (step->operation == TML_STEP_CHOOSE) {
		struct tml_step *condition = &steps[step->condition];
		condition->is_needed = true;
		needs_left = !is_zero(condition->figure);
		needs_right = !is_true(condition->figure);
	}
	steps[step->left].is_needed = needs_left;
	steps[step->right].is_needed = needs_right;
}

struct tml_figure tml_formula_find_needs(struct tml_formula *formula,
					 const struct tml_figure *inputs, bool *ret)
{
	struct tml_step *steps = formula->steps.data;
	size_t count = formula->steps.count;
	struct tml_figure result = tml_formula_evaluate(formula, inputs);
	for (size_t i = 0; i < formula->variables.count; i++)
		ret[i] = false;
	for (size_t i = 0; i < count; i++)
		steps[i].is_needed = i + 1 == count;
	for (size_t i = count; i-- > 0;) {
		if (!steps[i].is_needed || steps[i].operation == TML_STEP_CONSTANT)
			continue;
		if (steps[i].operation == TML_STEP_VARIABLE)
			ret[steps[i].variable] = true;
		else
			need_operands(steps, &steps[i]);
	}
	return result;
}
