/** What the tree parser and the stream share. Nobody else needs it. */
#pragma once

#include <yajl/yajl_parse.h>

#include "base/pool.h"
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

/** yajl, with memory that may run short. It must not move. */
struct tml_json_parser {
	yajl_handle handle;
	struct tml_pool pool;
};

/** Starts from a zeroed @p parser. Release that, whatever the result. */
struct tml_error *tml_json_parser_init(struct tml_json_parser *parser,
				       const yajl_callbacks *callbacks, void *context);

/** Parses one more piece, or with NULL the end. It fails only for want of memory, and for good. */
struct tml_error *tml_json_parser_feed(struct tml_json_parser *parser, const struct tml_text *piece,
				       yajl_status *ret);

/** Why @p parser stopped, with no place. */
struct tml_error *tml_json_syntax_error(struct tml_json_parser *parser);

static inline void tml_json_parser_deinit(struct tml_json_parser *parser)
{
	tml_pool_deinit(&parser->pool);
}
