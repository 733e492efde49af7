/** The constructs around a point in a walk. Each becomes a part once it holds a function. */
#pragma once

#include "profile/identify/keys.h"
#include "profile/identify/structure.h"

/** How a part is named after its `word`. */
enum tml_naming {
	TML_NAMING_PLAIN,     /**< {scope:(then)} */
	TML_NAMING_NUMBERED,  /**< {scope:(if:0)} */
	TML_NAMING_UNIQUE,    /**< {class:KEY}, the same when repeated */
	TML_NAMING_KEYED,     /**< {method:KEY}, {method:KEY:1}; anonymous with no key */
	TML_NAMING_HASHED,    /**< {scope:(case:HASH)} */
	TML_NAMING_NAMESPACE, /**< {scope:(namespace:A.B:0)} */
	TML_NAMING_BROKEN,    /**< A syntax error. */
};

struct tml_code_scope {
	const char *word;
	enum tml_naming naming;
	bool is_code; /**< A function, a class or a static block, and so a part in any case. */
	bool is_static;
	TSNode key;
	const char *name;    /**< If not NULL, it stands for the key. */
	uint32_t begin, end; /**< In the tree's offsets. */
	uint32_t part;
};

/** Start with `parsed` and `structure`, which has its root. */
struct tml_scopes {
	const struct tml_parsed *parsed;
	struct tml_structure *structure;
	TML_VEC(struct tml_code_scope) open;
	size_t named_count; /**< The outermost so many are parts. */
	struct tml_buf text;
};

void tml_scopes_open(struct tml_scopes *scopes, struct tml_code_scope scope);

/** Closes those that have ended at @p offset. */
static inline void tml_scopes_close(struct tml_scopes *scopes, uint32_t offset)
{
	while (scopes->open.count && scopes->open.data[scopes->open.count - 1].end <= offset)
		scopes->open.count--;
	scopes->named_count = TML_MIN(scopes->named_count, scopes->open.count);
}

void tml_scopes_deinit(struct tml_scopes *scopes);
