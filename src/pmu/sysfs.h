/** The small text files of sysfs. A copy of a tree reads like the real one. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"

/** CPU numbers, in rising order and without repeats. */
struct tml_cpus {
	const uint32_t *ids;
	size_t count;
};

bool tml_cpus_contain(struct tml_cpus cpus, uint32_t id);

/** Release it with tml_vec_deinit(). */
struct tml_sysfs_names {
	TML_VEC(const char *) list;
};

/** A file that is, or might be, in a tree. What is read from it lives in `arena`. */
struct tml_sysfs_file {
	const char *folder, *name;
	struct tml_arena *arena;
};

// If the file is absent, these return TML_ERROR_MISSING. A folder that is absent is empty.

/** Without the white space around it. */
struct tml_error *tml_sysfs_text(struct tml_sysfs_file file, const char **ret);

/** In decimal. */
struct tml_error *tml_sysfs_integer(struct tml_sysfs_file file, int64_t least, int64_t most,
				    int64_t *ret);

/** A list such as "0,2-3". */
struct tml_error *tml_sysfs_cpus(struct tml_sysfs_file file, struct tml_cpus *ret);

/** Appends what a folder holds, in the order of strverscmp(): "box_2" precedes "box_10". */
struct tml_error *tml_sysfs_list(struct tml_sysfs_file folder, struct tml_sysfs_names *names);

/** Consumes @p err and returns NULL if it is TML_ERROR_MISSING. Otherwise returns it. */
struct tml_error *tml_unless_missing(struct tml_error *err);
