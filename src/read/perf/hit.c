// Which records are events, and whether they are sound. The outline and every scan agree on both.
#include <endian.h>
#include <inttypes.h>

#include "read/perf/trace.h"

static struct tml_error *place(const struct tml_perf_trace *trace,
			       const struct tml_perf_record *record, struct tml_perf_stamp stamp,
			       const struct tml_perf_sample *sample, struct tml_perf_hit *hit)
{
	bool has_cpu = trace->header.events.data[stamp.event].sample_type & PERF_SAMPLE_CPU;
	if (tml_unlikely(stamp.time > TML_MAX_TIME || sample->cpu >= TML_MAX_CPUS))
		return tml_error_at(TML_ERROR_DAMAGED, trace->content.path, record->offset,
				    "no record has the time %" PRIu64 " on CPU %" PRIu32
				    "; " TML_PERF_REMEDY,
				    stamp.time, sample->cpu);
	hit->event.time_ns = (int64_t)stamp.time;
	hit->event.cpu = has_cpu ? (int32_t)sample->cpu : TML_NO_CPU;
	hit->pid = sample->pid;
	hit->tid = sample->tid;
	return NULL;
}

static struct tml_error *parse_sample(const struct tml_perf_trace *trace,
				      const struct tml_perf_record *record,
				      struct tml_perf_stamp stamp, struct tml_perf_hit *hit)
{
	uint32_t class_id = trace->class_of_event[stamp.event];
	if (!class_id--)
		return NULL;
	struct tml_perf_sample sample;
	if (!tml_perf_sample_parse(&trace->header.events.data[stamp.event], record, &sample) ||
	    !tml_tracepoint_fits(&trace->tracepoints.data[class_id], sample.raw))
		return tml_perf_short_record(trace->content.path, record);
	hit->event.class_id = (int32_t)class_id;
	hit->raw = sample.raw;
	return place(trace, record, stamp, &sample, hit);
}

static struct tml_error *parse_origin(const struct tml_perf_trace *trace,
				      const struct tml_perf_record *record,
				      struct tml_perf_stamp stamp, struct tml_perf_hit *hit)
{
	struct tml_perf_sample origin;
	if (!tml_perf_origin_parse(&trace->header.events.data[stamp.event], record, &origin))
		return tml_perf_short_record(trace->content.path, record);
	return place(trace, record, stamp, &origin, hit);
}

/** Lays out the fields as classes.c describes them. */
static void follow(const struct tml_perf_trace *trace, const struct tml_perf_record *record,
		   struct tml_perf_hit *hit)
{
	enum tml_perf_followed kind = record->type == PERF_RECORD_EXIT ? TML_PERF_EXIT
				      : record->misc & PERF_RECORD_MISC_SWITCH_OUT
					      ? TML_PERF_SWITCH_OUT
					      : TML_PERF_SWITCH_IN;
	const uint32_t fields[TML_PERF_FOLLOWED_SIZE / sizeof(uint32_t)] = {
		0,
		htole32(tml_perf_outer_tid(trace, hit->tid)),
		htole32(tml_perf_outer_tid(trace, hit->pid)),
		htole32(!!(record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT)),
	};
	memcpy(hit->followed, fields, sizeof(fields));
	hit->raw = (struct tml_text){ hit->followed, sizeof(fields) };
	hit->event.class_id = (int32_t)(trace->first_followed + kind);
}

struct tml_error *tml_perf_hit_parse(const struct tml_perf_trace *trace,
				     const struct tml_perf_record *record,
				     struct tml_perf_stamp stamp, struct tml_perf_hit *ret)
{
	ret->event = (struct tml_event){ .class_id = TML_PERF_NO_CLASS };
	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		return parse_sample(trace, record, stamp, ret);
	case PERF_RECORD_LOST:
		if (record->body.size < 2 * sizeof(uint64_t)) // the event, and the count
			return tml_perf_short_record(trace->content.path, record);
		return parse_origin(trace, record, stamp, ret);
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_EXIT:
		if (!trace->first_followed)
			return NULL;
		TML_TRY(parse_origin(trace, record, stamp, ret));
		follow(trace, record, ret);
		return NULL;
	default:
		return NULL;
	}
}
