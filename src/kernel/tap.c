#include "kernel/tap.h"

#include "kernel/needs.h"

enum {
	NOT_PICKED = -1
};

struct bound_tap {
	struct tml_tap tap;
	size_t field_count; // up to the last that the class has
	struct tml_field fields[TML_TAP_MAX_FIELDS];
	int32_t slots[TML_TAP_MAX_FIELDS];
	struct bound_tap *next;
};

struct tml_tapped_class {
	const struct tml_event_class *class;
	struct tml_binding binding; // the machine's own, whose place TML_KOP_TAP has taken
	struct bound_tap *taps;
};

struct tml_field tml_tap_find_field(const struct tml_event_class *class,
				    struct tml_tap_field wanted)
{
	struct tml_field field = { 0 };
	if (wanted.name)
		field = wanted.kind == TML_TAP_CONTEXT
				? tml_class_context(class, wanted.name)
				: tml_class_field(class, TML_SCOPE_PAYLOAD, wanted.name);
	const struct tml_type *type = field.type;
	if (type && wanted.kind == TML_TAP_INTEGERS)
		type = type->kind == TML_TYPE_ARRAY ? type->element : NULL;
	bool fits = type && (wanted.kind == TML_TAP_TEXT ? type->kind == TML_TYPE_TEXT
							 : tml_type_is_integer(type));
	return fits ? field : (struct tml_field){ 0 };
}

/** Returns the slot of @p field. @p picks are those of @p selection, with room for one more. */
static int32_t pick(struct tml_selection *selection, struct tml_pick *picks, struct tml_field field)
{
	if (field.type->kind == TML_TYPE_ARRAY) {
		selection->all_fields = true;
		return NOT_PICKED;
	}
	for (size_t i = 0; i < selection->pick_count; i++) {
		if (picks[i].field.scope == field.scope && picks[i].field.index == field.index)
			return (int32_t)picks[i].slot;
	}
	uint32_t slot = selection->slot_count;
	picks[selection->pick_count++] = (struct tml_pick){ field, slot };
	selection->slot_count += field.type->kind == TML_TYPE_TEXT ? 2 : 1;
	return (int32_t)slot;
}

struct tml_error *tml_machine_tap(struct tml_machine *machine, const struct tml_source *source,
				  size_t class_id, const struct tml_tap *tap)
{
	struct tml_dialect *dialect = &machine->dialect;
	struct tml_selection *selection = &dialect->selections[class_id];
	const struct tml_event_class *class = &source->classes[class_id];
	struct tml_arena *arena = &machine->arena;
	if (!machine->tapped)
		machine->tapped =
			tml_arena_array(arena, source->class_count, sizeof(*machine->tapped));
	struct bound_tap *bound = tml_arena_alloc(arena, sizeof(*bound));
	struct tml_pick *picks =
		tml_arena_array(arena, selection->pick_count + TML_TAP_MAX_FIELDS, sizeof(*picks));
	if (!machine->tapped || !bound || !picks)
		return tml_error_nomem();

	for (size_t i = 0; i < selection->pick_count; i++)
		picks[i] = selection->picks[i];
	selection->picks = picks;
	selection->wanted = true;
	for (size_t i = 0; i < TML_TAP_MAX_FIELDS; i++) {
		bound->fields[i] = tml_tap_find_field(class, tap->fields[i]);
		if (bound->fields[i].type) {
			bound->slots[i] = pick(selection, picks, bound->fields[i]);
			bound->field_count = i + 1;
		} else if (i < tap->required) {
			return tml_lacks_field(class->recording, class->name, tap->fields[i].name);
		}
	}

	struct tml_tapped_class *tapped = &machine->tapped[class_id];
	bound->tap = *tap;
	bound->next = tapped->taps;
	*tapped =
		(struct tml_tapped_class){ class, *tml_machine_binding(machine, class_id), bound };
	dialect->bindings[class_id].op = TML_KOP_TAP;
	dialect->has_kernel_events[class->channel] = true;
	if (!dialect->recording)
		dialect->recording = class->recording;
	return NULL;
}

const struct tml_binding *tml_machine_binding(const struct tml_machine *machine, size_t class_id)
{
	const struct tml_binding *binding = &machine->dialect.bindings[class_id];
	return binding->op == TML_KOP_TAP ? &machine->tapped[class_id].binding : binding;
}

void tml_tell_taps(const struct tml_machine *m, size_t class_id, struct tml_kernel_event event)
{
	const struct tml_tapped_class *class = &m->tapped[class_id];
	const union tml_value *all = event.values + m->dialect.selections[class_id].slot_count;
	for (const struct bound_tap *each = class->taps; each; each = each->next) {
		struct tml_tapped tapped = { event, .meaning = each->tap.meaning };
		for (size_t i = 0; i < each->field_count; i++) {
			if (each->fields[i].type)
				tapped.fields[i] = each->slots[i] == NOT_PICKED
							   ? tml_field_locate(class->class,
									      each->fields[i], all)
							   : event.values + each->slots[i];
		}
		each->tap.on_event(each->tap.context, &tapped);
	}
}
