#include "export/ctf/plan.h"

#include <endian.h>
#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

/** Events from before the cut without which later ones cannot be understood. */
static const struct carried {
	const char *name, *new_name;
	bool is_own; // only in a recording of ours
} carried[] = {
	{ .name = "lttng_statedump_block_device" },
	{ .name = "lttng_statedump_interrupt" },
	{ "mapping", .is_own = true },
	{ "kernel_symbol", .is_own = true },
	{ "jit_symbol", .is_own = true },
	{ "thread_present", .is_own = true },
	{ "thread_rename", .is_own = true },
	{ "sched_process_fork", "fork_before_cut", true },
	{ "sched_process_exec", "exec_before_cut", true },
	{ "fork_before_cut", .is_own = true },
	{ "exec_before_cut", .is_own = true },
};

static void *allocate(struct tml_cut_plan *plan, size_t count, size_t size)
{
	void *room = tml_arena_array(&plan->arena, count, size);
	plan->failed |= !room;
	return room;
}

static int32_t add_channel(struct tml_cut_plan *plan, struct tml_cut_part *part,
			   struct tml_ctf_channel_spec channel)
{
	plan->failed |= !tml_vec_push(&part->channels, channel);
	return (int32_t)part->channels.count - 1;
}

static int32_t add_class(struct tml_cut_plan *plan, struct tml_cut_part *part,
			 struct tml_event_class class)
{
	plan->failed |= !tml_vec_push(&part->classes, class);
	return (int32_t)part->classes.count - 1;
}

static void survey_channels(struct tml_cut_plan *plan)
{
	const struct tml_source *source = plan->source;
	for (size_t i = 0; i < source->class_count; i++) {
		const struct tml_event_class *class = &source->classes[i];
		struct tml_cut_channel *channel = &plan->channels[class->channel];
		if (!channel->first_class)
			channel->first_class = class;
		channel->merges_contexts |= class->scopes[TML_SCOPE_COMMON_CONTEXT] !=
					    channel->first_class->scopes[TML_SCOPE_COMMON_CONTEXT];
	}
	// One with no classes holds the losses of an earlier cut, and follows the rest of its part.
	for (size_t i = 0, part = 0; i < source->channel_count; i++) {
		struct tml_cut_channel *channel = &plan->channels[i];
		if (channel->first_class)
			part = tml_cut_part_of(plan, channel->first_class->recording);
		channel->part = part;
		channel->copy = TML_CUT_OMITTED;
	}
}

/** Returns the two contexts of @p class as one. */
static const struct tml_type *merge_contexts(struct tml_cut_plan *plan,
					     const struct tml_event_class *class)
{
	const struct tml_type *first = class->scopes[TML_SCOPE_COMMON_CONTEXT];
	const struct tml_type *second = class->scopes[TML_SCOPE_SPECIFIC_CONTEXT];
	if (!first || !second)
		return first ? first : second;
	size_t count = first->member_count + second->member_count;
	struct tml_type *both = allocate(plan, 1, sizeof(*both));
	struct tml_member *members = allocate(plan, count, sizeof(*members));
	if (plan->failed)
		return NULL;
	for (size_t i = 0; i < count; i++)
		members[i] = i < first->member_count ? first->members[i]
						     : second->members[i - first->member_count];
	*both = (struct tml_type){ TML_TYPE_STRUCT, .members = members, .member_count = count };
	return both;
}

static void copy_class(struct tml_cut_plan *plan, size_t class_id)
{
	struct tml_event_class class = plan->source->classes[class_id];
	struct tml_cut_channel *channel = &plan->channels[class.channel];
	struct tml_cut_part *part = &plan->parts[channel->part];
	// In CTF, an event has a CPU only by a field of its packet, which is copied as it is.
	if (channel->copy == TML_CUT_OMITTED)
		channel->copy = add_channel(
			plan, part,
			(struct tml_ctf_channel_spec){ strcmp(plan->source->format, "ctf") != 0,
						       class.is_timeless });
	if (channel->merges_contexts) {
		class.scopes[TML_SCOPE_SPECIFIC_CONTEXT] = merge_contexts(plan, &class);
		class.scopes[TML_SCOPE_COMMON_CONTEXT] = NULL;
	}
	class.channel = (uint32_t)channel->copy;
	plan->classes[class_id].copy = add_class(plan, part, class);
}

static size_t add_own_class(struct tml_cut_plan *plan, struct tml_cut_part *part, const char *name,
			    const struct tml_type *payload)
{
	return (size_t)add_class(plan, part,
				 (struct tml_event_class){ name,
							   .channel = (uint32_t)part->added_channel,
							   .scopes[TML_SCOPE_PAYLOAD] = payload });
}

static void add_record_class(struct tml_cut_plan *plan, struct tml_cut_part *part,
			     enum tml_record_kind kind)
{
	const struct tml_record_class *class = &tml_record_classes[kind];
	part->records[kind] = add_own_class(plan, part, class->name, &class->payload);
}

static void open_added_channel(struct tml_cut_plan *plan, struct tml_cut_part *part)
{
	if (part->added_channel != TML_CUT_OMITTED)
		return;
	part->added_channel =
		add_channel(plan, part, (struct tml_ctf_channel_spec){ .adds_cpu = true });
	add_record_class(plan, part, TML_RECORD_CUT_END);
}

static void carry_class(struct tml_cut_plan *plan, size_t class_id)
{
	const struct tml_event_class *class = &plan->source->classes[class_id];
	struct tml_cut_part *part = &plan->parts[tml_cut_part_of(plan, class->recording)];
	bool is_own = tml_recording_is_own(class->recording);
	if (!is_own && class->recording != plan->dumper->machine->dialect.recording)
		return;
	for (const struct carried *each = carried; each < carried + TML_COUNT(carried); each++) {
		if (each->is_own != is_own || strcmp(each->name, class->name) != 0 ||
		    !class->scopes[TML_SCOPE_PAYLOAD])
			continue;
		open_added_channel(plan, part);
		plan->classes[class_id].carried = (int32_t)add_own_class(
			plan, part, each->new_name ? each->new_name : each->name,
			class->scopes[TML_SCOPE_PAYLOAD]);
	}
}

static void add_state_classes(struct tml_cut_plan *plan)
{
	const struct tml_recording *recording = plan->dumper->machine->dialect.recording;
	struct tml_cut_part *part = &plan->parts[tml_cut_part_of(plan, recording)];
	open_added_channel(plan, part);
	for (enum tml_record_kind kind = TML_RECORD_START; kind <= TML_RECORD_END; kind++) {
		if (tml_dumper_has(plan->dumper, kind))
			add_record_class(plan, part, kind);
	}
	for (size_t i = 0; i < plan->source->class_count; i++) {
		carry_class(plan, i);
		plan->exempt[i] = tml_dumper_needs_all(plan->dumper, i) ||
				  plan->classes[i].carried != TML_CUT_OMITTED;
	}
}

static void add_loss_channels(struct tml_cut_plan *plan)
{
	for (size_t i = 0; i < plan->source->recording_count; i++)
		plan->parts[i].first_loss_channel = plan->parts[i].channels.count;
	tml_vec_each(loss, &plan->survey->losses) {
		int32_t *channel = tml_cut_loss_channel(plan, loss);
		const struct tml_ctf_channel_spec spec = {
			loss->cpu != TML_NO_CPU,
			loss->start_ns == TML_NO_TIME && loss->end_ns == TML_NO_TIME,
		};
		if (*channel == TML_CUT_OMITTED)
			*channel = add_channel(
				plan, &plan->parts[plan->channels[loss->channel].part], spec);
	}
}

/** What --cpu leaves out becomes holes, and what --name does was as good as not traced. */
static void name_filters(struct tml_cut_plan *plan)
{
	const struct tml_request *request = plan->request;
	const char *earlier = tml_recording_cut_filters(plan->dumper->machine->dialect.recording);
	const struct {
		bool applies;
		const char *flags;
	} all[] = {
		{ earlier, earlier },
		{ request->tids.count, "--tid" },
		{ request->pids.count, "--pid" },
		{ request->comms.count, "--comm" },
		{ request->field_condition_count, "--where" },
	};
	for (size_t i = 0; i < TML_COUNT(all) && !plan->failed; i++) {
		if (!all[i].applies)
			continue;
		plan->filters = plan->filters ? tml_arena_printf(&plan->arena, "%s and %s",
								 plan->filters, all[i].flags)
					      : all[i].flags;
		plan->failed |= !plan->filters;
	}
}

/** The model has numbers as text. Names stay text, whatever they look like. */
static struct tml_ctf_setting setting_of(struct tml_property property)
{
	char digits[24];
	int64_t number = strtoll(property.value, NULL, 10);
	snprintf(digits, sizeof(digits), "%" PRId64, number);
	bool is_number =
		strcmp(digits, property.value) == 0 && !tml_has_suffix(property.name, "name");
	return (struct tml_ctf_setting){ property.name, is_number ? NULL : property.value, number };
}

/** The first value of a name stands. @p property may have none. */
static void set(struct tml_cut_plan *plan, struct tml_cut_part *part, struct tml_intern *names,
		struct tml_property property)
{
	if (property.value && !tml_intern_find(names, tml_text_of(property.name)))
		plan->failed |= !tml_intern_add(names, tml_text_of(property.name)) ||
				!tml_vec_push(&part->settings, setting_of(property));
}

static void add_environment(struct tml_cut_plan *plan, struct tml_cut_part *part)
{
	TML_AUTO(tml_intern_deinit) struct tml_intern names = { 0 };
	set(plan, part, &names, (struct tml_property){ TML_CUT_PROPERTY, "1" });
	set(plan, part, &names, (struct tml_property){ TML_CUT_FILTERS_PROPERTY, plan->filters });
	set(plan, part, &names, (struct tml_property){ "arch", plan->source->options.arch });
	for (size_t i = 0; i < part->recording->property_count; i++)
		set(plan, part, &names, part->recording->properties[i]);
}

static void put_ids(struct tml_buf *key, struct tml_id_list list)
{
	tml_buf_put_varint(key, list.count);
	tml_buf_put(key, list.ids, list.count * sizeof(*list.ids));
}

static void put_globs(struct tml_buf *key, struct tml_glob_list list)
{
	tml_buf_put_varint(key, list.count);
	for (size_t i = 0; i < list.count; i++)
		tml_buf_printf(key, "%s\n", list.globs[i]);
}

/** Readers take traces with one UUID for chunks of one, so different cuts must differ in it. */
static XXH128_hash_t hash_request(struct tml_cut_plan *plan)
{
	const struct tml_request *request = plan->request;
	TML_AUTO(tml_buf_deinit) struct tml_buf key = { 0 };
	tml_buf_put(&key, &request->range, sizeof(request->range));
	put_ids(&key, request->cpus);
	put_ids(&key, request->pids);
	put_ids(&key, request->tids);
	put_globs(&key, request->comms);
	put_globs(&key, request->names);
	for (size_t i = 0; i < request->field_condition_count; i++) {
		const struct tml_condition *each = &request->field_conditions[i];
		tml_buf_printf(&key, "%s\n%u\n%s\n", each->name, each->op, each->text);
	}
	plan->failed |= key.failed;
	return XXH3_128bits_withSeed(key.data, key.size, plan->source->identity);
}

static void finish_part(struct tml_cut_plan *plan, size_t index, XXH128_hash_t hash)
{
	struct tml_cut_part *part = &plan->parts[index];
	add_environment(plan, part);
	// Events of one time come in the order of their traces' UUIDs.
	uint32_t order = htobe32((uint32_t)index);
	memcpy(part->uuid, &hash, sizeof(part->uuid));
	memcpy(part->uuid, &order, sizeof(order));
	int64_t origin_ns = part->recording->clock_offset_ns;
	if (plan->bounds.first_ns != TML_NO_TIME)
		origin_ns = TML_MIN(origin_ns, plan->bounds.first_ns);
	part->spec = (struct tml_ctf_spec){
		.environment = part->settings.data,
		.setting_count = part->settings.count,
		.classes = part->classes.data,
		.class_count = part->classes.count,
		.channels = part->channels.data,
		.channel_count = part->channels.count,
		.clock_name = "monotonic",
		.clock_offset_ns = origin_ns,
		.uuid = part->uuid,
		.is_draft = true,
	};
}

struct tml_error *tml_cut_plan_make(struct tml_cut_plan *plan)
{
	const struct tml_source *source = plan->source;
	plan->parts = allocate(plan, source->recording_count, sizeof(*plan->parts));
	plan->classes = allocate(plan, source->class_count, sizeof(*plan->classes));
	plan->exempt = allocate(plan, source->class_count, sizeof(*plan->exempt));
	// Damage may be of channel 0, even where there is none.
	plan->channels = allocate(plan, source->channel_count + 1, sizeof(*plan->channels));
	if (plan->failed)
		return tml_error_nomem();
	for (size_t i = 0; i < source->recording_count; i++)
		plan->parts[i] = (struct tml_cut_part){
			&source->recordings[i],
			.added_channel = TML_CUT_OMITTED,
			.loss_channels = { { TML_CUT_OMITTED, TML_CUT_OMITTED },
					   { TML_CUT_OMITTED, TML_CUT_OMITTED } },
		};
	survey_channels(plan);
	for (size_t i = 0; i < source->class_count; i++) {
		plan->classes[i] = (struct tml_cut_class){ TML_CUT_OMITTED, TML_CUT_OMITTED };
		if (tml_glob_list_allows(&plan->request->names, source->classes[i].name) &&
		    !(plan->dumper && tml_dumper_rules_out(plan->dumper, i)))
			copy_class(plan, i);
	}
	if (plan->dumper)
		add_state_classes(plan);
	if (plan->dumper && plan->dumper->filters_calls)
		name_filters(plan);
	add_loss_channels(plan);
	XXH128_hash_t hash = hash_request(plan);
	for (size_t i = 0; i < source->recording_count; i++)
		finish_part(plan, i, hash);
	return plan->failed ? tml_error_nomem() : NULL;
}

void tml_cut_plan_deinit(struct tml_cut_plan *plan)
{
	for (size_t i = 0; plan->parts && i < plan->source->recording_count; i++) {
		tml_vec_deinit(&plan->parts[i].settings);
		tml_vec_deinit(&plan->parts[i].classes);
		tml_vec_deinit(&plan->parts[i].channels);
	}
	tml_arena_deinit(&plan->arena);
}
