#include "profile/identify/lines.h"

enum {
	MARK_SPACING = 256
};

/** Passes one character. Bytes that are not UTF-8 count as the U+FFFD that they decode to. */
static TML_INLINE void step(struct tml_text text, struct tml_mark *mark)
{
	const uint8_t *c = (const uint8_t *)text.data + mark->offset;
	uint32_t left = (uint32_t)text.size - mark->offset, size = 1;
	bool ends_line = false;
	if (*c == '\n' || *c == '\r') {
		ends_line = true;
		size += *c == '\r' && left > 1 && c[1] == '\n';
	} else if (*c >= 0xc2 && *c <= 0xf4) {
		uint32_t whole = *c >= 0xf0 ? 4 : *c >= 0xe0 ? 3 : 2;
		while (size < whole && size < left && (c[size] & 0xc0) == 0x80)
			size++;
		// U+2028 and U+2029
		ends_line = size == 3 && *c == 0xe2 && c[1] == 0x80 && (c[2] | 1) == 0xa9;
	}
	mark->offset += size;
	mark->position.line += ends_line;
	mark->position.column = ends_line ? 0 : mark->position.column + 1 + (size == 4);
}

struct tml_error *tml_lines_init(struct tml_lines *lines, struct tml_text text)
{
	lines->text = text;
	size_t count = text.size / MARK_SPACING + 1;
	if (!tml_vec_reserve(&lines->marks, count))
		return tml_error_nomem();
	struct tml_mark mark = { 0 };
	for (size_t i = 0; i < count; i++) {
		while (mark.offset < i * MARK_SPACING)
			step(text, &mark);
		lines->marks.data[i] = mark;
	}
	lines->marks.count = count;
	return NULL;
}

bool tml_lines_offset(const struct tml_lines *lines, struct tml_position position, uint32_t *ret)
{
	size_t low = 0, high = lines->marks.count;
	while (high - low > 1) {
		size_t middle = (low + high) / 2;
		if (tml_position_compare(lines->marks.data[middle].position, position) <= 0)
			low = middle;
		else
			high = middle;
	}
	struct tml_mark mark = lines->marks.data[low];
	while (mark.offset < lines->text.size && tml_position_compare(mark.position, position) < 0)
		step(lines->text, &mark);
	*ret = mark.offset;
	return tml_position_compare(mark.position, position) == 0;
}

struct tml_position tml_lines_position(const struct tml_lines *lines, uint32_t offset)
{
	struct tml_mark mark = lines->marks.data[offset / MARK_SPACING];
	while (mark.offset < offset)
		step(lines->text, &mark);
	return mark.position;
}

void tml_lines_deinit(struct tml_lines *lines)
{
	tml_vec_deinit(&lines->marks);
}
