/**
 * The formulas of Intel's metric files. From the loosest binding to the tightest:
 *
 *	X if C else Y      |      &      < <= > >= == !=      + -      * /      -X
 *
 * and then numbers, #NA, NAME, NAME[BOX], (X), min(X, Y...) and max(X, Y...).
 */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "base/vec.h"

enum {
	TML_FORMULA_MAX_DEPTH = 200,
	TML_ALL_BOXES = -1,
};

/** Why there is no number. */
enum tml_gap {
	TML_GAP_NONE,
	TML_GAP_PENDING, /**< There may yet be one, unlike after any other gap. */
	TML_GAP_INPUT,
	/** An input that a formula may probe: `x >= 0` is false, and any other use has this gap. */
	TML_GAP_OPTIONAL_INPUT,
	TML_GAP_DIVISION_BY_ZERO,
	TML_GAP_OVERFLOW,
	TML_GAP_NOT_APPLICABLE,
};

/** A finite number, or the reason why there is none. Truth is 1 or 0. */
struct tml_figure {
	double number;
	enum tml_gap gap;
	uint32_t input; /**< Whatever the caller set on the input that has the gap. */
};

struct tml_variable {
	struct tml_text name;
	int box; /**< N in NAME[N], or TML_ALL_BOXES. */
};

/** A zeroed one is empty. */
struct tml_formula {
	TML_VEC(struct tml_variable) variables; /**< Each once, in order of first use. */
	TML_VEC(struct tml_step) steps;		/**< Private. */
};

/**
 * @param text Must outlive @p ret. Release that, whatever the result.
 * @return TML_ERROR_FORMAT, with "character N: cause".
 */
struct tml_error *tml_formula_parse(struct tml_text text, struct tml_formula *ret);

/**
 * A gap in a branch that is not taken, or beside an operand that settles `&` or `|`, is harmless.
 * Any other becomes the result's. One thread at a time may evaluate a formula.
 * @param inputs One for each variable.
 */
struct tml_figure tml_formula_evaluate(struct tml_formula *formula,
				       const struct tml_figure *inputs);

/**
 * Finds the variables that can affect the result, whatever numbers take the place of the
 * @p inputs that are pending. Returns the result so far.
 * @param[out] ret One for each variable.
 */
struct tml_figure tml_formula_find_needs(struct tml_formula *formula,
					 const struct tml_figure *inputs, bool *ret);

void tml_formula_deinit(struct tml_formula *formula);
