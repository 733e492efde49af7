/** The functions and classes of a source file, and the scopes around them: parts of identifiers. */
#pragma once

#include "base/buf.h"
#include "base/intern.h"

enum {
	TML_STRUCTURE_MAX_DEPTH = 4096
};

#define TML_ROOT_PART "{root}"

struct tml_part {
	uint32_t parent;     /**< An index in `parts`. */
	uint32_t begin, end; /**< Offsets in the source. Both belong to the part. */
	uint32_t text;	     /**< In `texts`, as "{function:f}". */
	uint32_t depth;
	bool is_broken;	      /**< It is, or lies in, something that could not be parsed. */
	uint64_t fingerprint; /**< A hash of its whole identifier. */
};

/** A zeroed one is empty. Like a tml_buf, it remembers failure. */
struct tml_structure {
	TML_VEC(struct tml_part) parts; /**< In the order of `begin`. The first is the root. */
	struct tml_intern texts;
	struct tml_map counters, fingerprints;
	/** From each offset at which V8 may place a function to its own name in `texts`. */
	struct tml_map heads;
	bool has_error;
	uint32_t error_offset; /**< Of the first syntax error. */
	bool failed;
};

/** Appends @p part, of which the caller sets `parent`, `begin`, `end` and `is_broken`. */
uint32_t tml_structure_add(struct tml_structure *structure, struct tml_part part,
			   struct tml_text text);

/** Returns how often @p label was counted under the part @p parent before. */
uint32_t tml_structure_count(struct tml_structure *structure, uint32_t parent,
			     struct tml_text label);

/** @p name is empty if V8 may call the function anything. */
void tml_structure_add_head(struct tml_structure *structure, uint32_t offset, struct tml_text name);

/** Whether a function that V8 recorded as @p name may start at @p offset. */
bool tml_structure_has_head(const struct tml_structure *structure, uint32_t offset,
			    const char *name);

/** The innermost part around @p offset; but of several that begin just there, the outermost. */
const struct tml_part *tml_structure_find(const struct tml_structure *structure, uint32_t offset);

/** Returns the parts from the root to @p part, joined by dots, or NULL if memory is short. */
const char *tml_structure_identifier(const struct tml_structure *structure,
				     const struct tml_part *part, struct tml_arena *arena);

void tml_structure_deinit(struct tml_structure *structure);
