/** JSON as a tree, with exact integers and the place of each value. */
#pragma once

#include "base/arena.h"
#include "codec/document.h"
#include "codec/integer.h"

enum {
	TML_JSON_MAX_DEPTH = 512
};

/** How the message ends when the text is good so far, but incomplete. */
#define TML_JSON_ENDS_EARLY "the JSON text ends early"

enum tml_json_kind {
	TML_JSON_NULL,
	TML_JSON_BOOL,
	TML_JSON_INTEGER,
	TML_JSON_NUMBER, /**< It has a fraction or an exponent, or exceeds 64 bits. */
	TML_JSON_STRING,
	TML_JSON_ARRAY,
	TML_JSON_OBJECT,
};

struct tml_json {
	enum tml_json_kind kind;
	/** In the document: of a scalar's last byte, or of an opening bracket. */
	size_t offset;
	const char *key;       /**< If this is a member of an object. Keys may repeat. */
	struct tml_json *next; /**< In the same array or object. */
	union {
		bool truth;
		struct tml_integer integer;
		struct tml_text text; /**< A STRING, or a NUMBER as written. A NUL follows it. */
		struct {
			struct tml_json *first;
			size_t count;
		};
	};
};

/**
 * Parses the one value that fills the bytes [@p begin, @p end) of @p document.
 * @param[out] ret Lives in @p arena.
 * @return TML_ERROR_DAMAGED or _FORMAT with file, line and cause. The caller adds the remedy.
 */
struct tml_error *tml_json_parse(const struct tml_document *document, size_t begin, size_t end,
				 struct tml_arena *arena, struct tml_json **ret);

/** The same for all of @p document, which may have comments as in JavaScript. */
struct tml_error *tml_json_parse_commented(const struct tml_document *document,
					   struct tml_arena *arena, struct tml_json **ret);

/** "an integer", "a string"... */
const char *tml_json_kind_name(enum tml_json_kind kind);

/** The first member of that name, or NULL. @p object may be NULL, or of any kind. */
const struct tml_json *tml_json_get(const struct tml_json *object, const char *key);

/** Reads a number of either kind as tml_fixed_parse() does. */
bool tml_json_fixed(const struct tml_json *number, int places, __int128 *ret);
