/** The names in an archive, and what each one leads to once all members are known. */
#pragma once

#include "base/buf.h"
#include "base/intern.h"

struct tml_archive_member {
	enum {
		TML_MEMBER_MISSING,
		TML_MEMBER_OTHER,
		TML_MEMBER_FILE,
		TML_MEMBER_SYMLINK
	} kind;
	uint64_t offset, size; /**< Of a file's bytes. */
	const char *target;    /**< Of a symbolic link. */
};

/** A zeroed table is empty and ready. */
struct tml_members {
	struct tml_intern names;
	TML_VEC(struct tml_archive_member) list; /**< By the name's id, less one. */
	struct tml_arena targets;
	struct tml_buf path;
};

/** Copies @p name and @p member. As when tar extracts, it replaces an earlier one of that name. */
struct tml_error *tml_members_add(struct tml_members *members, const char *name,
				  struct tml_archive_member member);

/**
 * Finds what @p name leads to, which is never a link.
 * @param[out] ret Of kind TML_MEMBER_MISSING if the way is broken, loops or leads outside.
 */
struct tml_error *tml_members_resolve(struct tml_members *members, const char *name,
				      struct tml_archive_member *ret);

void tml_members_deinit(struct tml_members *members);
