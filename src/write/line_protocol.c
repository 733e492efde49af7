#include "write/line_protocol.h"

#include "write/escape.h"

bool tml_line_can_name(struct tml_text name, bool is_measurement)
{
	if (!name.size || (is_measurement && name.data[0] == '#'))
		return false;
	TML_AUTO(tml_buf_deinit) struct tml_buf printable = { 0 };
	tml_escape_printable(&printable, name);
	return !strchr(tml_buf_string(&printable), '\\');
}

/** Writes @p text, with a backslash before each of the @p delimiters. */
static void put_escaped(struct tml_buf *buf, struct tml_text text, const char *delimiters)
{
	size_t start = 0;
	for (size_t i = 0; i < text.size; i++) {
		if (!strchr(delimiters, text.data[i]))
			continue;
		tml_escape_printable(buf, (struct tml_text){ text.data + start, i - start });
		tml_buf_putc(buf, '\\');
		start = i;
	}
	tml_escape_printable(buf, (struct tml_text){ text.data + start, text.size - start });
}

static void put_tag(struct tml_buf *buf, struct tml_line_tag tag)
{
	struct tml_text value = tml_text_of(tag.value);
	while (value.size && value.data[value.size - 1] == '\\') // it would escape what follows
		value.size--;
	if (!value.size)
		return;
	tml_buf_putc(buf, ',');
	put_escaped(buf, tml_text_of(tag.key), ",= ");
	tml_buf_putc(buf, '=');
	put_escaped(buf, value, ",= ");
}

static int compare_tags(const void *a, const void *b)
{
	const struct tml_line_tag *left = a, *right = b;
	return strcmp(left->key, right->key);
}

void tml_line_put_series(struct tml_buf *buf, const char *measurement, struct tml_line_tag *tags,
			 size_t count)
{
	put_escaped(buf, tml_text_of(measurement), ", ");
	if (count)
		qsort(tags, count, sizeof(*tags), compare_tags);
	for (size_t i = 0; i < count; i++)
		put_tag(buf, tags[i]);
}

void tml_line_put_point(struct tml_buf *buf, const struct tml_line_field *fields, size_t count,
			bool is_unsigned, int64_t time_ns)
{
	uint64_t most = is_unsigned ? UINT64_MAX : INT64_MAX;
	for (size_t i = 0; i < count; i++) {
		tml_buf_putc(buf, i ? ',' : ' ');
		tml_buf_puts(buf, fields[i].key);
		tml_buf_putc(buf, '=');
		tml_buf_put_uint(buf, TML_MIN(fields[i].value, most));
		tml_buf_putc(buf, is_unsigned ? 'u' : 'i');
	}
	tml_buf_putc(buf, ' ');
	tml_buf_put_int(buf, time_ns);
	tml_buf_putc(buf, '\n');
}
