#include "write/ctf/layout.h"

#include "base/intern.h"

static const struct tml_type count_type = { TML_TYPE_UINT, 32, .base = 10 };
static const struct tml_type flag_type = { TML_TYPE_BOOL, .bits = 8 };
static const struct tml_type wrapper_type = { .kind = TML_TYPE_STRUCT };

struct builder {
	struct tml_arena *arena;
	struct tml_map targets; // the latest field of each
	bool failed;
};

static void *allocate(struct builder *self, size_t count, size_t size)
{
	void *room = tml_arena_array(self->arena, count, size);
	self->failed |= !room;
	return room;
}

static const struct tml_ctf_field *link_of(const struct builder *self, const struct tml_type *type)
{
	return tml_map_get_pointer(&self->targets, type->source);
}

static bool is_counted(const struct tml_type *type)
{
	return (type->kind == TML_TYPE_ARRAY || type->kind == TML_TYPE_BLOB) && !type->is_fixed;
}

static bool is_selected(const struct tml_type *type)
{
	return type->kind == TML_TYPE_VARIANT || type->kind == TML_TYPE_OPTIONAL;
}

static bool lacks_link(const struct builder *self, const struct tml_type *type)
{
	return (is_counted(type) || is_selected(type)) && !link_of(self, type);
}

/** Returns @p name with @p suffix, and with as many underscores as make it new among @p taken. */
static const char *claim(struct builder *self, struct tml_intern *taken, const char *name,
			 const char *suffix)
{
	if (*suffix)
		name = tml_arena_printf(self->arena, "%s%s", name, suffix);
	while (name && tml_intern_find(taken, tml_text_of(name)))
		name = tml_arena_printf(self->arena, "%s_", name);
	self->failed |= !name || !tml_intern_add(taken, tml_text_of(name));
	return name;
}

/** Returns an enumeration of the options of @p variant, and lets it choose by that. */
static const struct tml_type *make_tag(struct builder *self, struct tml_ctf_field *variant)
{
	size_t count = variant->type->member_count;
	struct tml_type *tag = allocate(self, 1, sizeof(*tag));
	struct tml_type_label *labels = allocate(self, count, sizeof(*labels));
	struct tml_type_choice *choices = allocate(self, count, sizeof(*choices));
	for (uint32_t i = 0; i < count && !self->failed; i++) {
		choices[i] = (struct tml_type_choice){ { i, i }, i };
		labels[i] = (struct tml_type_label){ tml_arena_printf(self->arena, "option%u", i),
						     &choices[i].range, 1 };
		self->failed |= !labels[i].name;
	}
	if (self->failed)
		return NULL;
	*tag = (struct tml_type){ TML_TYPE_UINT, 32, 10, .labels = labels, .label_count = count };
	variant->choices = choices;
	variant->choice_count = count;
	return tag;
}

static const struct tml_type *make_link_type(struct builder *self, struct tml_ctf_field *user)
{
	if (user->type->kind == TML_TYPE_VARIANT)
		return make_tag(self, user);
	return user->type->kind == TML_TYPE_OPTIONAL ? &flag_type : &count_type;
}

static struct tml_ctf_field *add_child(struct tml_ctf_field *parent, struct tml_member member)
{
	struct tml_ctf_field *child = &parent->children[parent->child_count++];
	*child =
		(struct tml_ctf_field){ member.type, member.name, parent->scope, .parent = parent };
	return child;
}

static void fill(struct builder *self, struct tml_ctf_field *field);

static void add_members(struct builder *self, struct tml_ctf_field *parent,
			const struct tml_member *members, size_t count)
{
	TML_AUTO(tml_intern_deinit) struct tml_intern taken = { 0 };
	size_t room = count;
	for (size_t i = 0; i < count; i++)
		room += lacks_link(self, members[i].type);
	parent->children = allocate(self, room, sizeof(*parent->children));
	for (size_t i = 0; i < count && !self->failed; i++) {
		const struct tml_member *each = &members[i];
		struct tml_ctf_field *added =
			lacks_link(self, each->type) ? add_child(parent, *each) : NULL;
		struct tml_ctf_field *field = add_child(parent, *each);
		field->name = claim(self, &taken, each->name, "");
		if (added) {
			added->name = claim(self, &taken, each->name,
					    is_counted(each->type) ? "_length" : "_tag");
			added->type = make_link_type(self, field);
			added->is_added = true;
			field->link = added;
		}
		fill(self, field);
	}
}

/** Adds an option or an element. */
static void add_part(struct builder *self, struct tml_ctf_field *parent, struct tml_member member)
{
	struct tml_ctf_field *field = add_child(parent, member);
	if (!lacks_link(self, member.type)) {
		fill(self, field);
		return;
	}
	field->type = &wrapper_type;
	add_members(self, field, &(struct tml_member){ "value", member.type }, 1);
}

static void fill(struct builder *self, struct tml_ctf_field *field)
{
	const struct tml_type *type = field->type;
	if (type->target)
		self->failed |= !tml_map_set_pointer(&self->targets, type->target, field);
	if (!field->link && (is_counted(type) || is_selected(type))) {
		field->link = link_of(self, type);
		field->choices = type->choices;
		field->choice_count = type->choice_count;
	}
	if (type->kind == TML_TYPE_STRUCT) {
		add_members(self, field, type->members, type->member_count);
	} else if (type->element || type->member_count) {
		size_t count = type->element ? 1 : type->member_count;
		field->children = allocate(self, count, sizeof(*field->children));
		for (size_t i = 0; i < count && !self->failed; i++)
			add_part(self, field,
				 type->element ? (struct tml_member){ NULL, type->element }
					       : type->members[i]);
	}
}

static void add_scope(struct builder *self, const struct tml_event_class *class,
		      enum tml_scope scope, struct tml_ctf_scopes *scopes)
{
	struct tml_ctf_field *root = class->scopes[scope] ? allocate(self, 1, sizeof(*root)) : NULL;
	if (!root)
		return;
	*root = (struct tml_ctf_field){ class->scopes[scope], .scope = scope };
	fill(self, root);
	scopes->of[scope] = root;
}

/** Another channel's fields may have taken the same targets since. */
static void recall_targets(struct builder *self, const struct tml_ctf_field *field)
{
	if (field->type->target)
		self->failed |= !tml_map_set_pointer(&self->targets, field->type->target, field);
	for (size_t i = 0; i < field->child_count; i++)
		recall_targets(self, &field->children[i]);
}

static void enter_channel(struct builder *self, const struct tml_event_class *class,
			  struct tml_ctf_scopes *channel)
{
	tml_map_deinit(&self->targets);
	for (enum tml_scope scope = 0; scope < TML_SCOPE_SPECIFIC_CONTEXT; scope++) {
		if (channel->of[scope])
			recall_targets(self, channel->of[scope]);
		else
			add_scope(self, class, scope, channel);
	}
}

bool tml_ctf_lay_out(const struct tml_ctf_spec *spec, struct tml_arena *arena,
		     struct tml_ctf_layout *ret)
{
	struct builder self = { .arena = arena };
	ret->channels = allocate(&self, spec->channel_count, sizeof(*ret->channels));
	ret->classes = allocate(&self, spec->class_count, sizeof(*ret->classes));
	for (size_t i = 0; i < spec->class_count && !self.failed; i++) {
		const struct tml_event_class *class = &spec->classes[i];
		if (!i || class->channel != class[-1].channel)
			enter_channel(&self, class, &ret->channels[class->channel]);
		ret->classes[i] = ret->channels[class->channel];
		add_scope(&self, class, TML_SCOPE_SPECIFIC_CONTEXT, &ret->classes[i]);
		add_scope(&self, class, TML_SCOPE_PAYLOAD, &ret->classes[i]);
	}
	tml_map_deinit(&self.targets);
	return !self.failed;
}
