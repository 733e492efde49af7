#include "query/print_events.h"

#include "query/events/stream.h"
#include "write/babeltrace.h"

struct tml_error *tml_print_babeltrace(struct tml_source *source, const struct tml_request *request,
				       uint64_t limit, struct tml_output *out)
{
	TML_TRY(tml_event_request_check(source, request));
	TML_AUTO(tml_event_stream_drop) struct tml_event_stream *stream = NULL;
	const struct tml_event_wants wants = { .fields = true, .babeltrace_order = true };
	TML_TRY(tml_event_stream_open(source, request, wants, &stream));
	TML_AUTO(tml_babeltrace_printer_deinit)
	struct tml_babeltrace_printer printer = { .source = source };
	const struct tml_seen_event *seen;
	for (size_t count = 1; count && limit;) {
		TML_TRY(tml_event_stream_next(stream, &seen, &count));
		for (size_t i = 0; i < count && limit; i++, limit--) {
			tml_babeltrace_print(&printer, &out->buf, seen[i].event, seen[i].fields);
			TML_TRY(tml_output_drain(out));
		}
	}
	return NULL;
}
