#include "read/ctf/metadata/node.h"

#include <inttypes.h>

#define MAX_ALIGNMENT (UINT64_C(1) << 32)

struct tml_error *tml_ctf_too_deep(const struct tml_ctf_draft *draft, size_t offset)
{
	return tml_ctf_unsupported(draft, offset, "types nest deeper than %d levels",
				   TML_MAX_TYPE_DEPTH);
}

static struct tml_error *too_large(const struct tml_ctf_draft *draft, size_t offset)
{
	return tml_ctf_unsupported(draft, offset, "the types expand to more than %d fields",
				   TML_CTF_MAX_FIELDS);
}

struct tml_error *tml_ctf_spend(struct tml_ctf_draft *draft, size_t offset, size_t fields)
{
	draft->spent += fields;
	return draft->spent > TML_CTF_MAX_FIELDS ? too_large(draft, offset) : NULL;
}

struct tml_error *tml_ctf_node_create(struct tml_ctf_draft *draft, enum tml_type_kind kind,
				      size_t offset, struct tml_ctf_node **ret)
{
	struct tml_ctf_node *node = tml_arena_alloc(tml_ctf_arena(draft), sizeof(*node));
	if (!node)
		return tml_error_nomem();
	node->ctf.type.kind = kind;
	node->ctf.type.base = 10;
	node->ctf.type.is_fixed = true; // until it is linked to another field
	node->ctf.alignment = 1;
	node->offset = (uint32_t)offset;
	node->field_count = 1;
	node->depth = 1;
	*ret = node;
	return NULL;
}

struct tml_error *tml_ctf_own(struct tml_ctf_draft *draft, struct tml_ctf_node **node)
{
	if (!(*node)->shared)
		return NULL;
	struct tml_ctf_node *copy = tml_arena_alloc(tml_ctf_arena(draft), sizeof(*copy));
	if (!copy)
		return tml_error_nomem();
	*copy = **node;
	copy->shared = false;
	struct tml_type *type = &copy->ctf.type;
	if (type->member_count) {
		type->members = tml_arena_copy(tml_ctf_arena(draft), type->members,
					       type->member_count * sizeof(*type->members));
		if (!type->members)
			return tml_error_nomem();
	}
	for (size_t i = 0; i < tml_ctf_child_count(copy); i++)
		tml_ctf_child(copy, i)->shared = true;
	*node = copy;
	return NULL;
}

struct tml_error *tml_ctf_own_child(struct tml_ctf_draft *draft, struct tml_ctf_node *node,
				    size_t index, struct tml_ctf_node **ret)
{
	struct tml_ctf_node *child = tml_ctf_child(node, index);
	TML_TRY(tml_ctf_own(draft, &child));
	struct tml_type *type = &node->ctf.type;
	if (type->element)
		type->element = &child->ctf.type;
	else
		((struct tml_member *)type->members)[index].type = &child->ctf.type;
	*ret = child;
	return NULL;
}

struct tml_error *tml_ctf_align(const struct tml_ctf_draft *draft, struct tml_ctf_node *node,
				size_t offset, uint64_t alignment)
{
	if (__builtin_popcountll(alignment) != 1)
		return tml_ctf_invalid(draft, offset,
				       "the alignment %" PRIu64 " is not a power of two",
				       alignment);
	if (alignment > MAX_ALIGNMENT)
		return tml_ctf_unsupported(draft, offset, "an alignment is above 2^32 bits");
	node->ctf.alignment = TML_MAX(node->ctf.alignment, alignment);
	return NULL;
}

struct tml_error *tml_ctf_set_bits(const struct tml_ctf_draft *draft, struct tml_ctf_node *node,
				   uint64_t bits)
{
	if (!bits)
		return tml_ctf_invalid(draft, node->offset, "a number is 0 bits wide");
	if (node->ctf.type.kind == TML_TYPE_REAL && bits != 32 && bits != 64)
		return tml_ctf_unsupported(draft, node->offset,
					   "a real number has %" PRIu64 " bits, not 32 or 64",
					   bits);
	if (bits > 64)
		return tml_ctf_unsupported(draft, node->offset,
					   "a number has %" PRIu64 " bits, more than 64", bits);
	node->ctf.type.bits = (uint8_t)bits;
	return NULL;
}

/** Adds what @p child holds to the totals of @p node. */
static struct tml_error *adopt(const struct tml_ctf_draft *draft, struct tml_ctf_node *node,
			       const struct tml_ctf_node *child)
{
	if (child->depth == TML_MAX_TYPE_DEPTH)
		return tml_ctf_too_deep(draft, node->offset);
	node->depth = TML_MAX(node->depth, child->depth + 1);
	node->field_count += child->field_count;
	if (node->field_count > TML_CTF_MAX_FIELDS)
		return too_large(draft, node->offset);
	node->all_roles |= child->all_roles;
	node->has_locations |= child->has_locations;
	// Of a variant or an optional, only what is chosen gets aligned.
	if (node->ctf.type.kind == TML_TYPE_STRUCT || node->ctf.type.kind == TML_TYPE_ARRAY)
		node->ctf.alignment = TML_MAX(node->ctf.alignment, child->ctf.alignment);
	return NULL;
}

struct tml_error *tml_ctf_set_element(const struct tml_ctf_draft *draft, struct tml_ctf_node *node,
				      struct tml_ctf_node *element)
{
	node->ctf.type.element = &element->ctf.type;
	return adopt(draft, node, element);
}

struct tml_error *tml_ctf_set_members(struct tml_ctf_draft *draft, struct tml_ctf_node *node,
				      const struct tml_ctf_draft_member *members, size_t count)
{
	if (!count && node->ctf.type.kind == TML_TYPE_VARIANT)
		return tml_ctf_invalid(draft, node->offset, "a variant has no options");
	struct tml_member *kept = tml_arena_array(tml_ctf_arena(draft), count, sizeof(*kept));
	uint32_t *keys = tml_arena_array(tml_ctf_arena(draft), count, sizeof(*keys));
	if (!kept || !keys)
		return tml_error_nomem();
	for (size_t i = 0; i < count; i++) {
		kept[i] = (struct tml_member){ members[i].name, &members[i].node->ctf.type };
		keys[i] = members[i].key;
		TML_TRY(adopt(draft, node, members[i].node));
	}
	node->ctf.type.members = kept;
	node->ctf.type.member_count = count;
	node->keys = keys;
	return NULL;
}

static int compare_labels(const void *left, const void *right)
{
	const struct tml_ctf_draft_label *a = left, *b = right;
	return a->name == b->name ? TML_COMPARE(a->range.low, b->range.low)
				  : strcmp(a->name, b->name);
}

struct tml_error *tml_ctf_set_labels(struct tml_ctf_draft *draft, struct tml_ctf_node *node,
				     struct tml_ctf_draft_label *labels, size_t count)
{
	if (!count)
		return NULL;
	struct tml_type_label *merged =
		tml_arena_array(tml_ctf_arena(draft), count, sizeof(*merged));
	struct tml_int_range *ranges =
		tml_arena_array(tml_ctf_arena(draft), count, sizeof(*ranges));
	if (!merged || !ranges)
		return tml_error_nomem();
	qsort(labels, count, sizeof(*labels), compare_labels);
	size_t distinct = 0;
	for (size_t i = 0; i < count; i++) {
		if (!i || labels[i].name != labels[i - 1].name)
			merged[distinct++] =
				(struct tml_type_label){ labels[i].name, &ranges[i], 0 };
		ranges[i] = labels[i].range;
		merged[distinct - 1].range_count++;
	}
	node->ctf.type.labels = merged;
	node->ctf.type.label_count = distinct;
	return NULL;
}

struct tml_error *tml_ctf_location_create(struct tml_ctf_draft *draft, size_t offset,
					  size_t capacity, struct tml_ctf_location **ret)
{
	struct tml_ctf_location *location = tml_arena_alloc(
		tml_ctf_arena(draft), sizeof(*location) + capacity * sizeof(*location->path));
	if (!location)
		return tml_error_nomem();
	location->offset = (uint32_t)offset;
	*ret = location;
	return NULL;
}

static uint64_t member_key(const struct tml_ctf_node *node, uint32_t key)
{
	return (uint64_t)node->offset << 32 | key;
}

struct tml_error *tml_ctf_index_members(struct tml_ctf_draft *draft,
					const struct tml_ctf_node *node)
{
	uint64_t done = member_key(node, 0);
	if (tml_map_get(&draft->members, done))
		return NULL;
	for (size_t i = 0; i < node->ctf.type.member_count; i++) {
		uint32_t key = node->keys[i];
		if (!key)
			continue;
		if (tml_map_get(&draft->members, member_key(node, key)))
			return tml_ctf_invalid(draft, node->offset, "two members are named '%s'",
					       tml_ctf_name(draft, key));
		if (!tml_map_set(&draft->members, member_key(node, key), i + 1))
			return tml_error_nomem();
	}
	return tml_map_set(&draft->members, done, true) ? NULL : tml_error_nomem();
}

size_t tml_ctf_find_member(const struct tml_ctf_draft *draft, const struct tml_ctf_node *node,
			   uint32_t key)
{
	return (size_t)tml_map_get(&draft->members, member_key(node, key)) - 1;
}
