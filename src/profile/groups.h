/** A weighed tree, summed by function, line, file, module or thread. */
#pragma once

#include "profile/tree.h"

enum tml_grouping {
	TML_BY_FUNCTION,
	TML_BY_LINE,
	TML_BY_FILE,
	TML_BY_MODULE,
	TML_BY_THREAD,
};

struct tml_group {
	/**
	 * What its frames have in common; the rest is 0. By line, the place is the one reached.
	 * What is unattributed is always a group of its own, with only a name.
	 */
	struct tml_function key;
	uint32_t thread; /**< Its id, by thread. */
	/** A sample counts once in `total`, however many of its frames are in the group. */
	__int128 self, total;
	uint64_t hits;
	uint32_t open_frames; /**< Private. */
};

struct tml_groups {
	TML_VEC(struct tml_group) list;
};

/**
 * With `callees_of` in @p request, only the frames that such a function calls count. With
 * `callers_of`, only the frames of such a function count, each for the group of its caller.
 * Neither applies by thread.
 * @param[out] ret Starts empty. Release its list, whatever the result.
 */
struct tml_error *tml_tree_group(const struct tml_tree *tree, enum tml_grouping by,
				 const struct tml_request *request, struct tml_groups *ret);
