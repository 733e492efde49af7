#include "base/window.h"

#include <inttypes.h>

enum {
	READ_SIZE = 1 << 17
};

struct tml_error *tml_window_peek(struct tml_window *window, size_t size, struct tml_text *ret)
{
	const struct tml_content *content = window->content;
	uint64_t offset = TML_MIN(window->offset, content->size);
	size = (size_t)TML_MIN(size, content->size - offset);
	if (!window->buf.size || offset < window->buf_offset ||
	    offset + size > window->buf_offset + window->buf.size) {
		window->buf.size = 0;
		window->buf_offset = offset;
		TML_TRY(tml_content_append(content, offset, TML_MAX(size, READ_SIZE),
					   &window->buf));
		if (window->monitor)
			TML_TRY(tml_progress(window->monitor, "reading", offset + window->buf.size,
					     content->size));
	}
	size_t skipped = (size_t)(offset - window->buf_offset);
	*ret = (struct tml_text){ window->buf.data + skipped, window->buf.size - skipped };
	return NULL;
}

/** The size of the first line of @p text, which has a NUL after it. */
static size_t line_size(struct tml_text text)
{
	size_t size = strcspn(text.data, "\r\n");
	while (size < text.size && !text.data[size])
		size += 1 + strcspn(text.data + size + 1, "\r\n");
	return size;
}

struct tml_error *tml_window_line(struct tml_window *window, struct tml_text *ret)
{
	struct tml_text text;
	size_t size, wanted = 1;
	do {
		TML_TRY(tml_window_peek(window, wanted, &text));
		size = line_size(text);
		if (size > (size_t)TML_MAX_LINE_MIB << 20)
			return tml_error_new(
				TML_ERROR_FORMAT,
				"%s: line %" PRIu64 ": it exceeds the limit of %d MiB; "
				"check that this is the right file",
				window->content->path, window->line + 1, TML_MAX_LINE_MIB);
		wanted = 2 * text.size;
	} while (size + 2 > text.size && window->offset + text.size < window->content->size);

	*ret = (struct tml_text){ text.size ? text.data : NULL, size };
	window->line += text.size > 0;
	if (size < text.size)
		size += text.data[size] == '\r' && text.data[size + 1] == '\n' ? 2 : 1;
	window->offset += size;
	return NULL;
}

void tml_window_deinit(struct tml_window *window)
{
	tml_buf_deinit(&window->buf);
}
