/**
 * Tells which things of several runs are the same. A thing has a name, which must be equal, and
 * hints, such as the parts of a path. Hints count, in order, only until no run has two things that
 * agree so far. So a function matches wherever it was built, and its namesakes still stay apart.
 */
#pragma once

#include "base/error.h"
#include "base/intern.h"

/** A name and its first hints. */
struct tml_prefix {
	uint32_t shorter;
	uint32_t run, thing; /**< The last thing that starts with it. */
	bool is_ambiguous;
};

/** A zeroed one is empty. Like a tml_buf, it remembers failure; the adders then return 0. */
struct tml_matcher {
	struct tml_intern texts;
	struct tml_map longer; /**< From a prefix and a text to the prefix that they make. */
	TML_VEC(struct tml_prefix) prefixes; /**< By id. */
	bool failed;
};

/** Returns the id of @p prefix followed by @p text. A thing's name follows prefix 0. */
uint32_t tml_matcher_extend(struct tml_matcher *matcher, uint32_t prefix, struct tml_text text);

/** Extends @p prefix by the parts of two paths in turn, from their ends. Either may be empty. */
uint32_t tml_matcher_extend_by_paths(struct tml_matcher *matcher, uint32_t prefix,
				     struct tml_text first, struct tml_text second);

/** Notes that @p run has a thing which ends with @p prefix, and returns its id. Go run by run. */
uint32_t tml_matcher_add(struct tml_matcher *matcher, uint32_t prefix, size_t run);

/** Once all are added: a number that things share if they match, up to `prefixes.count`. */
uint32_t tml_matcher_match(const struct tml_matcher *matcher, uint32_t thing);

void tml_matcher_deinit(struct tml_matcher *matcher);

/** Removes the last part of @p path, and returns it. */
struct tml_text tml_path_take_last(struct tml_text *path);
