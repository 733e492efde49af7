/* What TSDL leaves to convention: the roles that names imply, and the classes that go unsaid. */
#include "base/units.h"
#include "read/ctf/metadata/tsdl/parser.h"

static const struct {
	enum tml_ctf_scope scope;
	enum tml_ctf_role role;
	const char *name;
	bool at_any_depth;
} conventions[] = {
	{ TML_CTF_PACKET_HEADER, TML_CTF_ROLE_MAGIC, "magic", false },
	{ TML_CTF_PACKET_HEADER, TML_CTF_ROLE_UUID, "uuid", false },
	{ TML_CTF_PACKET_HEADER, TML_CTF_ROLE_STREAM_CLASS, "stream_id", true },
	{ TML_CTF_PACKET_HEADER, TML_CTF_ROLE_STREAM_ID, "stream_instance_id", true },
	{ TML_CTF_PACKET_CONTEXT, TML_CTF_ROLE_PACKET_BITS, "packet_size", false },
	{ TML_CTF_PACKET_CONTEXT, TML_CTF_ROLE_CONTENT_BITS, "content_size", false },
	{ TML_CTF_PACKET_CONTEXT, TML_CTF_ROLE_CLOCK, "timestamp_begin", false },
	{ TML_CTF_PACKET_CONTEXT, TML_CTF_ROLE_END_CLOCK, "timestamp_end", false },
	{ TML_CTF_PACKET_CONTEXT, TML_CTF_ROLE_DISCARDED, "events_discarded", false },
	{ TML_CTF_PACKET_CONTEXT, TML_CTF_ROLE_SEQUENCE, "packet_seq_num", false },
	{ TML_CTF_EVENT_HEADER, TML_CTF_ROLE_EVENT_CLASS, "id", true },
	{ TML_CTF_EVENT_HEADER, TML_CTF_ROLE_CLOCK, "timestamp", true },
};

/** A walk through the scopes of a stream, or through the packet header. */
struct walk {
	struct tml_ctf_draft *draft;
	enum tml_ctf_scope scope;
	const struct tml_ctf_node *root;
	uint32_t clock; // the name of the one that its times are mapped to
};

static bool is_uuid(const struct tml_ctf_node *field)
{
	const struct tml_ctf_type *array = &field->ctf;
	if (array->type.kind != TML_TYPE_ARRAY || array->type.length != 16 || array->alignment != 8)
		return false;
	return tml_type_is_integer(array->type.element) && array->type.element->bits == 8;
}

static bool can_play(const struct walk *walk, const struct tml_ctf_node *field,
		     enum tml_ctf_role role)
{
	if (role == TML_CTF_ROLE_UUID)
		return walk->draft->schema->has_uuid && is_uuid(field);
	if (role == TML_CTF_ROLE_MAGIC)
		return field->ctf.type.kind == TML_TYPE_UINT;
	return tml_type_is_integer(&field->ctf.type);
}

static unsigned roles_of(const struct walk *walk, const struct tml_ctf_node *parent, size_t index)
{
	const struct tml_ctf_node *field = tml_ctf_child(parent, index);
	const char *name = parent->ctf.type.element ? "" : parent->ctf.type.members[index].name;
	unsigned roles = 0;
	if (walk->scope == TML_CTF_EVENT_HEADER && field->clock)
		roles |= 1U << TML_CTF_ROLE_CLOCK;
	for (size_t i = 0; i < TML_COUNT(conventions); i++) {
		if (conventions[i].scope == walk->scope &&
		    (conventions[i].at_any_depth || parent == walk->root) &&
		    strcmp(conventions[i].name, name) == 0 &&
		    can_play(walk, field, conventions[i].role))
			roles |= 1U << conventions[i].role;
	}
	return roles;
}

static struct tml_error *give_roles(struct walk *walk, struct tml_ctf_node *field, unsigned roles)
{
	field->all_roles = field->ctf.roles = (uint16_t)roles;
	if (tml_ctf_has_role(&field->ctf, TML_CTF_ROLE_UUID)) {
		field->ctf.type.kind = TML_TYPE_BLOB;
		field->ctf.type.element = NULL;
	}
	if (!tml_ctf_has_role(&field->ctf, TML_CTF_ROLE_CLOCK) &&
	    !tml_ctf_has_role(&field->ctf, TML_CTF_ROLE_END_CLOCK))
		return NULL;
	if (field->clock && walk->clock && field->clock != walk->clock)
		return tml_ctf_unsupported(walk->draft, field->offset,
					   "one stream has times of both '%s' and '%s'",
					   tml_ctf_name(walk->draft, walk->clock),
					   tml_ctf_name(walk->draft, field->clock));
	if (field->clock)
		walk->clock = field->clock;
	return NULL;
}

static struct tml_error *visit(struct walk *walk, struct tml_ctf_node *node)
{
	for (size_t i = 0; i < tml_ctf_child_count(node); i++) {
		struct tml_ctf_node *child = tml_ctf_child(node, i);
		unsigned roles = roles_of(walk, node, i);
		if (!roles && !tml_ctf_child_count(child))
			continue;
		TML_TRY(tml_ctf_own_child(walk->draft, node, i, &child));
		TML_TRY(roles ? give_roles(walk, child, roles) : visit(walk, child));
		node->all_roles |= child->all_roles;
	}
	return NULL;
}

static struct tml_error *visit_scope(struct walk *walk, enum tml_ctf_scope scope,
				     struct tml_ctf_node **root)
{
	if (!*root)
		return NULL;
	walk->scope = scope;
	TML_TRY(tml_ctf_spend(walk->draft, (*root)->offset, (*root)->field_count));
	TML_TRY(tml_ctf_own(walk->draft, root));
	walk->root = *root;
	return visit(walk, *root);
}

/** The clock of times that are mapped to none: the only one, or nanoseconds. NULL with several. */
static const struct tml_ctf_clock *default_clock(const struct tml_map *clocks)
{
	static const struct tml_ctf_clock nanoseconds = { "default", .frequency = TML_NS_PER_S };
	if (clocks->count > 1)
		return NULL;
	for (size_t i = 0; i < clocks->capacity; i++) {
		if (clocks->entries[i].value)
			return tml_map_get_pointer(clocks, clocks->entries[i].key);
	}
	return &nanoseconds;
}

static struct tml_error *interpret_stream(struct tml_ctf_draft *draft,
					  struct tml_ctf_draft_stream *stream)
{
	struct walk walk = { .draft = draft };
	TML_TRY(visit_scope(&walk, TML_CTF_PACKET_CONTEXT, &stream->packet_context));
	TML_TRY(visit_scope(&walk, TML_CTF_EVENT_HEADER, &stream->event_header));
	stream->clock = walk.clock ? tml_map_get_pointer(&draft->clocks, walk.clock)
				   : default_clock(&draft->clocks);
	return NULL;
}

/** LTTng offsets its monotonic clock to the epoch, without saying so. */
static void recognize_lttng_clock(const struct tml_ctf_draft *draft)
{
	uint32_t name = tml_intern_find(&draft->names, tml_text_of("monotonic"));
	struct tml_ctf_clock *clock = tml_map_get_pointer(&draft->clocks, name);
	tml_vec_each(entry, &draft->environment) {
		if (clock && strcmp(entry->name, "tracer_name") == 0 &&
		    tml_after_prefix(entry->value, "lttng"))
			clock->from_epoch = true;
	}
}

/** Must come before any type is copied for a role or a register. */
static struct tml_error *settle_types(const struct tml_tsdl *parser)
{
	const struct tml_ctf_draft *draft = parser->draft;
	for (size_t i = 0; i < parser->numbers.count; i++) {
		struct tml_ctf_node *number = parser->numbers.data[i];
		if (number->native)
			number->ctf.big_endian = parser->big_endian;
		if (number->clock && !tml_map_get(&draft->clocks, number->clock))
			return tml_ctf_invalid(draft, number->offset,
					       "the clock '%s' is not declared",
					       tml_ctf_name(draft, number->clock));
	}
	tml_vec_each(use, &parser->env_lengths) {
		uint64_t entry = tml_map_get(&parser->lengths, use->name);
		if (!entry)
			return tml_ctf_invalid(
				draft, use->array->offset,
				"the length 'env.%s' is missing, negative or not an integer",
				tml_ctf_name(draft, use->name));
		use->array->ctf.type.length = entry - 1;
	}
	return NULL;
}

struct tml_error *tml_tsdl_interpret(struct tml_tsdl *parser)
{
	struct tml_ctf_draft *draft = parser->draft;
	TML_TRY(settle_types(parser));
	recognize_lttng_clock(draft);
	if (!draft->streams.count && draft->events.count) {
		const struct tml_ctf_draft_event *first = draft->events.data;
		struct tml_ctf_draft_stream only = { .id = first->stream_id,
						     .offset = first->offset };
		if (!tml_vec_push(&draft->streams, only))
			return tml_error_nomem();
	}
	tml_vec_each(stream, &draft->streams)
		TML_TRY(interpret_stream(draft, stream));
	struct walk walk = { .draft = draft };
	return visit_scope(&walk, TML_CTF_PACKET_HEADER, &draft->packet_header);
}
