/** Checks what schema.h promises a decoder, and aborts where a schema falls short. */
#pragma once

#include <assert.h>

#include "read/ctf/metadata/schema.h"

/** @param written For each register, whether an earlier field is its target. */
static inline void check_source(const struct tml_ctf_schema *schema,
				const struct tml_ctf_type *field, const bool *written)
{
	const struct tml_type *type = &field->type;
	bool selected = type->kind == TML_TYPE_VARIANT || type->kind == TML_TYPE_OPTIONAL;
	assert(field->type.source < schema->register_count);
	assert(selected || field->sizing == TML_CTF_DYNAMIC ? written[field->type.source]
							    : !field->type.source);
	assert(selected == (field->type.choice_count > 0));
	for (size_t i = 0; i < field->type.choice_count; i++)
		assert(field->type.choices[i].option < TML_MAX(type->member_count, 1));
}

/** Returns the roles of the field and of all inside it. */
static inline unsigned check_field(const struct tml_ctf_schema *schema,
				   const struct tml_ctf_type *field, unsigned depth, bool *written)
{
	const struct tml_type *type = &field->type;
	assert(depth <= TML_MAX_TYPE_DEPTH);
	assert(__builtin_popcountll(field->alignment) == 1);
	assert(type->kind > TML_TYPE_REAL || (type->bits >= 1 && type->bits <= 64));
	for (size_t i = 1; i < type->label_count; i++)
		assert(strcmp(type->labels[i - 1].name, type->labels[i].name) < 0);
	if (tml_ctf_has_role(field, TML_CTF_ROLE_UUID))
		assert(type->kind == TML_TYPE_BLOB && field->type.length == 16 && schema->has_uuid);
	else
		assert(!field->roles || tml_type_is_integer(type));
	check_source(schema, field, written);
	if (field->type.target) {
		assert(field->type.target < schema->register_count);
		assert(tml_type_is_integer(type) || type->kind == TML_TYPE_BOOL);
		written[field->type.target] = true;
	}

	unsigned roles = field->roles;
	for (size_t i = 0; i < (type->element ? 1 : type->member_count); i++) {
		const struct tml_ctf_type *inner =
			tml_ctf_type_of(type->element ? type->element : type->members[i].type);
		assert(field->type.choice_count ? field->alignment == 1
						: field->alignment >= inner->alignment);
		roles |= check_field(schema, inner, depth + 1, written);
	}
	return roles;
}

static inline unsigned check_scope(const struct tml_ctf_schema *schema,
				   const struct tml_ctf_type *root, bool *written)
{
	assert(!root || root->type.kind == TML_TYPE_STRUCT);
	return root ? check_field(schema, root, 1, written) : 0;
}

static inline void check_stream(const struct tml_ctf_schema *schema,
				const struct tml_ctf_stream_class *stream, bool *written)
{
	unsigned roles = check_scope(schema, stream->packet_context, written);
	roles |= check_scope(schema, stream->event_header, written);
	roles |= check_scope(schema, stream->common_context, written);
	assert(!stream->clock ==
	       !(roles & (1U << TML_CTF_ROLE_CLOCK | 1U << TML_CTF_ROLE_END_CLOCK)));
	assert(!stream->clock || stream->clock->offset_cycles < stream->clock->frequency);
	for (size_t i = 0; i < stream->event_class_count; i++) {
		const struct tml_ctf_event_class *event = &stream->event_classes[i];
		assert(!i || (event[-1].id < event->id && roles & 1U << TML_CTF_ROLE_EVENT_CLASS));
		unsigned stray = check_scope(schema, event->specific_context, written);
		stray |= check_scope(schema, event->payload, written);
		assert(!stray);
	}
}

static inline void check_promises(const struct tml_ctf_schema *schema)
{
	TML_AUTO_FREE bool *written = calloc(schema->register_count, sizeof(*written));
	assert(written);
	unsigned roles = check_scope(schema, schema->packet_header, written);
	for (size_t i = 0; i < schema->stream_class_count; i++) {
		const struct tml_ctf_stream_class *stream = &schema->stream_classes[i];
		assert(!i ||
		       (stream[-1].id < stream->id && roles & 1U << TML_CTF_ROLE_STREAM_CLASS));
		check_stream(schema, stream, written);
	}
}

/** Parses @p data. If it is accepted, the schema is checked and freed. */
static inline struct tml_error *parse_and_check(const void *data, size_t size)
{
	struct tml_ctf_schema *schema;
	TML_TRY(tml_ctf_schema_parse("metadata", data, size, &schema));
	check_promises(schema);
	tml_ctf_schema_destroy(schema);
	return NULL;
}
