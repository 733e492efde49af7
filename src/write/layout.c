#include "write/layout.h"

#include "write/escape.h"

void tml_layout_pad(struct tml_buf *buf, size_t offset, size_t count)
{
	if (!count || !tml_buf_reserve(buf, count))
		return;
	char *at = buf->data + offset;
	memmove(at + count, at, buf->size - offset);
	memset(at, ' ', count);
	buf->size += count;
}

void tml_layout_end_line(struct tml_buf *buf)
{
	while (buf->size && buf->data[buf->size - 1] == ' ')
		buf->size--;
	tml_buf_putc(buf, '\n');
}

size_t tml_layout_bold(struct tml_buf *buf, struct tml_text text, bool is_bold)
{
	tml_buf_puts(buf, is_bold ? "\033[1m" : "");
	size_t width = tml_escape_terminal(buf, text);
	tml_buf_puts(buf, is_bold ? "\033[0m" : "");
	return width;
}

void tml_layout_paragraph(struct tml_buf *buf, struct tml_text text, size_t left, size_t right)
{
	for (size_t done = 0, column = left; done < text.size;) {
		struct tml_text word = { text.data + done, text.size - done };
		const char *space = memchr(word.data, ' ', word.size);
		if (space)
			word.size = (size_t)(space - word.data);
		size_t start = buf->size, width = tml_escape_terminal(buf, word);
		if (column > left && column + width > right) {
			buf->size = start;
			tml_layout_end_line(buf);
			tml_layout_pad(buf, buf->size, left);
			column = left;
			continue;
		}
		tml_buf_putc(buf, ' ');
		column += width + 1;
		done += word.size + 1;
	}
	tml_layout_end_line(buf);
}
