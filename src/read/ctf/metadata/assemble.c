/* From the classes of a draft to those of its schema: sorted, linked and checked. */
#include <inttypes.h>

#include "read/ctf/metadata/link.h"

#define ROLE(name) (1U << TML_CTF_ROLE_##name)

static const struct {
	const char *name;
	unsigned roles;
} scopes[TML_CTF_SCOPE_COUNT] = {
	{ "packet header", ROLE(MAGIC) | ROLE(UUID) | ROLE(STREAM_CLASS) | ROLE(STREAM_ID) },
	{ "packet context", ROLE(PACKET_BITS) | ROLE(CONTENT_BITS) | ROLE(CLOCK) | ROLE(END_CLOCK) |
				    ROLE(DISCARDED) | ROLE(SEQUENCE) },
	{ "event header", ROLE(CLOCK) | ROLE(EVENT_CLASS) },
	{ "common context", 0 },
	{ "specific context", 0 },
	{ "payload", 0 },
};

static unsigned roles_in(const struct tml_ctf_node *root)
{
	return root ? root->all_roles : 0;
}

static struct tml_error *add_scope(struct tml_ctf_linker *linker, enum tml_ctf_scope scope,
				   struct tml_ctf_node *root, const struct tml_ctf_type **ret)
{
	if (root && root->ctf.type.kind != TML_TYPE_STRUCT)
		return tml_ctf_invalid(linker->draft, root->offset, "a %s is not a structure",
				       scopes[scope].name);
	if (root && root->all_roles & ~scopes[scope].roles)
		return tml_ctf_invalid(linker->draft, root->offset,
				       "a field has a role that has no place in a %s",
				       scopes[scope].name);
	return tml_ctf_link(linker, scope, root, ret);
}

static struct tml_error *check_packet_header(const struct tml_ctf_draft *draft)
{
	const struct tml_ctf_node *header = draft->packet_header;
	if (draft->streams.count > 1 && !(roles_in(header) & ROLE(STREAM_CLASS)))
		return tml_ctf_invalid(
			draft, draft->streams.data[1].offset,
			"there are several stream classes, but the packet header has no %s",
			draft->schema->major == 1 ? "'stream_id' field"
						  : "'data-stream-class-id' role");
	if (roles_in(header) & ROLE(UUID) && !draft->schema->has_uuid)
		return tml_ctf_invalid(draft, header->offset,
				       "the packet header holds a UUID, but the metadata has none");
	if (!(roles_in(header) & ROLE(MAGIC)))
		return NULL;
	const struct tml_ctf_type *first = &tml_ctf_child(header, 0)->ctf;
	if (!tml_ctf_has_role(first, TML_CTF_ROLE_MAGIC) || first->type.bits != 32)
		return tml_ctf_invalid(
			draft, header->offset,
			"the magic number is not the first 32 bits of the packet header");
	return NULL;
}

static int compare_streams(const void *left, const void *right)
{
	const struct tml_ctf_draft_stream *a = left, *b = right;
	return a->id != b->id ? TML_COMPARE(a->id, b->id) : TML_COMPARE(a->offset, b->offset);
}

static int compare_events(const void *left, const void *right)
{
	const struct tml_ctf_draft_event *a = left, *b = right;
	if (a->stream_id != b->stream_id)
		return TML_COMPARE(a->stream_id, b->stream_id);
	return a->id != b->id ? TML_COMPARE(a->id, b->id) : TML_COMPARE(a->offset, b->offset);
}

static const char *name_of(const struct tml_ctf_draft_event *event)
{
	return event->name ? event->name : "";
}

static struct tml_error *sort_streams(struct tml_ctf_draft *draft)
{
	tml_vec_sort(&draft->streams, compare_streams);
	for (size_t i = 1; i < draft->streams.count; i++) {
		const struct tml_ctf_draft_stream *b = &draft->streams.data[i], *a = b - 1;
		if (a->id == b->id)
			return tml_ctf_invalid(
				draft, b->offset,
				"a stream class has id %" PRIu64 ", as has the one at line %zu",
				b->id, tml_document_line(&draft->document, a->offset));
	}
	return NULL;
}

static struct tml_error *sort_events(struct tml_ctf_draft *draft)
{
	tml_vec_each(event, &draft->events) {
		if (event->has_stream_id)
			continue;
		if (draft->streams.count != 1)
			return tml_ctf_invalid(
				draft, event->offset,
				"the event '%s' does not say which stream class it belongs to",
				name_of(event));
		event->stream_id = draft->streams.data[0].id;
	}
	tml_vec_sort(&draft->events, compare_events);
	for (size_t i = 1; i < draft->events.count; i++) {
		const struct tml_ctf_draft_event *b = &draft->events.data[i], *a = b - 1;
		if (a->stream_id == b->stream_id && a->id == b->id)
			return tml_ctf_invalid(draft, b->offset,
					       "the event '%s' has id %" PRIu64
					       ", as has '%s' at line %zu",
					       name_of(b), b->id, name_of(a),
					       tml_document_line(&draft->document, a->offset));
	}
	return NULL;
}

/** Takes the stream's events, which start at index @p next of the draft's, and moves past them. */
static struct tml_error *add_events(struct tml_ctf_linker *linker, size_t *next,
				    struct tml_ctf_stream_class *stream)
{
	struct tml_ctf_draft *draft = linker->draft;
	size_t count = 0;
	while (*next + count < draft->events.count &&
	       draft->events.data[*next + count].stream_id == stream->id)
		count++;
	struct tml_ctf_event_class *classes =
		tml_arena_array(tml_ctf_arena(draft), count, sizeof(*classes));
	if (!classes)
		return tml_error_nomem();
	for (struct tml_ctf_event_class *class = classes; class < classes + count; class ++) {
		const struct tml_ctf_draft_event *event = &draft->events.data[(*next)++];
		class->id = event->id;
		class->name = event->name;
		TML_TRY(add_scope(linker, TML_CTF_SPECIFIC_CONTEXT, event->specific_context,
				  &class->specific_context));
		TML_TRY(add_scope(linker, TML_CTF_PAYLOAD, event->payload, &class->payload));
	}
	stream->event_classes = classes;
	stream->event_class_count = count;
	return NULL;
}

static struct tml_error *add_stream(struct tml_ctf_linker *linker,
				    const struct tml_ctf_draft_stream *stream, size_t *next_event,
				    struct tml_ctf_stream_class *ret)
{
	const struct tml_ctf_draft *draft = linker->draft;
	ret->id = stream->id;
	TML_TRY(add_scope(linker, TML_CTF_PACKET_CONTEXT, stream->packet_context,
			  &ret->packet_context));
	TML_TRY(add_scope(linker, TML_CTF_EVENT_HEADER, stream->event_header, &ret->event_header));
	TML_TRY(add_scope(linker, TML_CTF_COMMON_CONTEXT, stream->common_context,
			  &ret->common_context));
	TML_TRY(add_events(linker, next_event, ret));

	unsigned roles = roles_in(stream->packet_context) | roles_in(stream->event_header);
	if (ret->event_class_count > 1 && !(roles & ROLE(EVENT_CLASS)))
		return tml_ctf_invalid(
			draft, stream->offset,
			"a stream has several event classes, but its event header has no %s",
			draft->schema->major == 1 ? "'id' field" : "'event-record-class-id' role");
	if (!(roles & (ROLE(CLOCK) | ROLE(END_CLOCK))))
		return NULL;
	if (!stream->clock)
		return tml_ctf_invalid(draft, stream->offset,
				       "a stream has timestamps, but does not say of which clock");
	ret->clock = stream->clock;
	return NULL;
}

static struct tml_error *add_streams(struct tml_ctf_linker *linker)
{
	struct tml_ctf_draft *draft = linker->draft;
	struct tml_ctf_stream_class *classes =
		tml_arena_array(tml_ctf_arena(draft), draft->streams.count, sizeof(*classes));
	if (!classes)
		return tml_error_nomem();
	size_t next_event = 0;
	for (size_t i = 0; i < draft->streams.count; i++)
		TML_TRY(add_stream(linker, &draft->streams.data[i], &next_event, &classes[i]));
	if (next_event < draft->events.count) {
		const struct tml_ctf_draft_event *stray = &draft->events.data[next_event];
		return tml_ctf_invalid(draft, stray->offset,
				       "the event '%s' belongs to stream class %" PRIu64
				       ", which is not declared",
				       name_of(stray), stray->stream_id);
	}
	draft->schema->stream_classes = classes;
	draft->schema->stream_class_count = draft->streams.count;
	return NULL;
}

struct tml_error *tml_ctf_assemble(struct tml_ctf_draft *draft)
{
	struct tml_ctf_schema *schema = draft->schema;
	TML_AUTO(tml_ctf_linker_deinit) struct tml_ctf_linker linker = { .draft = draft };
	TML_TRY(sort_streams(draft));
	TML_TRY(sort_events(draft));
	TML_TRY(add_scope(&linker, TML_CTF_PACKET_HEADER, draft->packet_header,
			  &schema->packet_header));
	TML_TRY(check_packet_header(draft));
	TML_TRY(add_streams(&linker));
	schema->register_count = tml_ctf_register_count(&linker);
	schema->environment_count = draft->environment.count;
	schema->environment =
		tml_arena_copy(tml_ctf_arena(draft), draft->environment.data,
			       draft->environment.count * sizeof(*schema->environment));
	return schema->environment ? NULL : tml_error_nomem();
}
