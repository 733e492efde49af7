#include "write/babeltrace.h"

#include "base/decimal.h"
#include "base/units.h"
#include "write/value.h"

/** Constant text is copied in blocks of this size, so as much padding follows it. */
enum {
	BLOCK = 16
};

enum {
	TIME_ROOM = sizeof(struct tml_label)
};

/** What follows a piece's constant text. */
enum tail {
	TAIL_NONE, // the line ends
	TAIL_UNSIGNED,
	TAIL_SIGNED,
	TAIL_TEXT,
	TAIL_OTHER,
};

struct tml_line_piece {
	const char *text;
	size_t size;
	size_t room; // for the rest of the line, but for values of TAIL_TEXT and TAIL_OTHER
	enum tail tail;
	const struct tml_type *type;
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

static enum tail tail_for(const struct tml_type *type)
{
	if (!type)
		return TAIL_NONE;
	if (type->kind == TML_TYPE_TEXT)
		return TAIL_TEXT;
	if (!tml_type_is_integer(type) || type->label_count || type->base != 10)
		return TAIL_OTHER;
	return type->kind == TML_TYPE_SINT ? TAIL_SIGNED : TAIL_UNSIGNED;
}

/** Makes a piece of the text so far, and empties that. */
static bool cut_piece(struct tml_arena *arena, struct tml_buf *text, const struct tml_type *type,
		      struct tml_line_piece *ret)
{
	char *copy = tml_arena_alloc(arena, text->size + BLOCK);
	if (!copy || text->failed)
		return false;
	memcpy(copy, text->data, text->size);
	*ret = (struct tml_line_piece){ copy, text->size, .tail = tail_for(type), .type = type };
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
	if (!cut_piece(arena, &text, NULL, piece))
		return NULL;
	for (size_t room = BLOCK; count--;) {
		room += line[count].size + TML_DECIMAL_ROOM;
		line[count].room = room;
	}
	return line;
}

static const struct tml_line_piece *line_of(struct tml_babeltrace_printer *printer,
					    int32_t class_id)
{
	const struct tml_source *source = printer->source;
	if (tml_unlikely(!printer->lines || printer->edition != source->edition)) {
		tml_arena_reset(&printer->arena);
		printer->edition = source->edition;
		printer->lines = tml_arena_array(&printer->arena, source->class_count,
						 sizeof(*printer->lines));
	}
	if (tml_unlikely(!printer->lines))
		return NULL;
	if (tml_unlikely(!printer->lines[class_id]))
		printer->lines[class_id] =
			prepare_line(&printer->arena, &source->classes[class_id]);
	return printer->lines[class_id];
}

/** Needs TIME_ROOM. */
static char *format_time(struct tml_babeltrace_printer *printer, char *out, int64_t time_ns)
{
	*out++ = '[';
	if (tml_likely(time_ns >= printer->second_ns &&
		       time_ns - printer->second_ns < TML_NS_PER_S && printer->seconds_size)) {
		memcpy(out, printer->seconds, sizeof(printer->seconds));
		out = tml_decimal_nine(out + printer->seconds_size,
				       (uint32_t)(time_ns - printer->second_ns));
	} else {
		char *start = out;
		out = stpcpy(out, tml_time_label(time_ns).text);
		if (time_ns >= 0) {
			printer->second_ns = time_ns - time_ns % TML_NS_PER_S;
			printer->seconds_size = (size_t)(strchr(start, '.') + 1 - start);
			memcpy(printer->seconds, start, printer->seconds_size);
		}
	}
	*out++ = ']';
	*out++ = ' ';
	return out;
}

static inline char *copy_text(char *out, const struct tml_line_piece *piece)
{
	const char *text = piece->text;
	size_t size = piece->size, done = 0;
	do {
		memcpy(out + done, text + done, BLOCK);
		done += BLOCK;
	} while (done < size);
	return out + size;
}

void tml_babeltrace_print(struct tml_babeltrace_printer *printer, struct tml_buf *buf,
			  const struct tml_event *event, const union tml_value *values)
{
	const struct tml_line_piece *piece = line_of(printer, event->class_id);
	char *out = piece ? tml_buf_reserve(buf, TIME_ROOM + piece->room) : NULL;
	if (out && event->time_ns != TML_NO_TIME)
		out = format_time(printer, out, event->time_ns);
	for (; out; piece++) {
		out = copy_text(out, piece);
		if (piece->tail == TAIL_UNSIGNED) {
			out = tml_decimal_uint(out, (values++)->u);
		} else if (piece->tail == TAIL_SIGNED) {
			out = tml_decimal_int(out, (values++)->i);
		} else {
			tml_buf_commit(buf, out);
			if (piece->tail == TAIL_NONE)
				return;
			if (piece->tail == TAIL_TEXT) {
				tml_put_quoted(buf, tml_value_text(values));
				values += 2;
			} else {
				values = tml_put_value(buf, piece->type, values);
			}
			out = tml_buf_reserve(buf, piece->room);
		}
	}
	buf->failed = true;
}

void tml_babeltrace_printer_deinit(struct tml_babeltrace_printer *printer)
{
	tml_arena_deinit(&printer->arena);
}
