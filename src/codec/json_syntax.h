/** What the tree parser and the stream share. Nobody else needs it. */
#pragma once

#include <yajl/yajl_parse.h>

#include "codec/json.h"

/** False if the JSON number @p text has a fraction or an exponent, or exceeds 64 bits. */
static inline bool tml_json_read_integer(struct tml_text text, struct tml_integer *ret)
{
	bool minus = text.data[0] == '-';
	uint64_t magnitude = 0;
	for (size_t i = minus; i < text.size; i++) {
		unsigned digit = (unsigned)(text.data[i] - '0');
		if (digit > 9 || !tml_integer_push_digit(&magnitude, 10, digit))
			return false;
	}
	return tml_integer_make(minus, magnitude, ret);
}

/** Why @p parser stopped, with no place. */
static inline struct tml_error *tml_json_syntax_error(yajl_handle parser)
{
	char *message = (char *)yajl_get_error(parser, false, NULL, 0);
	if (!message)
		return tml_error_nomem();
	int size = (int)strlen(message);
	while (size && strchr(".\n", message[size - 1]))
		size--;
	struct tml_error *err = tml_error_new(TML_ERROR_DAMAGED, "JSON %.*s", size, message);
	yajl_free_error(parser, (unsigned char *)message);
	return err;
}
