/** Reading a tracepoint's description, as f_show() in kernel/trace/trace_events.c prints it. */
#include <ctype.h>

#include "codec/tracepoint.h"

enum {
	MAX_FIELDS = 256,
	MAX_LABELS = 1024,
	MAX_OFFSET = 1 << 16, // a location has 16 bits for it
};

/** A line such as "field:char comm[16]; offset:8; size:16; signed:1;", cut into pieces. */
struct declaration {
	const char *type, *name;
	bool is_array, is_signed;
	uint32_t length; // of an array, or 0 if it is not a plain number
	uint32_t offset, size;
};

static bool number_after(const char *text, const char *key, uint32_t *ret)
{
	const char *digits = strstr(text, key);
	if (!digits || !isdigit((unsigned char)digits[strlen(key)]))
		return false;
	unsigned long number = strtoul(digits + strlen(key), NULL, 10);
	*ret = (uint32_t)number;
	return number <= INT32_MAX;
}

/** @param text What follows "field:", which is cut in place. */
static bool cut_declaration(char *text, struct declaration *ret)
{
	*ret = (struct declaration){ .type = text };
	char *end = strchr(text, ';');
	if (!end || !number_after(end, "offset:", &ret->offset) ||
	    !number_after(end, "size:", &ret->size))
		return false;
	ret->is_signed = strstr(end, "signed:1");
	*end = 0;
	if (end > text && end[-1] == ']') {
		end = strrchr(text, '[');
		if (!end)
			return false;
		char *stop;
		unsigned long length = strtoul(end + 1, &stop, 10);
		ret->length = *stop == ']' && length < MAX_OFFSET ? (uint32_t)length : 0;
		ret->is_array = true;
		*end = 0;
	}
	char *name = end;
	while (name > text && name[-1] != ' ')
		name--;
	if (name == text || name == end)
		return false;
	name[-1] = 0;
	ret->name = name;
	return true;
}

/** Cuts off the next line, and returns it without its indentation. NULL at the end. */
static char *next_line(char **rest)
{
	char *line = strsep(rest, "\n");
	return line ? line + strspn(line, " \t") : NULL;
}

static char *after(char *line, const char *prefix)
{
	return tml_after_prefix(line, prefix) ? line + strlen(prefix) : NULL;
}

bool tml_tracepoint_find_field(char *description, const char *name,
			       struct tml_tracepoint_field *ret)
{
	for (char *rest = description, *line; (line = next_line(&rest));) {
		struct declaration found;
		if ((line = after(line, "field:")) && cut_declaration(line, &found) &&
		    strcmp(found.name, name) == 0) {
			*ret = (struct tml_tracepoint_field){ .offset = found.offset,
							      .size = found.size };
			return true;
		}
	}
	return false;
}

/** Reads `, { 1, "S" }`. A value that is no plain number, such as an enumerator, has no name. */
static const char *read_label(const char *text, uint64_t *ret_value, struct tml_text *ret_name)
{
	text += strspn(text, ", ");
	const char *close = *text == '{' ? strchr(text, '}') : NULL;
	if (!close)
		return NULL;
	const char *digits = text + strspn(text, "{( ");
	char *stop;
	*ret_value = strtoull(digits, &stop, 0);
	const char *name = tml_after_prefix(stop + strspn(stop, "ULul) "), ", \"");
	bool is_plain = stop != digits && name;
	*ret_name = (struct tml_text){ name, is_plain ? strcspn(name, "\"}") : 0 };
	return close + 1;
}

/** Returns the list in "__print_symbolic(REC->NAME, LIST" or "__print_flags(REC->NAME...". */
static const char *find_labels(const char *format, const char *name)
{
	while ((format = strstr(format + 1, "__print_"))) {
		const char *flags = tml_after_prefix(format, "__print_flags(REC->");
		const char *rest =
			flags ? flags : tml_after_prefix(format, "__print_symbolic(REC->");
		rest = rest ? tml_after_prefix(rest, name) : NULL;
		if (rest && (*rest == ',' || (flags && tml_after_prefix(rest, " & "))))
			return strchr(rest, '{');
	}
	return NULL;
}

static int compare_labels(const void *a, const void *b)
{
	return strcmp(((const struct tml_type_label *)a)->name,
		      ((const struct tml_type_label *)b)->name);
}

static bool add_labels(struct tml_type *type, const char *list, struct tml_arena *arena)
{
	struct tml_type_label labels[MAX_LABELS];
	size_t count = 0;
	struct tml_int_range range;
	struct tml_text name;
	while (count < MAX_LABELS && (list = read_label(list, &range.low, &name))) {
		if (!name.size)
			continue;
		range.high = range.low;
		labels[count] =
			(struct tml_type_label){ tml_arena_copy(arena, name.data, name.size),
						 tml_arena_copy(arena, &range, sizeof(range)), 1 };
		if (!labels[count].name || !labels[count].ranges)
			return false;
		count++;
	}
	qsort(labels, count, sizeof(*labels), compare_labels);
	for (size_t i = 0; i < count; i++) {
		if (!i || compare_labels(&labels[i], &labels[type->label_count - 1]))
			labels[type->label_count++] = labels[i];
	}
	type->labels = tml_arena_copy(arena, labels, type->label_count * sizeof(*labels));
	return type->labels;
}

static bool is_integer_size(uint32_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

static uint32_t element_size(const struct declaration *field, struct tml_kernel_abi abi)
{
	if (field->length && is_integer_size(field->size / field->length))
		return field->size / field->length;
	const struct {
		const char *part;
		uint32_t size;
	} sizes[] = {
		{ "*", abi.long_size },
		{ "long long", 8 },
		{ "long", abi.long_size },
		{ "64", 8 },
		{ "32", 4 },
		{ "16", 2 },
		{ "short", 2 },
		{ "int[", 4 },
	};
	for (size_t i = 0; i < TML_COUNT(sizes); i++) {
		if (strstr(field->type, sizes[i].part))
			return sizes[i].size;
	}
	return tml_has_suffix(field->type, "int") ? 4 : 1;
}

static enum tml_tracepoint_place place_of(const struct declaration *field)
{
	if (tml_after_prefix(field->type, "__data_loc"))
		return TML_TRACEPOINT_DATA_LOC;
	if (tml_after_prefix(field->type, "__rel_loc"))
		return TML_TRACEPOINT_REL_LOC;
	return field->size ? TML_TRACEPOINT_FIXED : TML_TRACEPOINT_TAIL;
}

static bool is_address(const struct declaration *field)
{
	static const char *const names[] = { "ip", "parent_ip", "func", "caller", "call_site" };
	for (size_t i = 0; i < TML_COUNT(names); i++) {
		if (strcmp(field->name, names[i]) == 0 && strstr(field->type, "long"))
			return true;
	}
	return strchr(field->type, '*');
}

static const struct tml_type *make_type(const struct declaration *field, const char *format,
					struct tml_kernel_abi abi, struct tml_arena *arena)
{
	static const struct tml_type text = { .kind = TML_TYPE_TEXT };
	bool is_scalar = place_of(field) == TML_TRACEPOINT_FIXED && !field->is_array &&
			 is_integer_size(field->size);
	uint32_t size = is_scalar ? field->size : element_size(field, abi);
	if (!is_scalar && size == 1 && strstr(field->type, "char") &&
	    !strstr(field->type, "unsigned"))
		return &text;

	struct tml_type *types = tml_arena_array(arena, is_scalar ? 1 : 2, sizeof(*types));
	if (!types)
		return NULL;
	types[0] = (struct tml_type){ .kind = field->is_signed ? TML_TYPE_SINT : TML_TYPE_UINT,
				      .bits = (uint8_t)(8 * size),
				      .base = is_address(field) ? 16 : 10 };
	if (!is_scalar) {
		types[1] = (struct tml_type){ .kind = TML_TYPE_ARRAY,
					      .element = types,
					      .is_fixed = place_of(field) == TML_TRACEPOINT_FIXED,
					      .length = field->size / size };
		return &types[1];
	}
	const char *list = format ? find_labels(format, field->name) : NULL;
	return !list || add_labels(types, list, arena) ? types : NULL;
}

static struct tml_error *lay_out(struct tml_tracepoint *tracepoint, size_t count,
				 const struct declaration *declared, const char *format,
				 struct tml_arena *arena)
{
	size_t common = 0;
	struct tml_tracepoint_field *fields = tml_arena_array(arena, count + 1, sizeof(*fields));
	struct tml_member *members = tml_arena_array(arena, count + 1, sizeof(*members));
	struct tml_type *scopes = tml_arena_array(arena, 2, sizeof(*scopes));
	if (!fields || !members || !scopes)
		return tml_error_nomem();
	for (size_t i = 0; i < count; i++) {
		const struct declaration *from = &declared[i];
		struct tml_tracepoint_field *field = &fields[i];
		*field = (struct tml_tracepoint_field){ make_type(from, format, tracepoint->abi,
								  arena),
							from->offset, from->size, place_of(from) };
		const char *name = strcmp(from->name, "common_pid") == 0 ? "tid" : from->name;
		members[i] = (struct tml_member){ tml_arena_strdup(arena, name), field->type };
		if (!field->type || !members[i].name)
			return tml_error_nomem();
		common += common == i && tml_after_prefix(from->name, "common_");

		// It declares eight callers, but holds as many as there were.
		if (i && field->type->element && field[-1].size == 4 &&
		    strcmp(tracepoint->name, "kernel_stack") == 0) {
			field->place = TML_TRACEPOINT_COUNTED;
			field->size = 0;
			((struct tml_type *)field->type)->is_fixed = false;
		} else if (field->place >= TML_TRACEPOINT_DATA_LOC) {
			tracepoint->has_locations = true;
			field->size = 4;
		}
		tracepoint->min_size = TML_MAX(tracepoint->min_size, field->offset + field->size);
	}
	scopes[0] =
		(struct tml_type){ TML_TYPE_STRUCT, .members = members, .member_count = common };
	scopes[1] = (struct tml_type){ TML_TYPE_STRUCT, .members = members + common,
				       .member_count = count - common };
	tracepoint->context = &scopes[0];
	tracepoint->payload = &scopes[1];
	tracepoint->fields = fields;
	tracepoint->field_count = (uint32_t)count;
	return NULL;
}

struct tml_error *tml_tracepoint_parse(struct tml_text description, struct tml_kernel_abi abi,
				       struct tml_arena *arena, struct tml_tracepoint *ret)
{
	TML_AUTO_FREE char *copy = strndup(description.data, description.size);
	if (!copy)
		return tml_error_nomem();
	char *rest = copy, *name = after(next_line(&rest), "name: "), *line = next_line(&rest);
	*ret = (struct tml_tracepoint){ .abi = abi, .min_size = 2 };
	if (!name || !*name || !line || !number_after(line, "ID: ", &ret->id))
		return tml_error_new(TML_ERROR_DAMAGED,
				     "an event's description lacks its name or ID");

	struct declaration fields[MAX_FIELDS];
	size_t count = 0;
	char *format = rest ? strstr(rest, "\nprint fmt:") : NULL;
	if (format)
		*format++ = 0;
	for (unsigned number = 3; (line = next_line(&rest)); number++) {
		if (!*line || strcmp(line, "format:") == 0)
			continue;
		struct declaration *field = &fields[count];
		if (count == MAX_FIELDS || !(line = after(line, "field:")) ||
		    !cut_declaration(line, field) || field->offset + field->size > MAX_OFFSET)
			return tml_error_new(TML_ERROR_DAMAGED,
					     "line %u of the description of %.64s is no field",
					     number, name);
		count += strcmp(field->name, "common_type") != 0;
	}
	ret->name = tml_arena_strdup(arena, name);
	return ret->name ? lay_out(ret, count, fields, format, arena) : tml_error_nomem();
}
