#include "read/perf/event.h"

#include <inttypes.h>

struct tml_perf_event tml_perf_event_parse(struct tml_text attr)
{
	struct tml_perf_cursor cursor = { .rest = attr };
	struct tml_perf_event event = { .type = tml_perf_u32(&cursor) };
	tml_perf_u32(&cursor); // size
	event.config = tml_perf_u64(&cursor);
	event.period = tml_perf_u64(&cursor);
	event.sample_type = tml_perf_u64(&cursor);
	event.read_format = tml_perf_u64(&cursor);
	event.flags = tml_perf_u64(&cursor);
	tml_perf_take(&cursor, 3, sizeof(uint64_t)); // wakeup_events and bp_type, config1, config2
	event.branch_sample_type = tml_perf_u64(&cursor);
	event.user_registers = tml_perf_u64(&cursor);
	tml_perf_u64(&cursor); // sample_stack_user and clockid
	event.interrupt_registers = tml_perf_u64(&cursor);
	return event;
}

void tml_perf_event_put_name(const struct tml_perf_event *event, struct tml_buf *buf)
{
	static const char *const hardware[] = {
		"cycles",
		"instructions",
		"cache-references",
		"cache-misses",
		"branches",
		"branch-misses",
		"bus-cycles",
		"stalled-cycles-frontend",
		"stalled-cycles-backend",
		"ref-cycles",
	};
	static const char *const software[] = {
		"cpu-clock",	    "task-clock",   "page-faults",  "context-switches",
		"cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
		"emulation-faults", "dummy",	    "bpf-output",   "cgroup-switches",
	};
	if (event->type == PERF_TYPE_HARDWARE && event->config < TML_COUNT(hardware))
		tml_buf_puts(buf, hardware[event->config]);
	else if (event->type == PERF_TYPE_SOFTWARE && event->config < TML_COUNT(software))
		tml_buf_puts(buf, software[event->config]);
	else if (event->type == PERF_TYPE_TRACEPOINT)
		tml_buf_printf(buf, "tracepoint-%" PRIu64, event->config);
	else if (event->type == PERF_TYPE_RAW)
		tml_buf_printf(buf, "r%" PRIx64, event->config);
	else
		tml_buf_printf(buf, "pmu%" PRIu32 "/config=0x%" PRIx64 "/", event->type,
			       event->config);
	if (event->flags & (TML_PERF_EXCLUDE_KERNEL | TML_PERF_EXCLUDE_USER))
		tml_buf_puts(buf, event->flags & TML_PERF_EXCLUDE_KERNEL ? ":u" : ":k");
}
