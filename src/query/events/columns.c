#include "query/events/columns.h"

#include <strings.h>

#include "write/fields.h"

static enum tml_column_kind kind_of(const struct tml_type *type)
{
	switch (type->kind) {
	case TML_TYPE_UINT:
	case TML_TYPE_BITS:
		return type->bits == 64 ? TML_COLUMN_COUNT : TML_COLUMN_ID;
	case TML_TYPE_SINT:
	case TML_TYPE_BOOL:
		return TML_COLUMN_ID;
	case TML_TYPE_REAL:
		return TML_COLUMN_REAL;
	case TML_TYPE_VARIANT:
		return TML_COLUMN_MIXED;
	case TML_TYPE_OPTIONAL:
		return kind_of(type->element);
	default:
		return TML_COLUMN_TEXT;
	}
}

static struct tml_cell written_cell(const struct tml_type *type, const union tml_value *value,
				    struct tml_buf *scratch, struct tml_rows *rows)
{
	scratch->size = 0;
	tml_put_field_json(scratch, type, value);
	rows->failed |= scratch->failed;
	struct tml_text text = tml_buf_text(scratch);
	if (type->kind == TML_TYPE_BLOB && !scratch->failed)
		text = (struct tml_text){ text.data + 1, text.size - 2 }; // less its quotes
	return tml_rows_copy(rows, text);
}

struct tml_cell tml_field_cell(const struct tml_type *type, const union tml_value *value,
			       struct tml_buf *scratch, struct tml_rows *rows)
{
	switch (type->kind) {
	case TML_TYPE_UINT:
	case TML_TYPE_BITS:
		return tml_cell_as(type->bits == 64 ? TML_COLUMN_COUNT : TML_COLUMN_ID,
				   tml_cell_uint(value->u));
	case TML_TYPE_SINT:
		return tml_cell_as(TML_COLUMN_ID, tml_cell_int(value->i));
	case TML_TYPE_BOOL:
		return tml_cell_as(TML_COLUMN_ID, tml_cell_int(value->u != 0));
	case TML_TYPE_REAL:
		return tml_cell_as(TML_COLUMN_REAL, tml_cell_real(value->real));
	case TML_TYPE_TEXT:
		return tml_cell_as(TML_COLUMN_TEXT, tml_cell_text(tml_value_text(value)));
	case TML_TYPE_VARIANT:
		return tml_field_cell(type->members[value->u].type, value + 1, scratch, rows);
	case TML_TYPE_OPTIONAL:
		return value->u ? tml_field_cell(type->element, value + 1, scratch, rows)
				: TML_NULL_CELL;
	default:
		return tml_cell_as(TML_COLUMN_TEXT, written_cell(type, value, scratch, rows));
	}
}

static struct tml_column column_of(const struct tml_type *type, const char *name)
{
	enum tml_column_kind kind = kind_of(type);
	bool is_address = kind == TML_COLUMN_COUNT && type->base == 16;
	return (struct tml_column){ name, kind, is_address ? TML_COLUMN_ADDRESS : 0, NULL };
}

/** Finds the column of a field, or adds it. Its name is not yet unique. Returns 0 on failure. */
static uint32_t find_column(struct tml_event_columns *self, enum tml_scope scope,
			    const struct tml_member *member)
{
	bool is_context = scope != TML_SCOPE_PAYLOAD;
	const char *key = tml_arena_printf(&self->arena, "%d%s%s", scope,
					   is_context ? TML_CONTEXT_PREFIX : "", member->name);
	uint32_t id = key ? tml_intern_add(&self->keys, tml_text_of(key)) : 0;
	if (!id)
		return 0;
	uint32_t index = TML_EVENT_FIRST_FIELD_COLUMN + id - 1;
	struct tml_column column = column_of(member->type, key + 1);
	if (index == self->columns.count)
		return tml_vec_push(&self->columns, column) ? index : 0;
	if (self->columns.data[index].kind != column.kind)
		self->columns.data[index].kind = TML_COLUMN_MIXED;
	return index;
}

static int compare_places(const void *left, const void *right)
{
	const struct tml_field *a = left, *b = right;
	return a->scope != b->scope ? TML_COMPARE(a->scope, b->scope)
				    : TML_COMPARE(a->index, b->index);
}

static struct tml_error *add_class(struct tml_event_columns *self,
				   const struct tml_event_class *class,
				   struct tml_class_columns *ret)
{
	size_t most = 0;
	for (size_t scope = 0; scope < TML_SCOPE_COUNT; scope++)
		most += class->scopes[scope] ? class->scopes[scope]->member_count : 0;
	ret->fields = tml_arena_array(&self->arena, most, sizeof(*ret->fields));
	if (!ret->fields)
		return tml_error_nomem();
	for (size_t turn = 0; turn < TML_SCOPE_COUNT; turn++) {
		enum tml_scope scope = turn ? turn - 1 : TML_SCOPE_PAYLOAD;
		const struct tml_type *fields = class->scopes[scope];
		for (uint32_t i = 0; fields && i < fields->member_count; i++) {
			const struct tml_member *member = &fields->members[i];
			if (scope == TML_SCOPE_PACKET && strcmp(member->name, "cpu_id") == 0)
				continue;
			uint32_t column = find_column(self, scope, member);
			if (!column)
				return tml_error_nomem();
			ret->fields[ret->count++] =
				(struct tml_field_column){ { scope, i, member->type }, column };
		}
	}
	qsort(ret->fields, ret->count, sizeof(*ret->fields), compare_places);
	return NULL;
}

static struct tml_error *settle_names(struct tml_event_columns *self)
{
	struct tml_column *columns = self->columns.data;
	for (size_t i = TML_EVENT_FIRST_FIELD_COLUMN; i < self->columns.count; i++) {
		if (strcasecmp(columns[i].name, "cpu") == 0)
			columns[TML_EVENT_CPU_COLUMN].name = "emitter_cpu";
		if (strcasecmp(columns[i].name, "tid") == 0)
			columns[TML_EVENT_TID_COLUMN].name = "emitter_tid";
	}
	tml_vec_each(column, &self->columns) {
		column->name = tml_names_claim(&self->names, column->name);
		if (!column->name)
			return tml_error_nomem();
	}
	return NULL;
}

struct tml_error *tml_event_columns_init(struct tml_event_columns *ret,
					 const struct tml_source *source, const char *class_name)
{
	static const struct tml_column first[TML_EVENT_FIRST_FIELD_COLUMN] = {
		{ "time_ns", TML_COLUMN_TIME, 0, "when it occurred" },
		{ "cpu", TML_COLUMN_ID, 0, "on which CPU" },
		{ "tid", TML_COLUMN_ID, 0, "the thread that emitted it" },
	};
	for (size_t i = 0; i < TML_COUNT(first); i++) {
		if (!tml_vec_push(&ret->columns, first[i]))
			return tml_error_nomem();
	}
	ret->classes = tml_arena_array(&ret->arena, source->class_count, sizeof(*ret->classes));
	if (!ret->classes)
		return tml_error_nomem();
	for (size_t i = 0; i < source->class_count; i++) {
		if (strcmp(source->classes[i].name, class_name) != 0)
			continue;
		ret->has_class = true;
		TML_TRY(add_class(ret, &source->classes[i], &ret->classes[i]));
	}
	return settle_names(ret);
}

void tml_event_columns_deinit(struct tml_event_columns *columns)
{
	tml_vec_deinit(&columns->columns);
	tml_intern_deinit(&columns->keys);
	tml_names_deinit(&columns->names);
	tml_arena_deinit(&columns->arena);
}
