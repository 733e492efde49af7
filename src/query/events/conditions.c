#include "query/events/conditions.h"

#include <float.h>
#include <math.h>

#include "base/suggest.h"
#include "kernel/machine.h"
#include "write/fields.h"
#include "write/value.h"

enum column {
	TIME,
	CPU,
	TID,
	NAME,
	NO_COLUMN,
};

static const char *const column_names[] = { "time_ns", "cpu", "tid", "name" };

static enum column column_of(const struct tml_condition *condition)
{
	enum column column = 0;
	while (column < NO_COLUMN && strcmp(condition->name, column_names[column]) != 0)
		column++;
	return column;
}

static struct tml_field any_context(const struct tml_event_class *class, const char *name)
{
	struct tml_field field = tml_class_context(class, name);
	return field.type ? field : tml_class_field(class, TML_SCOPE_PACKET, name);
}

static struct tml_field find_field(const struct tml_event_class *class, const char *name)
{
	const char *in_payload = tml_after_prefix(name, "fields.");
	const char *in_context = tml_after_prefix(name, TML_CONTEXT_PREFIX);
	struct tml_field field =
		tml_class_field(class, TML_SCOPE_PAYLOAD, in_payload ? in_payload : name);
	if (!field.type)
		field = any_context(class, name);
	if (!field.type && in_context)
		field = any_context(class, in_context);
	return field;
}

static bool is_comparable(const struct tml_type *type)
{
	return type && type->kind <= TML_TYPE_TEXT;
}

static void offer_fields(struct tml_suggestion *suggestion, const struct tml_event_class *class)
{
	for (size_t scope = 0; scope < TML_SCOPE_COUNT; scope++) {
		const struct tml_type *fields = class->scopes[scope];
		for (size_t i = 0; fields && i < fields->member_count; i++) {
			if (is_comparable(fields->members[i].type))
				tml_suggestion_offer(suggestion, fields->members[i].name);
		}
	}
}

static struct tml_error *unknown_name(const struct tml_source *source,
				      const struct tml_glob_list *kinds, const char *name)
{
	if (strcmp(name, "fields") == 0)
		return tml_error_new(TML_ERROR_USAGE,
				     "--where: this format has no column 'fields'; "
				     "name one field, as in 'filename~*.so'");
	struct tml_suggestion suggestion = { .typed = name };
	for (size_t i = 0; i < TML_COUNT(column_names); i++)
		tml_suggestion_offer(&suggestion, column_names[i]);
	for (size_t i = 0; i < source->class_count; i++) {
		if (tml_glob_list_allows(kinds, source->classes[i].name))
			offer_fields(&suggestion, &source->classes[i]);
	}
	struct tml_error *err = tml_error_new(
		TML_ERROR_USAGE, "--where: no event%s has a number or a string called '%s'",
		kinds->count ? " that --name chooses" : "", name);
	return tml_suggestion_add(&suggestion, err, "'tracemill events' shows their fields");
}

/** Whether a field of @p type can be compared with the condition's value. Offers its labels. */
static bool fits(const struct tml_condition *condition, const struct tml_type *type,
		 struct tml_suggestion *labels)
{
	if (condition->is_number || condition->op == TML_OP_GLOB || type->kind == TML_TYPE_TEXT)
		return true;
	if (type->kind == TML_TYPE_BOOL)
		return strcmp(condition->text, "true") == 0 ||
		       strcmp(condition->text, "false") == 0;
	for (size_t i = 0; i < type->label_count; i++) {
		if (strcmp(condition->text, type->labels[i].name) == 0)
			return true;
		tml_suggestion_offer(labels, type->labels[i].name);
	}
	return false;
}

static struct tml_error *check_field(const struct tml_source *source,
				     const struct tml_glob_list *kinds,
				     const struct tml_condition *condition)
{
	struct tml_suggestion labels = { .typed = condition->text };
	bool is_known = false;
	for (size_t i = 0; i < source->class_count; i++) {
		const struct tml_type *type = find_field(&source->classes[i], condition->name).type;
		if (!is_comparable(type) || !tml_glob_list_allows(kinds, source->classes[i].name))
			continue;
		if (fits(condition, type, &labels))
			return NULL;
		is_known = true;
	}
	if (!is_known)
		return unknown_name(source, kinds, condition->name);
	struct tml_error *err = tml_error_new(
		TML_ERROR_USAGE, "--where: '%s' is neither a number nor a name for a value of %s",
		condition->text, condition->name);
	return tml_suggestion_add(&labels, err, "'tracemill events' shows its values");
}

struct tml_error *tml_event_conditions_check(const struct tml_source *source,
					     const struct tml_request *request)
{
	for (size_t i = 0; i < request->field_condition_count; i++) {
		const struct tml_condition *condition = &request->field_conditions[i];
		if (column_of(condition) == NO_COLUMN)
			TML_TRY(check_field(source, &request->names, condition));
	}
	return NULL;
}

bool tml_event_conditions_need_tid(const struct tml_request *request)
{
	for (size_t i = 0; i < request->field_condition_count; i++) {
		if (column_of(&request->field_conditions[i]) == TID)
			return true;
	}
	return false;
}

bool tml_event_conditions_bind(const struct tml_event_class *class,
			       const struct tml_request *request, struct tml_field *ret)
{
	for (size_t i = 0; i < request->field_condition_count; i++) {
		const struct tml_condition *condition = &request->field_conditions[i];
		enum column column = column_of(condition);
		ret[i] = column == NO_COLUMN ? find_field(class, condition->name)
					     : (struct tml_field){ .index = column };
		if (column == NO_COLUMN && !is_comparable(ret[i].type))
			return false;
		if (column == NAME &&
		    !tml_condition_holds_text(condition, tml_text_of(class->name)))
			return false;
	}
	return true;
}

/** "!=" holds if no label is equal; anything else, if it holds for some label. */
static bool holds_for_labels(const struct tml_condition *condition, const struct tml_type *type,
			     uint64_t value)
{
	bool needs_all = condition->op == TML_OP_NOT_EQUAL;
	for (size_t i = 0; i < type->label_count; i++) {
		if (tml_type_label_holds(type, &type->labels[i], value) &&
		    tml_condition_holds_text(condition, tml_text_of(type->labels[i].name)) !=
			    needs_all)
			return !needs_all;
	}
	return needs_all;
}

/** To a 32-bit field, "0.1" means the nearest number that it can hold. */
static bool holds_for_real(struct tml_condition condition, const struct tml_type *type,
			   double value)
{
	if (type->bits == 32 && fabs(condition.real) <= FLT_MAX)
		condition.real = (float)condition.real;
	return tml_condition_holds_real(&condition, value);
}

static bool holds_for_integer(const struct tml_condition *condition, const struct tml_type *type,
			      const union tml_value *value)
{
	__int128 number = type->kind == TML_TYPE_SINT ? (__int128)value->i : value->u;
	if (condition->op != TML_OP_GLOB || !tml_type_is_integer(type) || type->base == 10)
		return tml_condition_holds_integer(condition, number);
	TML_AUTO(tml_buf_deinit) struct tml_buf shown = { 0 };
	tml_put_integer(&shown, type, value->u);
	return tml_condition_holds_shown(condition, number, tml_buf_string(&shown));
}

static bool holds_for_field(const struct tml_condition *condition, const struct tml_type *type,
			    const union tml_value *value)
{
	if (type->kind == TML_TYPE_TEXT)
		return tml_condition_holds_text(condition, tml_value_text(value));
	if (type->kind == TML_TYPE_REAL)
		return holds_for_real(*condition, type, value->real);
	if (type->kind == TML_TYPE_BOOL && !condition->is_number)
		return tml_condition_holds_text(condition,
						tml_text_of(value->u ? "true" : "false"));
	if (type->label_count && !condition->is_number)
		return holds_for_labels(condition, type, value->u);
	return holds_for_integer(condition, type, value);
}

static bool holds_for_column(const struct tml_condition *condition, enum column column,
			     const struct tml_seen_event *seen)
{
	const struct tml_event *event = seen->event;
	switch (column) {
	case TIME:
		return event->time_ns != TML_NO_TIME &&
		       tml_condition_holds_integer(condition, event->time_ns);
	case CPU:
		return event->cpu != TML_NO_CPU &&
		       tml_condition_holds_integer(condition, event->cpu);
	case TID:
		return seen->tid != TML_UNKNOWN_ID &&
		       tml_condition_holds_integer(condition, seen->tid);
	default:
		return true; // the name was tried when the class was bound
	}
}

bool tml_event_conditions_hold(const struct tml_request *request, const struct tml_field *fields,
			       const struct tml_seen_event *seen)
{
	for (size_t i = 0; i < request->field_condition_count; i++) {
		const struct tml_condition *condition = &request->field_conditions[i];
		if (!(fields[i].type ? holds_for_field(condition, fields[i].type,
						       tml_field_locate(seen->class, fields[i],
									seen->fields))
				     : holds_for_column(condition, fields[i].index, seen)))
			return false;
	}
	return true;
}
