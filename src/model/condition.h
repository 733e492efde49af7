/** "NAME OP VALUE": a test of a column or an event field. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/text.h"

enum tml_operator {
	TML_OP_EQUAL,
	TML_OP_NOT_EQUAL,
	TML_OP_LESS,
	TML_OP_LESS_EQUAL,
	TML_OP_GREATER,
	TML_OP_GREATER_EQUAL,
	TML_OP_GLOB,
};

struct tml_condition {
	const char *name;
	enum tml_operator op;
	const char *text; /**< The value as typed, less any quotes around it. */
	/**
	 * Whether it reads as a number: decimal, 0x hexadecimal, with a fraction or an exponent, or
	 * with a unit of time, which gives nanoseconds.
	 */
	bool is_number;
	bool is_time; /**< It is such a number, with such a unit. */
	bool is_integer;
	__int128 integer; /**< If `is_integer`. It is exact over int64_t and uint64_t. */
	double real;	  /**< If `is_number`. */
};

/** Parses @p typed, keeping its strings in @p arena. A malformed one is TML_ERROR_USAGE. */
struct tml_error *tml_condition_parse(const char *typed, struct tml_arena *arena,
				      struct tml_condition *ret);

/** A number meets no condition whose value is not a number, but for != and a glob on its digits. */
bool tml_condition_holds_integer(const struct tml_condition *condition, __int128 value);
bool tml_condition_holds_real(const struct tml_condition *condition, double value);

/** For an integer that is @p shown in another base. A glob is on that, in any letter case. */
bool tml_condition_holds_shown(const struct tml_condition *condition, __int128 value,
			       const char *shown);

/** Compares by bytes, or matches the glob. */
bool tml_condition_holds_text(const struct tml_condition *condition, struct tml_text value);
