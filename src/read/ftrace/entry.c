#include "read/ftrace/entry.h"

static void parse(struct tml_ftrace_entry *entry, struct tml_text text)
{
	tml_ftrace_line_parse(text, &entry->line);
	if (entry->line.kind == TML_FTRACE_EVENT &&
	    !tml_ftrace_body_parse(entry->line.rest, &entry->body))
		entry->line.kind = TML_FTRACE_OTHER;
}

/** Adds to @p first the lines after it that are nothing else, up to the most that a page holds. */
static struct tml_error *join(struct tml_ftrace_entry *entry, struct tml_text first)
{
	struct tml_window *window = &entry->window;
	entry->joined.size = 0;
	tml_buf_put(&entry->joined, first.data, first.size);
	while (!tml_ftrace_entry_is_last(entry) && entry->joined.size < 1 << 16) {
		uint64_t offset = window->offset;
		struct tml_text text;
		TML_TRY(tml_window_line(window, &text));
		tml_ftrace_line_parse(text, &entry->line);
		if (entry->line.kind != TML_FTRACE_OTHER || memchr(text.data, 0, text.size)) {
			window->offset = offset;
			window->line--;
			break;
		}
		tml_buf_putc(&entry->joined, '\n');
		tml_buf_put(&entry->joined, text.data, text.size);
	}
	TML_TRY(tml_buf_check(&entry->joined));
	parse(entry, tml_buf_text(&entry->joined));
	return NULL;
}

/** trace-cmd prints a loss between an instance's name and the rest of the event's line. */
static void carry_instance(struct tml_ftrace_entry *entry, bool follows_loss)
{
	struct tml_ftrace_line *line = &entry->line;
	if (line->kind == TML_FTRACE_LOSS) {
		entry->lossy_instance.size = 0;
		tml_buf_put(&entry->lossy_instance, line->instance.data, line->instance.size);
	} else if (follows_loss && !line->instance.size && entry->lossy_instance.size) {
		line->instance = tml_buf_text(&entry->lossy_instance);
	}
}

static void put_part(struct tml_buf *key, struct tml_text part)
{
	tml_buf_put(key, part.data, part.size);
	tml_buf_putc(key, 0);
}

struct tml_error *tml_ftrace_entry_next(struct tml_ftrace_entry *entry)
{
	bool follows_loss = entry->line.kind == TML_FTRACE_LOSS;
	entry->offset = entry->window.offset;
	struct tml_text text;
	TML_TRY(tml_window_line(&entry->window, &text));
	entry->line_number = entry->window.line;
	parse(entry, text);
	if (entry->line.kind == TML_FTRACE_EVENT && tml_ftrace_body_may_continue(&entry->body))
		TML_TRY(join(entry, text));
	carry_instance(entry, follows_loss);
	if (entry->line.kind != TML_FTRACE_EVENT)
		return tml_buf_check(&entry->lossy_instance);
	entry->key.size = 0;
	tml_buf_puts(&entry->key, entry->body.prefix);
	put_part(&entry->key, entry->body.name);
	for (size_t i = 0; i < entry->body.count; i++)
		put_part(&entry->key, entry->body.cells[i].name);
	put_part(&entry->key, entry->line.instance);
	tml_buf_putc(&entry->key, (char)(2 * entry->line.has_flags + entry->line.has_pid));
	return tml_buf_check(&entry->key);
}

void tml_ftrace_entry_deinit(struct tml_ftrace_entry *entry)
{
	tml_window_deinit(&entry->window);
	tml_buf_deinit(&entry->key);
	tml_buf_deinit(&entry->joined);
	tml_buf_deinit(&entry->lossy_instance);
}
