/**
 * A schema as one line of text, so that a test is a row of metadata and what it must mean.
 *
 * | outline              | meaning                                                          |
 * |----------------------|------------------------------------------------------------------|
 * | u8 s8 b8 bool8 f32   | numbers; then `be`, `~` if mirrored, `/16` for a base            |
 * | text blob array      | then `[3]`, `[<a]` for register a, or `[0...]` if terminated     |
 * | `@8`                 | an alignment other than 1                                        |
 * | `>a`                 | stored in a register, lettered in order of appearance            |
 * | `!clock`             | a role                                                           |
 * | `(A=0,2-3)`          | labels                                                           |
 * | `<a 0-4:1>`          | a selector, with ranges and their options                        |
 */
#pragma once

#include "base/buf.h"

/** In the text, ' stands for ". */
struct metadata_case {
	const char *name, *text;
	const char *expected; /**< A part of the outline, or of the error's message. */
};

/** Each text, put between @p before and @p after, must be accepted. */
void assert_outlines(const char *before, const char *after, const struct metadata_case *cases,
		     size_t count);

/** Each must be refused with @p code. */
void assert_refusals(const char *before, const char *after, enum tml_error_code code,
		     const struct metadata_case *cases, size_t count);
