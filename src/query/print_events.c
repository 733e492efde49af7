#include "query/print_events.h"

#include "query/events/stream.h"
#include "write/babeltrace.h"
#include "write/escape.h"

/** Moves @p line to @p buf, with no control character but the one that ends it. */
static void put_escaped(struct tml_buf *buf, struct tml_buf *line)
{
	buf->failed |= line->failed;
	if (!line->failed)
		tml_escape_terminal(buf, (struct tml_text){ line->data, line->size - 1 });
	tml_buf_putc(buf, '\n');
	line->size = 0;
}

struct tml_error *tml_print_babeltrace(struct tml_source *source, const struct tml_request *request,
				       uint64_t limit, bool is_terminal, struct tml_output *out)
{
	TML_TRY(tml_event_request_check(source, request));
	TML_AUTO(tml_event_stream_drop) struct tml_event_stream *stream = NULL;
	const struct tml_event_wants wants = { .fields = true, .babeltrace_order = true };
	TML_TRY(tml_event_stream_open(source, request, wants, &stream));
	TML_AUTO(tml_babeltrace_printer_deinit)
	struct tml_babeltrace_printer printer = { .source = source };
	TML_AUTO(tml_buf_deinit) struct tml_buf line = { 0 };
	struct tml_buf *buf = is_terminal ? &line : &out->buf;
	const struct tml_seen_event *seen;
	for (size_t count = 1; count && limit;) {
		TML_TRY(tml_event_stream_next(stream, &seen, &count));
		for (size_t i = 0; i < count && limit; i++, limit--) {
			tml_babeltrace_print(&printer, buf, seen[i].event, seen[i].fields);
			if (is_terminal)
				put_escaped(&out->buf, &line);
			TML_TRY(tml_output_drain(out));
		}
		if (tml_source_is_live(source))
			TML_TRY(tml_output_flush(out));
	}
	return NULL;
}
