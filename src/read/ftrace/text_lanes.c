/** A scan of ftrace's text. */
#include <inttypes.h>

#include "read/ftrace/text.h"

enum {
	BATCH_SIZE = 1 << 16 // in bytes of text, and in events and marks
};

struct lane {
	struct tml_lanes lanes;
	const struct tml_ftrace_text *text;
	const struct tml_selection *selections;
	struct tml_range range;
	struct tml_ftrace_entry entry;
	size_t next_mark;
	int64_t last_ns;
	bool has_started, is_in_damage;
	struct tml_arena arena;
};

static union tml_value *put_text(struct tml_text text, struct tml_arena *arena,
				 union tml_value *value)
{
	text.data = tml_arena_copy(arena, text.data, text.size);
	return text.data ? tml_value_set_text(value, text) : NULL;
}

static union tml_value *put_number(int64_t number, union tml_value *value)
{
	value->i = number;
	return value + 1;
}

/** Returns what follows the field's values, or NULL if memory is short. */
static union tml_value *put_field(const struct tml_ftrace_entry *entry, struct tml_field field,
				  struct tml_arena *arena, union tml_value *value)
{
	const struct tml_ftrace_line *line = &entry->line;
	if (field.scope == TML_SCOPE_PACKET)
		return put_text(line->instance, arena, value);
	if (field.scope == TML_SCOPE_SPECIFIC_CONTEXT)
		return put_number(field.index ? line->preempt_count : line->flags, value);
	if (field.scope == TML_SCOPE_COMMON_CONTEXT && field.index == TML_FTRACE_PROCNAME)
		return put_text(line->comm, arena, value);
	if (field.scope == TML_SCOPE_COMMON_CONTEXT)
		return put_number(field.index == TML_FTRACE_TID ? line->tid : line->pid, value);

	struct tml_ftrace_cell cell = entry->body.cells[field.index];
	if (field.type->kind == TML_TYPE_TEXT)
		return put_text(cell.text, arena, value);
	bool is_list = field.type->kind == TML_TYPE_ARRAY;
	value++->u = is_list && cell.readings != TML_FTRACE_ARGUMENTS ? 0 : cell.number;
	for (uint64_t count = is_list ? value[-1].u : 0; count--; tml_ftrace_take(&cell.text, ", "))
		tml_ftrace_take_number(&cell.text, 16, &value++->u);
	return value;
}

static union tml_value *put_all(const struct tml_ftrace_entry *entry,
				const struct tml_event_class *class, struct tml_arena *arena,
				union tml_value *value)
{
	for (enum tml_scope scope = 0; scope < TML_SCOPE_COUNT; scope++) {
		const struct tml_type *fields = class->scopes[scope];
		for (uint32_t i = 0; value && fields && i < fields->member_count; i++)
			value = put_field(entry,
					  (struct tml_field){ scope, i, fields->members[i].type },
					  arena, value);
	}
	return value;
}

static struct tml_error *add_event(const struct lane *lane, struct tml_batch *batch)
{
	const struct tml_ftrace_entry *entry = &lane->entry;
	uint32_t id = tml_intern_find(&lane->text->keys, tml_buf_text(&entry->key));
	if (!id--)
		return tml_error_new(TML_ERROR_DAMAGED,
				     "%s: it changed while it was read; try again",
				     lane->text->content.path);
	const struct tml_selection *selection = &lane->selections[id];
	if (!selection->wanted)
		return NULL;
	// No field has more values than bytes, but for two; and the contexts have eight.
	size_t room = selection->slot_count + entry->line.rest.size + 2 * entry->body.count + 8;
	if (!tml_batch_reserve_values(batch, batch->values.count + room))
		return tml_error_nomem();
	union tml_value *values = batch->values.data + batch->values.count;
	union tml_value *end = values + selection->slot_count;
	for (size_t i = 0; i < selection->pick_count; i++) {
		const struct tml_pick *pick = &selection->picks[i];
		if (!put_field(entry, pick->field, &batch->arena, values + pick->slot))
			return tml_error_nomem();
	}
	if (selection->all_fields)
		end = put_all(entry, &lane->text->classes.data[id], &batch->arena, end);
	const struct tml_event event = { entry->line.time_ns, values, (int32_t)id,
					 entry->line.cpu };
	if (!end || !tml_vec_push(&batch->events, event))
		return tml_error_nomem();
	batch->values.count = (size_t)(end - batch->values.data);
	return NULL;
}

static bool add_mark(const struct lane *lane, struct tml_event mark, struct tml_batch *batch)
{
	return !tml_range_holds(lane->range, mark.time_ns) || tml_vec_push(&batch->events, mark);
}

static struct tml_error *add_marks(struct lane *lane, uint64_t position, struct tml_batch *batch)
{
	for (; lane->next_mark < lane->text->marks.count; lane->next_mark++) {
		const struct tml_ftrace_mark *mark = &lane->text->marks.data[lane->next_mark];
		if (mark->position > position)
			break;
		if (!add_mark(lane, mark->event, batch))
			return tml_error_nomem();
	}
	return NULL;
}

/** The line may have been any CPU's, so each has a hole of no length. */
static struct tml_error *skip_damage(struct lane *lane, struct tml_batch *batch)
{
	const struct tml_ftrace_entry *entry = &lane->entry;
	const char *path = lane->text->content.path;
	uint64_t size = entry->window.offset - entry->offset;
	if (lane->is_in_damage && batch->losses.count) {
		batch->losses.data[batch->losses.count - 1].count += size;
		return NULL;
	}
	lane->is_in_damage = true;
	const char *cause = tml_arena_printf(
		&batch->arena, "%s: line %" PRIu64 ": it is no event of ftrace, or is cut short",
		path, entry->line_number);
	if (cause && !lane->text->source.options.salvage)
		return tml_error_new(TML_ERROR_DAMAGED, "%s; use --salvage to skip the damage",
				     cause);
	const struct tml_loss loss = { TML_LOSS_DAMAGE, TML_NO_CPU, size,	   lane->last_ns,
				       TML_NO_TIME,	path,	    .cause = cause };
	bool has_memory = cause && tml_vec_push(&batch->losses, loss);
	tml_vec_each(ring, &lane->text->rings) {
		struct tml_event mark = { lane->last_ns, NULL, tml_hole_mark(ring->channel, true),
					  ring->cpu };
		has_memory &= add_mark(lane, mark, batch);
		mark.class_id = tml_hole_mark(ring->channel, false);
		has_memory &= add_mark(lane, mark, batch);
	}
	return has_memory ? NULL : tml_error_nomem();
}

static struct tml_error *start(struct lane *lane, struct tml_batch *batch)
{
	lane->has_started = true;
	tml_vec_each(place, &lane->text->places) {
		if (place->before_ns >= lane->range.begin_ns)
			break;
		batch->input_bytes = lane->entry.window.offset = place->offset;
		lane->entry.window.line = place->line;
		lane->last_ns = place->before_ns;
	}
	tml_vec_each(loss, &lane->text->losses) {
		if (tml_loss_touches(loss, lane->range) && !tml_vec_push(&batch->losses, *loss))
			return tml_error_nomem();
	}
	return NULL;
}

static struct tml_error *read_some(struct lane *lane, struct tml_batch *batch)
{
	struct tml_ftrace_entry *entry = &lane->entry;
	if (!lane->has_started)
		return start(lane, batch);
	uint64_t first = entry->window.offset;
	while (batch->input_bytes < BATCH_SIZE && batch->events.count < BATCH_SIZE) {
		batch->is_last = tml_ftrace_entry_is_last(entry) ||
				 (lane->last_ns >= lane->range.end_ns && !lane->text->is_unordered);
		if (batch->is_last)
			return add_marks(lane, UINT64_MAX, batch);
		TML_TRY(tml_ftrace_entry_next(entry));
		batch->input_bytes = entry->window.offset - first;
		TML_TRY(add_marks(lane, 2 * entry->offset, batch));
		if (entry->line.kind == TML_FTRACE_OTHER)
			TML_TRY(skip_damage(lane, batch));
		if (entry->line.kind != TML_FTRACE_EVENT)
			continue;
		lane->last_ns = entry->line.time_ns;
		if (lane->is_in_damage && batch->losses.count)
			batch->losses.data[batch->losses.count - 1].end_ns = lane->last_ns;
		lane->is_in_damage = false;
		if (tml_range_holds(lane->range, lane->last_ns))
			TML_TRY(add_event(lane, batch));
	}
	return NULL;
}

static void fill(struct tml_lanes *lanes, size_t index, struct tml_buf *scratch,
		 struct tml_batch *batch)
{
	(void)index;
	(void)scratch;
	batch->error = read_some((struct lane *)lanes, batch);
}

static void destroy(struct tml_lanes *lanes)
{
	struct lane *lane = (struct lane *)lanes;
	tml_ftrace_entry_deinit(&lane->entry);
	tml_arena_deinit(&lane->arena);
	free(lane);
}

struct tml_error *tml_ftrace_text_open_lanes(struct tml_source *source,
					     const struct tml_lanes_spec *spec,
					     struct tml_lanes **ret)
{
	const struct tml_ftrace_text *text = (struct tml_ftrace_text *)source;
	struct lane *lane = malloc(sizeof(*lane));
	if (!lane)
		return tml_error_nomem();
	*lane = (struct lane){ { 1, text->content.size, fill, .destroy = destroy },
			       text,
			       .range = spec->range,
			       .entry.window.content = &text->content,
			       .last_ns = TML_NO_TIME };
	lane->selections = tml_selections_copy(spec->selections, source->class_count, &lane->arena);
	if (!lane->selections) {
		destroy(&lane->lanes);
		return tml_error_nomem();
	}
	*ret = &lane->lanes;
	return NULL;
}
