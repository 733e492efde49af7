#include "read/ctf/trace.h"

static struct tml_error *compile(struct tml_ctf_trace *trace, const struct tml_ctf_type *fields,
				 const struct tml_pick *pick, bool starts_on_byte, uint32_t *ret)
{
	const struct tml_ctf_plan_part part = { .fields = fields,
						.scope = TML_SCOPE_PACKET,
						.heeds_roles = true };
	const struct tml_ctf_plan_spec spec = { &part, 1, pick, pick != NULL, starts_on_byte };
	return tml_ctf_plan_compile(&trace->plans, trace->metadata->path, &spec, ret);
}

/** Lists the members of the packet context that have no role, and picks the CPU among them. */
static struct tml_error *list_packet_fields(struct tml_ctf_trace *trace,
					    struct tml_ctf_channel *channel, struct tml_pick *cpu)
{
	if (!channel->class->packet_context)
		return NULL;
	const struct tml_type *context = &channel->class->packet_context->type;
	struct tml_member *members =
		tml_arena_array(&trace->schema->arena, context->member_count, sizeof(*members));
	if (!members)
		return tml_error_nomem();
	channel->packet_fields = (struct tml_type){ .kind = TML_TYPE_STRUCT, .members = members };
	for (uint32_t i = 0; i < context->member_count; i++) {
		const struct tml_member *member = &context->members[i];
		if (tml_ctf_type_of(member->type)->roles)
			continue;
		members[channel->packet_fields.member_count++] = *member;
		if (strcmp(member->name, "cpu_id") == 0 && tml_type_is_integer(member->type))
			cpu->field = (struct tml_field){ TML_SCOPE_PACKET, i, member->type };
	}
	return NULL;
}

static struct tml_error *prepare_channel(struct tml_ctf_trace *trace,
					 struct tml_ctf_channel *channel)
{
	const struct tml_ctf_stream_class *class = channel->class;
	channel->timebase = tml_ctf_timebase_of(class->clock);
	channel->lttng_header = tml_lttng_header_recognise(class->event_header);

	struct tml_pick cpu = { 0 };
	TML_TRY(list_packet_fields(trace, channel, &cpu));
	channel->has_cpu = cpu.field.type;
	TML_TRY(compile(trace, class->packet_context, channel->has_cpu ? &cpu : NULL, false,
			&channel->context_plan));
	TML_TRY(compile(trace, class->event_header, NULL, false, &channel->event_header_plan));

	const struct tml_ctf_plan_part head[] = {
		{ .fields = trace->schema->packet_header },
		{ .fields = class->packet_context, .appends = true },
	};
	const struct tml_ctf_plan_spec spec = { head, TML_COUNT(head), .starts_on_byte = true };
	return tml_ctf_plan_compile(&trace->plans, trace->metadata->path, &spec,
				    &channel->packet_fields_plan);
}

struct tml_error *tml_ctf_trace_prepare(struct tml_ctf_trace *trace, size_t *channel_count,
					size_t *class_count)
{
	struct tml_ctf_schema *schema = trace->schema;
	trace->is_cut = tml_recording_is_cut(&(struct tml_recording){
		.properties = schema->environment, .property_count = schema->environment_count });
	TML_TRY(compile(trace, schema->packet_header, NULL, true, &trace->packet_header_plan));
	trace->channels = tml_arena_array(&schema->arena, schema->stream_class_count,
					  sizeof(*trace->channels));
	if (!trace->channels)
		return tml_error_nomem();
	for (size_t i = 0; i < schema->stream_class_count; i++) {
		struct tml_ctf_channel *channel = &trace->channels[i];
		channel->class = &schema->stream_classes[i];
		channel->id = (uint32_t)(*channel_count)++;
		channel->first_class_id = (int32_t)*class_count;
		*class_count += channel->class->event_class_count;
		TML_TRY(prepare_channel(trace, channel));
	}
	return NULL;
}

static int compare_id_to_channel(const void *id, const void *channel)
{
	return TML_COMPARE(*(const uint64_t *)id,
			   ((const struct tml_ctf_channel *)channel)->class->id);
}

const struct tml_ctf_channel *tml_ctf_trace_channel(const struct tml_ctf_trace *trace, uint64_t id)
{
	return bsearch(&id, trace->channels, trace->schema->stream_class_count,
		       sizeof(*trace->channels), compare_id_to_channel);
}

void tml_ctf_trace_deinit(struct tml_ctf_trace *trace)
{
	tml_vec_deinit(&trace->plans.steps);
	tml_vec_deinit(&trace->files);
	tml_ctf_schema_destroy(trace->schema);
}
