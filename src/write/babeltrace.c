#include "write/babeltrace.h"

#include "base/units.h"
#include "write/value.h"

/** Constant text is copied in blocks of this size, so as much padding follows it. */
enum {
	BLOCK = 32
};

/** Constant text, and the field that follows it. The last piece of a line has no field. */
struct tml_line_piece {
	const char *text;
	size_t size;
	const struct tml_type *type;
	bool is_plain_integer;
};

static void put_origin(struct tml_buf *text, const struct tml_recording *recording)
{
	static const struct {
		const char *property, *before, *after;
	} parts[] = { { "hostname", "", "" }, { "procname", "", "" }, { "vpid", "(", ")" } };
	bool has_any = false;
	for (size_t i = 0; i < TML_COUNT(parts); i++) {
		const char *value = tml_recording_property(recording, parts[i].property);
		if (value)
			tml_buf_printf(text, "%s%s%s%s", has_any ? ":" : "", parts[i].before, value,
				       parts[i].after);
		has_any |= value != NULL;
	}
	if (has_any)
		tml_buf_putc(text, ' ');
}

/** Makes a piece of the text so far, and empties that. */
static bool cut_piece(struct tml_arena *arena, struct tml_buf *text, const struct tml_type *type,
		      struct tml_line_piece *ret)
{
	char *copy = tml_arena_alloc(arena, text->size + BLOCK);
	if (!copy || text->failed)
		return false;
	memcpy(copy, text->data, text->size);
	*ret = (struct tml_line_piece){ copy, text->size, type,
					type && tml_type_is_integer(type) && !type->label_count };
	text->size = 0;
	return true;
}

static const struct tml_line_piece *prepare_line(struct tml_arena *arena,
						 const struct tml_event_class *class)
{
	size_t count = 1;
	for (size_t scope = 0; scope < TML_SCOPE_COUNT; scope++)
		count += class->scopes[scope] ? class->scopes[scope]->member_count : 0;
	struct tml_line_piece *line = tml_arena_array(arena, count, sizeof(*line)), *piece = line;
	if (!line)
		return NULL;

	TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
	put_origin(&text, class->recording);
	tml_buf_printf(&text, "%s: ", class->name);
	const char *opening = "{";
	for (size_t scope = 0; scope < TML_SCOPE_COUNT; scope++) {
		const struct tml_type *fields = class->scopes[scope];
		if (!fields)
			continue;
		tml_buf_puts(&text, opening);
		opening = ", {";
		for (size_t i = 0; i < fields->member_count; i++) {
			tml_buf_printf(&text, "%s%s = ", i ? ", " : " ", fields->members[i].name);
			if (!cut_piece(arena, &text, fields->members[i].type, piece++))
				return NULL;
		}
		tml_buf_puts(&text, " }");
	}
	tml_buf_putc(&text, '\n');
	return cut_piece(arena, &text, NULL, piece) ? line : NULL;
}

static const struct tml_line_piece *line_of(struct tml_babeltrace_printer *printer,
					    int32_t class_id)
{
	const struct tml_source *source = printer->source;
	if (tml_unlikely(!printer->lines))
		printer->lines = tml_arena_array(&printer->arena, source->class_count,
						 sizeof(*printer->lines));
	if (tml_unlikely(!printer->lines))
		return NULL;
	if (tml_unlikely(!printer->lines[class_id]))
		printer->lines[class_id] =
			prepare_line(&printer->arena, &source->classes[class_id]);
	return printer->lines[class_id];
}

static void put_time(struct tml_babeltrace_printer *printer, struct tml_buf *buf, int64_t time_ns)
{
	if (tml_unlikely(time_ns < 0)) {
		tml_buf_printf(buf, "[%s] ", tml_time_label(time_ns).text);
		return;
	}
	if (tml_unlikely(!printer->second_size ||
			 tml_elapsed(printer->second_ns, time_ns) >= TML_NS_PER_S)) {
		printer->second_ns = time_ns - time_ns % TML_NS_PER_S;
		char *end = tml_decimal_int(printer->second_text, time_ns / TML_NS_PER_S);
		printer->second_size = (size_t)(end - printer->second_text);
	}
	char *out = tml_buf_reserve(buf, 2 * sizeof(printer->second_text));
	if (!out)
		return;
	*out++ = '[';
	memcpy(out, printer->second_text, sizeof(printer->second_text));
	out += printer->second_size;
	*out++ = '.';
	out = tml_decimal_nanoseconds(out, (uint32_t)(time_ns - printer->second_ns));
	*out++ = ']';
	*out++ = ' ';
	tml_buf_commit(buf, out);
}

void tml_babeltrace_print(struct tml_babeltrace_printer *printer, struct tml_buf *buf,
			  const struct tml_event *event, const union tml_value *values)
{
	const struct tml_line_piece *piece = line_of(printer, event->class_id);
	buf->failed |= !piece;
	if (event->time_ns != TML_NO_TIME)
		put_time(printer, buf, event->time_ns);
	for (; piece; piece = piece->type ? piece + 1 : NULL) {
		char *out = tml_buf_reserve(buf, piece->size + BLOCK + TML_INTEGER_ROOM);
		if (!out)
			return;
		for (size_t at = 0; at < piece->size; at += BLOCK)
			memcpy(out + at, piece->text + at, BLOCK);
		out += piece->size;
		if (piece->is_plain_integer)
			out = tml_format_integer(out, piece->type, (values++)->u);
		tml_buf_commit(buf, out);
		if (piece->type && !piece->is_plain_integer)
			values = tml_put_value(buf, piece->type, values);
	}
}

void tml_babeltrace_printer_deinit(struct tml_babeltrace_printer *printer)
{
	tml_arena_deinit(&printer->arena);
}
