#include "read/ctf/program.h"

struct compilation {
	struct tml_ctf_program *program;
	const struct tml_selection *selections;
	uint32_t *first_steps; // by class; they become pointers once the steps have stopped moving
};

static struct tml_error *compile_class(struct compilation *job, const struct tml_ctf_trace *trace,
				       const struct tml_ctf_channel *channel, size_t index)
{
	size_t class_id = (size_t)channel->first_class_id + index;
	struct tml_selection selection = { 0 };
	if (job->selections && job->selections[class_id].wanted)
		selection = job->selections[class_id];
	job->program->actions[class_id] = (struct tml_ctf_action){
		.slot_count = selection.slot_count,
		.wanted = selection.wanted,
		.all_fields = selection.all_fields,
		.has_values = selection.slot_count || selection.all_fields,
	};
	job->program->wants_packet_fields |= selection.all_fields;

	const struct tml_ctf_event_class *class = &channel->class->event_classes[index];
	const struct tml_ctf_plan_part parts[] = {
		{ channel->class->common_context, TML_SCOPE_COMMON_CONTEXT, selection.all_fields,
		  false },
		{ class->specific_context, TML_SCOPE_SPECIFIC_CONTEXT, selection.all_fields,
		  false },
		{ class->payload, TML_SCOPE_PAYLOAD, selection.all_fields, false },
	};
	const struct tml_ctf_plan_spec spec = { parts, TML_COUNT(parts), selection.picks,
						selection.pick_count,
						channel->lttng_header.kind != TML_LTTNG_OTHER };
	return tml_ctf_plan_compile(&job->program->plans, trace->metadata->path, &spec,
				    &job->first_steps[class_id]);
}

static struct tml_error *compile_channel(struct compilation *job, const struct tml_ctf_trace *trace,
					 const struct tml_ctf_channel *channel)
{
	struct tml_ctf_program *program = job->program;
	const struct tml_ctf_event_class *classes = channel->class->event_classes;
	size_t class_count = channel->class->event_class_count;
	size_t count =
		class_count ? TML_MIN(classes[class_count - 1].id, 4 * class_count + 2047) + 1 : 0;
	struct tml_ctf_shortcut *by_id = tml_arena_array(&program->arena, count, sizeof(*by_id));
	if (!by_id)
		return tml_error_nomem();
	for (size_t id = 0; id < count; id++)
		by_id[id] = (struct tml_ctf_shortcut){ UINT32_MAX, -1 };
	program->shortcuts[channel->id] = (struct tml_ctf_shortcuts){ by_id, (uint32_t)count };

	for (size_t i = 0; i < class_count; i++) {
		TML_TRY(compile_class(job, trace, channel, i));
		if (classes[i].id < count)
			by_id[classes[i].id].class_id = channel->first_class_id + (int32_t)i;
	}
	return NULL;
}

static void size_shortcuts(struct tml_ctf_program *program,
			   const struct tml_ctf_shortcuts *shortcuts)
{
	for (size_t id = 0; id < shortcuts->count; id++) {
		struct tml_ctf_shortcut *shortcut = &shortcuts->by_id[id];
		struct tml_ctf_action *action =
			shortcut->class_id < 0 ? NULL : &program->actions[shortcut->class_id];
		if (action && tml_ctf_plan_flatten(action->plan, &action->flat))
			shortcut->size = (uint32_t)TML_MIN(action->flat.size, UINT32_MAX);
	}
}

struct tml_error *tml_ctf_program_compile(const struct tml_source *source,
					  const struct tml_ctf_traces *traces,
					  const struct tml_selection *selections,
					  struct tml_ctf_program *ret)
{
	struct tml_arena *arena = &ret->arena;
	struct compilation job = { ret, selections,
				   tml_arena_array(arena, source->class_count, sizeof(uint32_t)) };
	ret->actions = tml_arena_array(arena, source->class_count, sizeof(*ret->actions));
	ret->shortcuts = tml_arena_array(arena, source->channel_count, sizeof(*ret->shortcuts));
	if (!job.first_steps || !ret->actions || !ret->shortcuts)
		return tml_error_nomem();
	tml_vec_each(trace, &traces->list) {
		for (size_t i = 0; i < trace->schema->stream_class_count; i++)
			TML_TRY(compile_channel(&job, trace, &trace->channels[i]));
	}
	for (size_t i = 0; i < source->class_count; i++)
		ret->actions[i].plan = &ret->plans.steps.data[job.first_steps[i]];
	for (size_t i = 0; i < source->channel_count; i++)
		size_shortcuts(ret, &ret->shortcuts[i]);
	return NULL;
}

static int compare_id_to_class(const void *id, const void *class)
{
	return TML_COMPARE(*(const uint64_t *)id, ((const struct tml_ctf_event_class *)class)->id);
}

int32_t tml_ctf_program_class(const struct tml_ctf_program *program,
			      const struct tml_ctf_channel *channel, uint64_t id)
{
	const struct tml_ctf_shortcuts *shortcuts = &program->shortcuts[channel->id];
	if (id < shortcuts->count)
		return shortcuts->by_id[id].class_id;
	if (!channel->class->event_class_count)
		return -1;
	const struct tml_ctf_event_class *classes = channel->class->event_classes;
	const struct tml_ctf_event_class *class =
		bsearch(&id, classes, channel->class->event_class_count, sizeof(*classes),
			compare_id_to_class);
	return class ? channel->first_class_id + (int32_t)(class - classes) : -1;
}

void tml_ctf_program_deinit(struct tml_ctf_program *program)
{
	tml_vec_deinit(&program->plans.steps);
	tml_arena_deinit(&program->arena);
}
