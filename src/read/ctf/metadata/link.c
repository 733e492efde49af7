/*
 * A field's register is the number of its path: its scope and the names that lead to it. Fields
 * with one path lie in different options of a variant or in different classes, so only one of them
 * is current at a time, and that is the one that a location with several possible fields must read.
 */
#include "read/ctf/metadata/link.h"

#include <assert.h>

#include "base/buf.h"

#define NOT_AROUND SIZE_MAX

/** The search for the fields that one location names. */
struct search {
	struct tml_ctf_linker *linker;
	struct tml_ctf_node *user;
	const struct tml_ctf_node *found; // the latest
	size_t found_count;
};

/** How far a search has come. */
struct place {
	struct tml_ctf_node *node;
	size_t frame;  // of the node, if it is around the user
	uint32_t step; // how many names of the location are behind us
	uint32_t path;
};

static bool is_selected(const struct tml_ctf_node *node)
{
	return node->ctf.type.kind == TML_TYPE_VARIANT || node->ctf.type.kind == TML_TYPE_OPTIONAL;
}

static TML_COLD struct tml_error *refuse(const struct search *search, const char *problem)
{
	const struct tml_ctf_draft *draft = search->linker->draft;
	const struct tml_ctf_location *location = search->user->location;
	TML_AUTO(tml_buf_deinit) struct tml_buf path = { 0 };
	for (uint32_t i = 0; i < location->length; i++)
		tml_buf_printf(&path, "%s%s", i ? "." : "", tml_ctf_name(draft, location->path[i]));
	return tml_ctf_invalid(draft, location->offset, "the %s '%s' %s",
			       is_selected(search->user) ? "selector" : "length",
			       tml_buf_string(&path), problem);
}

// Scopes have the first numbers, from 1.
uint32_t tml_ctf_register_count(const struct tml_ctf_linker *linker)
{
	return (uint32_t)(1 + TML_CTF_SCOPE_COUNT + linker->paths.count);
}

static struct tml_error *extend_path(struct tml_ctf_linker *linker, uint32_t name, uint32_t *path)
{
	uint64_t key = (uint64_t)*path << 32 | name;
	*path = (uint32_t)tml_map_get(&linker->paths, key);
	if (*path)
		return NULL;
	*path = tml_ctf_register_count(linker);
	return tml_map_set(&linker->paths, key, *path) ? NULL : tml_error_nomem();
}

/** Returns what is wrong with @p field as the length or selector of the user, or NULL. */
static const char *mismatch(const struct search *search, const struct tml_type *field)
{
	const struct tml_ctf_node *user = search->user;
	if (!is_selected(user))
		return field->kind == TML_TYPE_UINT ? NULL : "is not an unsigned integer";
	if (search->found && search->found->ctf.type.kind != field->kind)
		return "has types of different kinds";
	if (user->ctf.type.kind == TML_TYPE_OPTIONAL && field->kind == TML_TYPE_BOOL)
		return NULL;
	if (!tml_type_is_integer(field))
		return "is not an integer";
	if (field->kind == TML_TYPE_UINT ? user->needs_signed : user->needs_unsigned)
		return "differs in signedness from the ranges that it selects";
	return NULL;
}

static struct tml_error *arrive(struct search *search, struct place at)
{
	if (at.step < search->user->location->length)
		return refuse(search, "names no field");
	const char *problem = mismatch(search, &at.node->ctf.type);
	if (problem)
		return refuse(search, problem);
	at.node->ctf.type.target = search->user->ctf.type.source = at.path;
	search->user->ctf.type.is_fixed = false;
	search->found = at.node;
	search->found_count++;
	return NULL;
}

static struct tml_error *follow(struct search *search, struct place at);

static struct tml_error *follow_child(struct search *search, struct place at, size_t child)
{
	struct tml_ctf_linker *linker = search->linker;
	if (at.frame != NOT_AROUND) {
		size_t current = linker->frames[at.frame].child;
		at.frame = child == current ? at.frame + 1 : NOT_AROUND;
		if (child > current || at.frame == linker->depth)
			return refuse(search, "does not come before the field that needs it");
	}
	TML_TRY(tml_ctf_own_child(linker->draft, at.node, child, &at.node));
	return follow(search, at);
}

static struct tml_error *follow_struct(struct search *search, struct place at)
{
	struct tml_ctf_linker *linker = search->linker;
	if (at.step == search->user->location->length)
		return arrive(search, at);
	uint32_t name = search->user->location->path[at.step++];
	TML_TRY(tml_ctf_index_members(linker->draft, at.node));
	size_t member = tml_ctf_find_member(linker->draft, at.node, name);
	if (member == SIZE_MAX)
		return refuse(search, "names no field");
	TML_TRY(extend_path(linker, name, &at.path));
	return follow_child(search, at, member);
}

static struct tml_error *follow_variant(struct search *search, struct place at)
{
	struct tml_ctf_linker *linker = search->linker;
	const struct tml_ctf_location *location = search->user->location;
	if (at.frame != NOT_AROUND) {
		size_t option = linker->frames[at.frame].child;
		// TSDL may name the option on the way.
		at.step += linker->draft->schema->major == 1 && at.step + 1 < location->length &&
			   location->path[at.step] == at.node->keys[option];
		return follow_child(search, at, option);
	}
	TML_TRY(tml_ctf_spend(linker->draft, location->offset, tml_ctf_child_count(at.node)));
	for (size_t i = 0; i < tml_ctf_child_count(at.node); i++)
		TML_TRY(follow_child(search, at, i));
	return NULL;
}

static struct tml_error *follow(struct search *search, struct place at)
{
	switch (at.node->ctf.type.kind) {
	case TML_TYPE_STRUCT:
		return follow_struct(search, at);
	case TML_TYPE_VARIANT:
		return follow_variant(search, at);
	case TML_TYPE_OPTIONAL:
		return follow_child(search, at, 0);
	case TML_TYPE_ARRAY:
		if (at.frame == NOT_AROUND)
			return refuse(search, "lies in an array, so it has no single value");
		return follow_child(search, at, 0);
	default:
		return arrive(search, at);
	}
}

/** Whether a relative location starts at @p frame, a structure with @p passed others inside it. */
static struct tml_error *starts_at(const struct search *search, const struct tml_ctf_frame *frame,
				   size_t passed, bool *ret)
{
	struct tml_ctf_draft *draft = search->linker->draft;
	const struct tml_ctf_location *location = search->user->location;
	if (location->anchor == TML_CTF_FROM_ENCLOSING) {
		*ret = passed == location->steps_up;
	} else if (location->owner) {
		*ret = frame->node->offset == location->owner;
	} else {
		TML_TRY(tml_ctf_index_members(draft, frame->node));
		size_t member = tml_ctf_find_member(draft, frame->node, location->path[0]);
		*ret = member < frame->child || (member == frame->child && location->length > 1);
	}
	return NULL;
}

static struct tml_error *follow_from_frame(struct search *search, size_t start)
{
	struct tml_ctf_linker *linker = search->linker;
	struct place at = { linker->frames[start].node, start, 0, 1 + linker->scope };
	for (const struct tml_ctf_frame *outer = linker->frames; outer < linker->frames + start;
	     outer++) {
		if (outer->node->ctf.type.kind == TML_TYPE_STRUCT)
			TML_TRY(extend_path(linker, outer->node->keys[outer->child], &at.path));
	}
	return follow(search, at);
}

static struct tml_error *follow_relative(struct search *search)
{
	struct tml_ctf_linker *linker = search->linker;
	size_t passed = 0;
	for (size_t i = linker->depth; i--;) {
		if (linker->frames[i].node->ctf.type.kind != TML_TYPE_STRUCT)
			continue;
		bool starts;
		TML_TRY(starts_at(search, &linker->frames[i], passed++, &starts));
		if (starts)
			return follow_from_frame(search, i);
	}
	return refuse(search, "names no earlier field");
}

static struct tml_error *follow_absolute(struct search *search)
{
	struct tml_ctf_linker *linker = search->linker;
	enum tml_ctf_scope scope = search->user->location->scope;
	if (scope == linker->scope)
		return follow_from_frame(search, 0);
	if (scope > linker->scope || !linker->roots[scope])
		return refuse(search, "is in a scope that is absent or comes later");
	return follow(search, (struct place){ linker->roots[scope], NOT_AROUND, 0, 1 + scope });
}

static int compare_with_label(const void *name, const void *label)
{
	return strcmp(name, ((const struct tml_type_label *)label)->name);
}

static const struct tml_type_label *find_label(const struct tml_type *tag, const char *name)
{
	return bsearch(name, tag->labels, tag->label_count, sizeof(*tag->labels),
		       compare_with_label);
}

/** In TSDL, an option is chosen by the label that has its name. */
static struct tml_error *choose_by_label(const struct search *search)
{
	struct tml_ctf_draft *draft = search->linker->draft;
	struct tml_ctf_node *variant = search->user;
	const struct tml_type *tag = &search->found->ctf.type;
	if (search->found_count > 1 || !tag->label_count)
		return refuse(search, "is not one enumeration");
	TML_AUTO(tml_vec_deinit) TML_VEC(struct tml_type_choice) choices = { 0 };
	for (uint32_t i = 0; i < variant->ctf.type.member_count; i++) {
		const char *name = tml_ctf_name(draft, variant->keys[i]);
		const struct tml_type_label *label = find_label(tag, name);
		if (!label) // some tracers escape the option with an underscore, but not the label
			label = find_label(tag, variant->ctf.type.members[i].name);
		if (!label)
			return tml_ctf_invalid(draft, variant->location->offset,
					       "the selector has no label for the option '%s'",
					       name);
		TML_TRY(tml_ctf_spend(draft, variant->location->offset, label->range_count));
		for (size_t j = 0; j < label->range_count; j++) {
			if (!tml_vec_push(&choices,
					  (struct tml_type_choice){ label->ranges[j], i }))
				return tml_error_nomem();
		}
	}
	variant->ctf.type.choice_count = choices.count;
	variant->ctf.type.choices = tml_arena_copy(tml_ctf_arena(draft), choices.data,
						   choices.count * sizeof(*choices.data));
	return variant->ctf.type.choices ? NULL : tml_error_nomem();
}

static struct tml_error *resolve(struct tml_ctf_linker *linker, struct tml_ctf_node *user)
{
	static const struct tml_type_choice when_true = { .range = { 1, UINT64_MAX } };
	struct search search = { .linker = linker, .user = user };
	TML_TRY(user->location->anchor == TML_CTF_FROM_SCOPE ? follow_absolute(&search)
							     : follow_relative(&search));
	if (!is_selected(user))
		return NULL;
	assert(search.found);
	if (search.found->ctf.type.kind == TML_TYPE_BOOL) {
		user->ctf.type.choices = &when_true;
		user->ctf.type.choice_count = 1;
	}
	if (user->ctf.type.choice_count)
		return NULL;
	if (user->ctf.type.kind == TML_TYPE_OPTIONAL)
		return refuse(&search, "is an integer, but the optional has no ranges");
	return choose_by_label(&search);
}

static struct tml_error *link_node(struct tml_ctf_linker *linker, struct tml_ctf_node *node)
{
	if (node->location)
		TML_TRY(resolve(linker, node));
	struct tml_ctf_frame *frame = &linker->frames[linker->depth++];
	for (*frame = (struct tml_ctf_frame){ node, 0 }; frame->child < tml_ctf_child_count(node);
	     frame->child++) {
		if (!tml_ctf_child(node, frame->child)->has_locations)
			continue;
		struct tml_ctf_node *child;
		TML_TRY(tml_ctf_own_child(linker->draft, node, frame->child, &child));
		TML_TRY(link_node(linker, child));
	}
	linker->depth--;
	return NULL;
}

struct tml_error *tml_ctf_link(struct tml_ctf_linker *linker, enum tml_ctf_scope scope,
			       struct tml_ctf_node *root, const struct tml_ctf_type **ret)
{
	linker->scope = scope;
	if (root) {
		TML_TRY(tml_ctf_spend(linker->draft, root->offset, root->field_count));
		TML_TRY(tml_ctf_own(linker->draft, &root));
		if (root->has_locations)
			TML_TRY(link_node(linker, root));
	}
	linker->roots[scope] = root;
	*ret = root ? &root->ctf : NULL;
	return NULL;
}

void tml_ctf_linker_deinit(struct tml_ctf_linker *linker)
{
	tml_map_deinit(&linker->paths);
}
