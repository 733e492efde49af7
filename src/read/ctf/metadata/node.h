/**
 * Types under construction. An alias shares its node with all of its uses; whoever must change one
 * use, to give it a role or a register, first takes a copy of the path that leads to it.
 */
#pragma once

#include "read/ctf/metadata/draft.h"

enum {
	/** In a whole schema, with every alias expanded. */
	TML_CTF_MAX_FIELDS = 1 << 21
};

enum tml_ctf_anchor {
	TML_CTF_FROM_SCOPE,	/**< The root of `scope`. */
	TML_CTF_FROM_ENCLOSING, /**< The enclosing structure, or the one `steps_up` above it. */
	TML_CTF_FROM_NEAREST,	/**< The innermost structure that has the path's first name. */
};

/** Where a length or a selector is. */
struct tml_ctf_location {
	enum tml_ctf_anchor anchor;
	enum tml_ctf_scope scope;
	uint32_t steps_up;
	/** If not 0, only the structure declared at this offset counts as the nearest. */
	uint32_t owner;
	uint32_t offset;
	uint32_t length; /**< At least 1. */
	uint32_t path[];
};

struct tml_ctf_node {
	struct tml_ctf_type ctf;
	const uint32_t *keys; /**< The members' names, as locations spell them. */
	const struct tml_ctf_location *location;
	uint32_t offset; /**< No two structures or variants have the same, except copies. */
	uint32_t clock;	 /**< TSDL: the name of the clock that an integer is mapped to. */

	// These four cover the node and all that is inside it.
	uint32_t field_count;
	uint16_t all_roles;
	uint8_t depth;
	bool has_locations : 1;

	bool shared : 1;
	bool native : 1;	 /**< TSDL: it takes the trace's byte order. */
	bool character : 1;	 /**< TSDL: an integer with an encoding. */
	bool needs_signed : 1;	 /**< CTF 2: some choice is negative. */
	bool needs_unsigned : 1; /**< CTF 2: some choice is above INT64_MAX. */
};

struct tml_ctf_draft_member {
	uint32_t key; /**< 0 for an option with no name. */
	const char *name;
	struct tml_ctf_node *node;
};

struct tml_ctf_draft_label {
	const char *name; /**< Interned. */
	struct tml_int_range range;
};

/** Makes a static type with an alignment of 1 and nothing inside. */
struct tml_error *tml_ctf_node_create(struct tml_ctf_draft *draft, enum tml_type_kind kind,
				      size_t offset, struct tml_ctf_node **ret);

/** Replaces @p node by a copy if it is shared, so that it may be changed. */
struct tml_error *tml_ctf_own(struct tml_ctf_draft *draft, struct tml_ctf_node **node);

/** Members, options and elements are all children. */
static inline size_t tml_ctf_child_count(const struct tml_ctf_node *node)
{
	return node->ctf.type.element ? 1 : node->ctf.type.member_count;
}

static inline struct tml_ctf_node *tml_ctf_child(const struct tml_ctf_node *node, size_t index)
{
	const struct tml_type *type = &node->ctf.type;
	return (struct tml_ctf_node *)(type->element ? type->element : type->members[index].type);
}

/** Does tml_ctf_own() on a child of @p node, which must not be shared itself. */
struct tml_error *tml_ctf_own_child(struct tml_ctf_draft *draft, struct tml_ctf_node *node,
				    size_t index, struct tml_ctf_node **ret);

/** Raises the alignment to at least @p alignment, which is checked. */
struct tml_error *tml_ctf_align(const struct tml_ctf_draft *draft, struct tml_ctf_node *node,
				size_t offset, uint64_t alignment);

/** Sets the width of a number, which is checked. */
struct tml_error *tml_ctf_set_bits(const struct tml_ctf_draft *draft, struct tml_ctf_node *node,
				   uint64_t bits);

struct tml_error *tml_ctf_set_element(const struct tml_ctf_draft *draft, struct tml_ctf_node *node,
				      struct tml_ctf_node *element);
struct tml_error *tml_ctf_set_members(struct tml_ctf_draft *draft, struct tml_ctf_node *node,
				      const struct tml_ctf_draft_member *members, size_t count);

/** Reorders @p labels, and merges those of one name. */
struct tml_error *tml_ctf_set_labels(struct tml_ctf_draft *draft, struct tml_ctf_node *node,
				     struct tml_ctf_draft_label *labels, size_t count);

/** Makes a location with an empty path and room for @p capacity names. */
struct tml_error *tml_ctf_location_create(struct tml_ctf_draft *draft, size_t offset,
					  size_t capacity, struct tml_ctf_location **ret);

static inline void tml_ctf_set_location(struct tml_ctf_node *node,
					const struct tml_ctf_location *location)
{
	node->location = location;
	node->has_locations = true;
}

/** Readies @p node for tml_ctf_find_member(), once. It refuses two members of one name. */
struct tml_error *tml_ctf_index_members(struct tml_ctf_draft *draft,
					const struct tml_ctf_node *node);

/** Returns the index of the member, or SIZE_MAX. */
size_t tml_ctf_find_member(const struct tml_ctf_draft *draft, const struct tml_ctf_node *node,
			   uint32_t key);

TML_NEW_ERROR struct tml_error *tml_ctf_too_deep(const struct tml_ctf_draft *draft, size_t offset);

/** Counts @p fields against TML_CTF_MAX_FIELDS. Call it before any work that aliases can multiply.
 */
struct tml_error *tml_ctf_spend(struct tml_ctf_draft *draft, size_t offset, size_t fields);
