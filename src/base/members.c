#include "base/members.h"

#include <limits.h>

enum {
	MAX_STEPS = 256 // parts of a path and of all the links on its way
};

static void drop_last_part(struct tml_buf *path)
{
	const char *slash = path->size ? memrchr(path->data, '/', path->size) : NULL;
	path->size = slash ? (size_t)(slash - path->data) : 0;
}

/** Moves the first part of @p rest to @p path. False if it is ".." and would climb out. */
static bool step(struct tml_buf *path, const char **rest)
{
	struct tml_text part = { *rest, strcspn(*rest, "/") };
	*rest += part.size + strspn(*rest + part.size, "/");
	if (tml_text_is(part, "..")) {
		bool is_inside = path->size;
		drop_last_part(path);
		return is_inside;
	}
	if (part.size && !tml_text_is(part, ".")) {
		if (path->size)
			tml_buf_putc(path, '/');
		tml_buf_put(path, part.data, part.size);
	}
	return true;
}

struct tml_error *tml_members_add(struct tml_members *members, const char *name,
				  struct tml_archive_member member)
{
	members->path.size = 0;
	while (*name)
		step(&members->path, &name);
	TML_TRY(tml_buf_check(&members->path));
	if (!members->path.size)
		return NULL;
	if (member.target) {
		member.target = tml_arena_strdup(&members->targets, member.target);
		if (!member.target)
			return tml_error_nomem();
	}
	uint32_t id = tml_intern_add(&members->names, tml_buf_text(&members->path));
	if (!id || !tml_vec_reserve(&members->list, id))
		return tml_error_nomem();
	members->list.count = TML_MAX(members->list.count, id);
	members->list.data[id - 1] = member;
	return NULL;
}

static struct tml_archive_member at_path(const struct tml_members *members)
{
	uint32_t id = tml_intern_find(&members->names, tml_buf_text(&members->path));
	return id ? members->list.data[id - 1] : (struct tml_archive_member){ 0 };
}

/** Extends the path by @p rest, following links. False if they loop or lead outside. */
static bool follow(struct tml_members *members, const char *rest, unsigned *steps)
{
	while (*rest) {
		if (++*steps > MAX_STEPS || !step(&members->path, &rest) ||
		    members->path.size >= PATH_MAX)
			return false;
		struct tml_archive_member member = at_path(members);
		if (member.kind != TML_MEMBER_SYMLINK)
			continue;
		drop_last_part(&members->path);
		if (*member.target == '/' || !follow(members, member.target, steps))
			return false;
	}
	return true;
}

struct tml_error *tml_members_resolve(struct tml_members *members, const char *name,
				      struct tml_archive_member *ret)
{
	members->path.size = 0;
	unsigned steps = 0;
	*ret = follow(members, name, &steps) ? at_path(members) : (struct tml_archive_member){ 0 };
	return tml_buf_check(&members->path);
}

void tml_members_deinit(struct tml_members *members)
{
	tml_intern_deinit(&members->names);
	tml_vec_deinit(&members->list);
	tml_arena_deinit(&members->targets);
	tml_buf_deinit(&members->path);
}
