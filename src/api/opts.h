/** Taking over what a caller's options hold. */
#pragma once

#include "base/arena.h"
#include "model/options.h"
#include "model/request.h"

/**
 * Copies @p theirs, which starts with its size or is NULL, into the @p size bytes at @p ret.
 * Members that the caller does not know of are zero, and so must be those that we do not.
 */
struct tml_error *tml_opts_read(const void *theirs, size_t size, void *ret);

/** Owns copies. A zeroed one is empty. It remembers failure, so check it once. */
struct tml_copies {
	struct tml_arena arena;
	bool failed;
};

/** Each accepts NULL. */
const char *tml_copy_string(struct tml_copies *copies, const char *string);
struct tml_strings tml_copy_list(struct tml_copies *copies, const char *const *list);
struct tml_glob_list tml_copy_globs(struct tml_copies *copies, const char *const *list);
struct tml_id_list tml_copy_ids(struct tml_copies *copies, const int64_t *ids, size_t count);

static inline struct tml_error *tml_copies_check(const struct tml_copies *copies)
{
	return copies->failed ? tml_error_nomem() : NULL;
}

static inline size_t tml_list_count(const char *const *list)
{
	size_t count = 0;
	while (list && list[count])
		count++;
	return count;
}

/** An option that applies only to some inputs or questions. */
struct tml_option_use {
	const char *flag;
	bool is_given, applies;
};

/** Refuses the first that is given and does not apply to @p what, so that none is ignored. */
struct tml_error *tml_option_uses_check(const struct tml_option_use *uses, size_t count,
					const char *what);
