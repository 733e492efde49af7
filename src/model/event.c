#include "model/event.h"

const char *tml_recording_property(const struct tml_recording *recording, const char *name)
{
	for (size_t i = 0; i < recording->property_count; i++) {
		if (strcmp(recording->properties[i].name, name) == 0)
			return recording->properties[i].value;
	}
	return NULL;
}

static const char *own_version(const struct tml_recording *recording)
{
	return tml_recording_property(recording, "tracemill_recording");
}

bool tml_recording_is_own(const struct tml_recording *recording)
{
	return own_version(recording);
}

bool tml_recording_is_cut(const struct tml_recording *recording)
{
	return tml_recording_property(recording, TML_CUT_PROPERTY);
}

const char *tml_recording_cut_filters(const struct tml_recording *recording)
{
	return tml_recording_property(recording, TML_CUT_FILTERS_PROPERTY);
}

struct tml_error *tml_recording_check_version(const struct tml_recording *recording)
{
	const char *version = own_version(recording);
	if (!version || strcmp(version, "1") == 0)
		return NULL;
	return tml_error_new(TML_ERROR_FORMAT,
			     "%s: it is a recording of version %s, and this tracemill knows only "
			     "version 1; use a later release, or list it with 'tracemill events'",
			     recording->path, version);
}

struct tml_field tml_class_field(const struct tml_event_class *class, enum tml_scope scope,
				 const char *name)
{
	const struct tml_type *fields = class->scopes[scope];
	for (uint32_t i = 0; fields && i < fields->member_count; i++) {
		if (strcmp(fields->members[i].name, name) == 0)
			return (struct tml_field){ scope, i, fields->members[i].type };
	}
	return (struct tml_field){ 0 };
}

struct tml_field tml_class_context(const struct tml_event_class *class, const char *name)
{
	struct tml_field field = tml_class_field(class, TML_SCOPE_COMMON_CONTEXT, name);
	return field.type ? field : tml_class_field(class, TML_SCOPE_SPECIFIC_CONTEXT, name);
}

const union tml_value *tml_field_locate(const struct tml_event_class *class, struct tml_field field,
					const union tml_value *values)
{
	for (enum tml_scope scope = 0; scope < field.scope; scope++) {
		if (class->scopes[scope])
			values = tml_value_skip(class->scopes[scope], values);
	}
	for (uint32_t i = 0; i < field.index; i++)
		values = tml_value_skip(class->scopes[field.scope]->members[i].type, values);
	return values;
}
