/** SQL's tokens, as far as we need them to point at a name or to find a number. */
#pragma once

#include "base/buf.h"

enum tml_token_kind {
	TML_TOKEN_END,
	TML_TOKEN_WORD,
	TML_TOKEN_QUOTED_NAME,
	TML_TOKEN_STRING,
	TML_TOKEN_NUMBER,
	TML_TOKEN_SIGN, /**< Any other character; or << or >>. */
};

struct tml_token {
	enum tml_token_kind kind;
	struct tml_text text;
};

/** Removes the first token from @p rest, with the space and the comments before it. */
struct tml_token tml_token_take(struct tml_text *rest);

/** Whether @p token is the word or sign @p text, in any letter case and with no quotes. */
bool tml_token_is(struct tml_token token, const char *text);

/** Whether @p token is @p name, in any letter case and perhaps in quotes. */
bool tml_token_names(struct tml_token token, const char *name);

/** Whether a word may hold @p c. */
bool tml_is_word_character(char c);

/** Appends @p name in double quotes, so that it can only be a name. */
void tml_put_quoted_name(struct tml_buf *buf, const char *name);
