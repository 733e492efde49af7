#include "kernel/spans/columns.h"

#include "write/value.h"

static enum tml_column_kind kind_of(const struct tml_type *type)
{
	if (type->kind == TML_TYPE_REAL)
		return TML_COLUMN_REAL;
	// An address is text, so that it stays hexadecimal and nothing rounds it.
	if (type->kind != TML_TYPE_BOOL && (!tml_type_is_integer(type) || type->base == 16))
		return TML_COLUMN_TEXT;
	return type->kind == TML_TYPE_UINT && type->bits == 64 ? TML_COLUMN_COUNT : TML_COLUMN_ID;
}

void tml_span_columns_add(struct tml_span_columns *set, struct tml_column column)
{
	uint32_t id = set->failed ? 0 : tml_intern_add(&set->names, tml_text_of(column.name));
	column.name = tml_intern_text(&set->names, id).data;
	set->failed |= !id || !tml_vec_push(&set->columns, column);
}

/** Returns the column for a field called @p prefix and @p name, which it adds if need be. */
static size_t place(struct tml_span_columns *set, const char *prefix, const char *name,
		    const struct tml_type *type)
{
	enum tml_column_kind kind = kind_of(type);
	unsigned flags = tml_type_is_integer(type) && type->base == 16 ? TML_COLUMN_HEX : 0;
	set->text.size = 0;
	tml_buf_printf(&set->text, "%s%s", prefix, name);
	uint32_t id;
	while ((id = tml_intern_find(&set->names, tml_buf_text(&set->text))) &&
	       id <= set->first_field && !set->text.failed)
		tml_buf_puts(&set->text, "_field");
	set->failed |= set->text.failed;
	if (!id || set->failed) {
		tml_span_columns_add(set, (struct tml_column){ tml_buf_string(&set->text), kind,
							       flags, "a field of its events" });
		return set->columns.count - 1;
	}
	if (set->columns.data[id - 1].kind != kind)
		set->columns.data[id - 1].kind = TML_COLUMN_MIXED;
	set->columns.data[id - 1].flags |= flags;
	return id - 1;
}

/** @param begun The rules and columns that some begin fills. */
static void place_payload(struct tml_span_columns *set, const struct tml_type *payload,
			  const struct tml_span_role *role, struct tml_map *begun)
{
	size_t *columns = tml_arena_array(&set->arena, payload->member_count, sizeof(*columns));
	set->failed |= !columns || !tml_map_set_pointer(&set->placements, (uintptr_t)role, columns);
	for (size_t i = 0; i < payload->member_count && !set->failed; i++) {
		const struct tml_member *member = &payload->members[i];
		columns[i] = place(set, "", member->name, member->type);
		uint64_t key = (uint64_t)role->rule << 32 | columns[i];
		bool is_key = role->key.type && role->key.scope == TML_SCOPE_PAYLOAD &&
			      role->key.index == i;
		if (!role->is_end)
			set->failed |= !tml_map_set(begun, key, 1);
		else if (!is_key && tml_map_get(begun, key))
			columns[i] = place(set, "end_", member->name, member->type);
	}
}

void tml_span_columns_add_fields(struct tml_span_columns *set, const struct tml_source *source,
				 const struct tml_span_rules *rules)
{
	TML_AUTO(tml_map_deinit) struct tml_map begun = { 0 };
	set->first_field = set->columns.count;
	for (int is_end = 0; is_end < 2; is_end++) {
		for (size_t i = 0; i < source->class_count; i++) {
			const struct tml_type *payload =
				source->classes[i].scopes[TML_SCOPE_PAYLOAD];
			for (const struct tml_span_role *role = rules->classes[i].roles;
			     role && payload && payload->member_count; role = role->next) {
				if (role->is_end == is_end)
					place_payload(set, payload, role, &begun);
			}
		}
	}
}

static void put_text(struct tml_buf *buf, const struct tml_type *type, const union tml_value *value)
{
	if (type->kind == TML_TYPE_TEXT)
		tml_buf_put(buf, value->bytes, tml_value_text(value).size);
	else if (tml_type_is_integer(type))
		tml_put_integer(buf, type, value->u);
	else
		tml_put_exact_value(buf, type, value);
}

struct tml_span_values *tml_span_columns_capture(struct tml_span_columns *set,
						 const struct tml_event_class *class,
						 const struct tml_span_role *role,
						 const union tml_value *values)
{
	const size_t *columns = tml_map_get_pointer(&set->placements, (uintptr_t)role);
	if (!columns)
		return NULL;
	const struct tml_type *payload = class->scopes[TML_SCOPE_PAYLOAD];
	const union tml_value *value =
		tml_field_locate(class, (struct tml_field){ .scope = TML_SCOPE_PAYLOAD }, values);

	// It is laid out in the buffer first, since the size of its text is not known yet.
	struct tml_buf *buf = &set->text;
	size_t head_size = sizeof(struct tml_span_values) +
			   payload->member_count * sizeof(struct tml_span_value);
	buf->size = 0;
	if (!tml_buf_reserve(buf, head_size)) {
		set->failed = true;
		return NULL;
	}
	buf->size = head_size;
	for (size_t i = 0; i < payload->member_count && !buf->failed; i++) {
		const struct tml_type *type = payload->members[i].type;
		struct tml_cell cell = tml_cell_as(kind_of(type), tml_cell_uint(value->u));
		size_t offset = buf->size;
		if (cell.kind == TML_COLUMN_TEXT)
			put_text(buf, type, value);
		cell.size = (uint32_t)(buf->size - offset);
		((struct tml_span_values *)buf->data)->items[i] =
			(struct tml_span_value){ columns[i], cell };
		value = tml_value_skip(type, value);
	}
	struct tml_span_values *copy = buf->failed ? NULL : malloc(buf->size);
	set->failed |= !copy;
	if (copy) {
		memcpy(copy, buf->data, buf->size);
		copy->count = payload->member_count;
	}
	return copy;
}

static void fill(const struct tml_span_values *values, struct tml_rows *rows, struct tml_cell *row)
{
	const char *text = (const char *)(values->items + values->count);
	for (size_t i = 0; i < values->count; i++) {
		struct tml_cell cell = values->items[i].cell;
		if (cell.kind == TML_COLUMN_TEXT)
			cell = tml_cell_as(
				TML_COLUMN_TEXT,
				tml_rows_copy(rows, (struct tml_text){ text, cell.size }));
		text += values->items[i].cell.size;
		row[values->items[i].column] = cell;
	}
}

void tml_span_columns_fill(const struct tml_span_columns *set, const struct tml_span *span,
			   struct tml_rows *rows, struct tml_cell *row)
{
	for (size_t i = set->first_field; i < set->columns.count; i++)
		row[i] = TML_NULL_CELL;
	if (span->end.values)
		fill(span->end.values, rows, row);
	if (span->begin.values)
		fill(span->begin.values, rows, row);
}

void tml_span_columns_deinit(struct tml_span_columns *set)
{
	tml_vec_deinit(&set->columns);
	tml_intern_deinit(&set->names);
	tml_map_deinit(&set->placements);
	tml_buf_deinit(&set->text);
	tml_arena_deinit(&set->arena);
}
