/**
 * Functions, frames and stacks, each interned. A stack is a node of the one call tree, so memory
 * follows the distinct stacks and not the samples. All ids count from 1; 0 is "none".
 */
#pragma once

#include "base/error.h"
#include "base/intern.h"

enum tml_code_kind {
	TML_CODE_PROGRAM, /**< Native code, or code of which only names are known. */
	TML_CODE_RUNTIME, /**< Of the kernel; or built into V8 or Node, with its URL as `file`. */
	TML_CODE_SCRIPT,  /**< JavaScript or WebAssembly, with its URL or path as `file`. */
};

/** Its texts are ids in the `names` of its stacks. An empty text is always 0. */
struct tml_function {
	uint32_t name;
	uint32_t module;       /**< The path of its binary. */
	uint32_t file;	       /**< Where it is defined, as recorded. */
	uint32_t line, column; /**< Where in that, from 1. A column counts UTF-16 units. */
	uint32_t kind;	       /**< An enum tml_code_kind. */
};

/** A function, and the place that it had reached, if that is known. */
struct tml_frame {
	uint32_t function;
	uint32_t file, line;
};

/** A stack's callers have lesser ids than it, so a plain loop visits the tree in either direction.
 */
struct tml_stack {
	uint32_t caller; /**< The stack without its innermost frame. */
	uint32_t frame;
};

/** A zeroed one is empty. Like a tml_buf, it remembers failure; the adders then return 0. */
struct tml_stacks {
	struct tml_intern names, functions, frames;
	TML_VEC(struct tml_stack) nodes; /**< By id less one. */
	struct tml_map callees;		 /**< From a caller and a frame to a stack. */
	bool failed;
};

uint32_t tml_stacks_add_name(struct tml_stacks *stacks, struct tml_text text);
uint32_t tml_stacks_add_function(struct tml_stacks *stacks, struct tml_function function);
uint32_t tml_stacks_add_frame(struct tml_stacks *stacks, struct tml_frame frame);

/** The frame of a function that has nothing but a name. */
uint32_t tml_stacks_add_named_frame(struct tml_stacks *stacks, struct tml_text name);

uint32_t tml_stacks_add_new(struct tml_stacks *stacks, uint32_t caller, uint32_t frame);

/** Returns the stack in which @p caller, or 0 for the root, calls @p frame. */
static inline uint32_t tml_stacks_push(struct tml_stacks *stacks, uint32_t caller, uint32_t frame)
{
	uint32_t stack = (uint32_t)tml_map_get(&stacks->callees, (uint64_t)caller << 32 | frame);
	return tml_likely(stack) ? stack : tml_stacks_add_new(stacks, caller, frame);
}

void tml_stacks_deinit(struct tml_stacks *stacks);

/** The text has a NUL after it. */
static inline struct tml_text tml_stacks_name(const struct tml_stacks *stacks, uint32_t id)
{
	return tml_intern_text(&stacks->names, id);
}

static inline const struct tml_function *tml_stacks_function(const struct tml_stacks *stacks,
							     uint32_t id)
{
	return tml_intern_record(&stacks->functions, id);
}

static inline const struct tml_frame *tml_stacks_frame(const struct tml_stacks *stacks, uint32_t id)
{
	return tml_intern_record(&stacks->frames, id);
}

static inline struct tml_stack tml_stacks_node(const struct tml_stacks *stacks, uint32_t id)
{
	return stacks->nodes.data[id - 1];
}

/** The id of the innermost function of a stack. */
static inline uint32_t tml_stacks_leaf(const struct tml_stacks *stacks, uint32_t stack)
{
	return tml_stacks_frame(stacks, tml_stacks_node(stacks, stack).frame)->function;
}
