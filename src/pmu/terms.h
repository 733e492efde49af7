/** Values for the fields of a PMU, as in "event=0xc0,inv". */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"

// Names of fields that no file of sysfs can have.
#define TML_TERM_THRESHOLD                                                                    \
	"/threshold"		    /**< `cmask`, `thresh` or `threshold`, as the PMU has it. \
				     */
#define TML_TERM_FILTER1 "/filter1" /**< The upper half of config1. */

struct tml_term {
	const char *name;
	const char *text; /**< The value as it was written. NULL: there was none, which means 1. */
	uint64_t value;
	bool replaces; /**< Else it is ORed into what the field holds. */
};

struct tml_terms {
	TML_VEC(struct tml_term) list;
};

/** Reads a decimal, or 0x and hex digits, and advances @p pos. False beyond 64 bits. */
bool tml_take_number(const char **pos, uint64_t *ret);

/** Cuts the white space around @p text, in place. */
char *tml_trim(char *text);

/** The same, and a pair of such quotes. */
char *tml_trim_quoted(char *text, char quote);

/** Appends the terms in @p text, which it cuts up. Only the value of `name` is not a number. */
struct tml_error *tml_terms_parse(char *text, struct tml_terms *terms);

/** The error for @p text as the value of @p name. */
TML_NEW_ERROR struct tml_error *tml_term_not_a_number(const char *name, const char *text);
