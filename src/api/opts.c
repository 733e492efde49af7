#include "api/opts.h"

struct tml_error *tml_opts_read(const void *theirs, size_t size, void *ret)
{
	memset(ret, 0, size);
	if (!theirs)
		return NULL;
	size_t their_size;
	memcpy(&their_size, theirs, sizeof(their_size));
	if (!their_size || their_size % sizeof(size_t))
		return tml_error_new(TML_ERROR_USAGE,
				     "the options have a size of %zu; set it to their sizeof",
				     their_size);
	for (size_t i = size; i < their_size; i++) {
		if (((const char *)theirs)[i])
			return tml_error_new(TML_ERROR_USAGE,
					     "the option at byte %zu is newer than libtracemill "
					     "%s; upgrade it, or leave that zero",
					     i, TML_VERSION);
	}
	memcpy(ret, theirs, TML_MIN(size, their_size));
	return NULL;
}

static void *allocate(struct tml_copies *copies, size_t count, size_t size)
{
	void *room = count ? tml_arena_array(&copies->arena, count, size) : NULL;
	copies->failed |= count && !room;
	return room;
}

const char *tml_copy_string(struct tml_copies *copies, const char *string)
{
	const char *copy = string ? tml_arena_strdup(&copies->arena, string) : NULL;
	copies->failed |= string && !copy;
	return copy;
}

struct tml_strings tml_copy_list(struct tml_copies *copies, const char *const *list)
{
	size_t count = tml_list_count(list);
	const char **items = allocate(copies, count, sizeof(*items));
	for (size_t i = 0; items && i < count; i++)
		items[i] = tml_copy_string(copies, list[i]);
	return (struct tml_strings){ items, count };
}

struct tml_glob_list tml_copy_globs(struct tml_copies *copies, const char *const *list)
{
	struct tml_strings globs = tml_copy_list(copies, list);
	return (struct tml_glob_list){ globs.items, globs.count };
}

struct tml_id_list tml_copy_ids(struct tml_copies *copies, const int64_t *ids, size_t count)
{
	int64_t *copy = allocate(copies, count, sizeof(*copy));
	if (copy)
		memcpy(copy, ids, count * sizeof(*copy));
	return (struct tml_id_list){ copy, count };
}

struct tml_error *tml_option_uses_check(const struct tml_option_use *uses, size_t count,
					const char *what)
{
	for (size_t i = 0; i < count; i++) {
		if (uses[i].is_given && !uses[i].applies)
			return tml_error_new(TML_ERROR_USAGE,
					     "%s does not apply to %s; leave it out", uses[i].flag,
					     what);
	}
	return NULL;
}
