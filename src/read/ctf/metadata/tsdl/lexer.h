/** The tokens of TSDL, one at a time. A lexer is a value: to look ahead, advance a copy. */
#pragma once

#include "base/text.h"

/** Any other character is a token whose kind is that character. */
enum tml_tsdl_token {
	TML_TSDL_END = 256,
	TML_TSDL_WORD,
	TML_TSDL_NUMBER,
	TML_TSDL_STRING,
	TML_TSDL_BIND,	   /**< := */
	TML_TSDL_ELLIPSIS, /**< ... */
	TML_TSDL_BAD_NUMBER,
	TML_TSDL_CUT_OFF, /**< The text ends inside a token or a comment. */
};

/** Start from `{ .text = { data, 0 }, .end = data + size }`, and advance. */
struct tml_tsdl_lexer {
	int token;
	struct tml_text text; /**< Of the token. The next one is sought after it. */
	uint64_t number;
	const char *end;
};

void tml_tsdl_advance(struct tml_tsdl_lexer *lexer);

/** Writes what a STRING token stands for, which is shorter than it, and returns the size. */
size_t tml_tsdl_unquote(struct tml_text token, char *out);
