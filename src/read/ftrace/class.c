#include "read/ftrace/class.h"

#include <inttypes.h>

#include "read/ftrace/common.h"

static const struct tml_type texts_type = { TML_TYPE_ARRAY, .element = &tml_ftrace_text_type };
static const struct tml_type thread_scope = {
	TML_TYPE_STRUCT, .members = &(const struct tml_member){ "procname", &tml_ftrace_text_type },
	.member_count = 1
};

/** The events that say nothing until an address is looked up. */
static const struct {
	const char *event, *field;
	enum tml_dat_option section;
} addresses[] = {
	{ "function", "ip", TML_DAT_KALLSYMS },
	{ "function", "parent_ip", TML_DAT_KALLSYMS },
	{ "funcgraph_entry", "func", TML_DAT_KALLSYMS },
	{ "funcgraph_exit", "func", TML_DAT_KALLSYMS },
	{ "kernel_stack", "caller", TML_DAT_KALLSYMS },
	{ "bprint", "fmt", TML_DAT_PRINTK },
	{ "bputs", "str", TML_DAT_PRINTK },
	{ "ipi_raise", "reason", TML_DAT_PRINTK },
	{ "ipi_entry", "reason", TML_DAT_PRINTK },
	{ "ipi_exit", "reason", TML_DAT_PRINTK },
	{ "rcu_utilization", "s", TML_DAT_PRINTK },
};

bool tml_dat_class_init(struct tml_dat_class *self, const struct tml_tracepoint *tracepoint,
			const char *instance, struct tml_arena *arena, struct tml_event_class *ret)
{
	struct tml_type *payload = tml_arena_copy(arena, tracepoint->payload, sizeof(*payload));
	struct tml_member *members =
		tml_arena_copy(arena, tracepoint->payload->members,
			       tracepoint->payload->member_count * sizeof(*members));
	if (!payload || !members)
		return false;
	payload->members = members;
	*ret = (struct tml_event_class){
		tracepoint->name, .scopes = { *instance ? &tml_ftrace_instance_scope : NULL,
					      tracepoint->context, &thread_scope, payload }
	};
	*self = (struct tml_dat_class){ tracepoint, tml_text_of(instance),
					tml_class_field(ret, TML_SCOPE_COMMON_CONTEXT, "tid"),
					.ends_in_newline = strcmp(ret->name, "print") == 0 };
	for (size_t i = 0; i < TML_COUNT(addresses); i++) {
		struct tml_field field =
			tml_class_field(ret, TML_SCOPE_PAYLOAD, addresses[i].field);
		if (strcmp(ret->name, addresses[i].event) != 0 || !field.type ||
		    field.type->kind == TML_TYPE_TEXT || field.index >= 32)
			continue;
		members[field.index].type =
			field.type->element ? &texts_type : &tml_ftrace_text_type;
		self->named_fields |= 1U << field.index;
		self->section = addresses[i].section;
	}
	return true;
}

struct decoder {
	const struct tml_dat_class *class;
	const struct tml_dat_names *names;
	struct tml_text record;
	struct tml_arena *arena;
};

static union tml_value *read_field(const struct decoder *d, size_t index, union tml_value *value)
{
	return tml_tracepoint_read(d->class->tracepoint, index, d->record, d->arena, value);
}

static union tml_value *read_procname(const struct decoder *d, union tml_value *value)
{
	struct tml_field tid = d->class->tid;
	if (!tid.type || !tml_type_is_integer(tid.type))
		return tml_value_set_text(value, tml_text_of(""));
	read_field(d, tid.index, value);
	return tml_value_set_text(value, tml_dat_thread_name(d->names, value->u));
}

/** Turns the @p count addresses at @p values into texts, in place. */
static union tml_value *name_addresses(const struct decoder *d, union tml_value *values,
				       size_t count)
{
	for (size_t i = count; i--;) {
		const char *name = tml_dat_address_name(d->names, d->class->section, values[i].u);
		if (!name && !(name = tml_arena_printf(d->arena, "0x%" PRIx64, values[i].u)))
			return NULL;
		tml_value_set_text(&values[2 * i], tml_text_of(name));
	}
	return values + 2 * count;
}

static TML_INLINE union tml_value *read_payload(const struct decoder *d, size_t index,
						union tml_value *value)
{
	const struct tml_dat_class *class = d->class;
	union tml_value *end =
		read_field(d, class->tracepoint->context->member_count + index, value);
	if (tml_likely(!class->named_fields && !class->ends_in_newline) || !end)
		return end;
	const struct tml_type *type = class->tracepoint->payload->members[index].type;
	if (index < 32 && class->named_fields >> index & 1)
		return type->element ? name_addresses(d, value + 1, value->u)
				     : name_addresses(d, value, 1);
	if (type->kind == TML_TYPE_TEXT && value[1].u && value->bytes[value[1].u - 1] == '\n')
		value[1].u--;
	return end;
}

static union tml_value *read_pick(const struct decoder *d, struct tml_field field,
				  union tml_value *value)
{
	if (field.scope == TML_SCOPE_PAYLOAD)
		return read_payload(d, field.index, value);
	return field.scope == TML_SCOPE_COMMON_CONTEXT ? read_field(d, field.index, value)
						       : read_procname(d, value);
}

static union tml_value *read_all(const struct decoder *d, union tml_value *value)
{
	const struct tml_tracepoint *tracepoint = d->class->tracepoint;
	if (d->class->instance.size)
		value = tml_value_set_text(value, d->class->instance);
	for (size_t i = 0; value && i < tracepoint->context->member_count; i++)
		value = read_field(d, i, value);
	value = value ? read_procname(d, value) : NULL;
	for (size_t i = 0; value && i < tracepoint->payload->member_count; i++)
		value = read_payload(d, i, value);
	return value;
}

const union tml_value *tml_dat_class_decode(const struct tml_dat_class *self,
					    const struct tml_dat_names *names,
					    const struct tml_selection *selection,
					    struct tml_text record, struct tml_batch *batch)
{
	size_t room = selection->slot_count + 4; // the instance and the thread's name
	if (selection->all_fields)
		room += 2 * tml_tracepoint_room(self->tracepoint, record);
	if (!tml_batch_reserve_values(batch, batch->values.count + room))
		return NULL;
	const struct decoder d = { self, names, record, &batch->arena };
	union tml_value *values = batch->values.data + batch->values.count;
	for (size_t i = 0; i < selection->pick_count; i++) {
		if (!read_pick(&d, selection->picks[i].field, values + selection->picks[i].slot))
			return NULL;
	}
	union tml_value *end = values + selection->slot_count;
	if (selection->all_fields && !(end = read_all(&d, end)))
		return NULL;
	batch->values.count = (size_t)(end - batch->values.data);
	return values;
}
