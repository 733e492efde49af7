// Which records are events, and whether they are sound. The outline and every scan agree on both.
#include <endian.h>
#include <inttypes.h>

#include "read/perf/trace.h"

/** Sets the thread and the CPU, whatever form the sample or other record has. */
static bool parse_any(const struct tml_perf_event *event, const struct tml_perf_record *record,
		      struct tml_perf_hit *hit, int64_t *ret_cpu)
{
	struct tml_perf_sample sample;
	if (!(record->type == PERF_RECORD_SAMPLE ? tml_perf_sample_parse(event, record, &sample)
						 : tml_perf_origin_parse(event, record, &sample)))
		return false;
	hit->pid = sample.pid;
	hit->tid = sample.tid;
	hit->raw = sample.raw;
	*ret_cpu = event->sample_type & PERF_SAMPLE_CPU ? (int64_t)sample.cpu : TML_NO_CPU;
	return true;
}

/** The same for a sample of the usual form, in a few loads. */
static TML_INLINE bool parse_usual(const struct tml_perf_layout *layout, struct tml_text body,
				   struct tml_perf_hit *hit, int64_t *ret_cpu)
{
	size_t start = layout->raw + sizeof(uint32_t);
	if (body.size < start)
		return false;
	hit->pid = tml_le32(body.data + layout->thread);
	hit->tid = tml_le32(body.data + layout->thread + sizeof(uint32_t));
	hit->raw = (struct tml_text){ body.data + start, tml_le32(body.data + layout->raw) };
	*ret_cpu = tml_le32(body.data + layout->cpu);
	return hit->raw.size <= body.size - start;
}

static TML_INLINE struct tml_error *place(const struct tml_perf_trace *trace,
					  const struct tml_perf_record *record, uint64_t time,
					  int64_t cpu, struct tml_perf_hit *hit)
{
	if (tml_unlikely(time > TML_MAX_TIME || cpu >= TML_MAX_CPUS))
		return tml_error_at(TML_ERROR_DAMAGED, trace->content.path, record->offset,
				    "no record has the time %" PRIu64 " on CPU %" PRId64
				    "; " TML_PERF_REMEDY,
				    time, cpu);
	hit->event.time_ns = (int64_t)time;
	hit->event.cpu = (int32_t)cpu;
	return NULL;
}

static TML_INLINE struct tml_error *parse_sample(const struct tml_perf_trace *trace,
						 const struct tml_perf_record *record,
						 struct tml_perf_stamp stamp,
						 struct tml_perf_hit *hit)
{
	const struct tml_perf_kind *kind = &trace->kinds[stamp.event];
	if (kind->class_id == TML_PERF_NO_CLASS)
		return NULL;
	int64_t cpu;
	bool is_whole = kind->layout.raw ? parse_usual(&kind->layout, record->body, hit, &cpu)
					 : parse_any(&trace->header.events.data[stamp.event],
						     record, hit, &cpu);
	if (!is_whole || !tml_tracepoint_fits(&trace->tracepoints.data[kind->class_id], hit->raw))
		return tml_perf_short_record(trace->content.path, record);
	hit->event.class_id = kind->class_id;
	return place(trace, record, stamp.time, cpu, hit);
}

static struct tml_error *parse_origin(const struct tml_perf_trace *trace,
				      const struct tml_perf_record *record,
				      struct tml_perf_stamp stamp, struct tml_perf_hit *hit)
{
	int64_t cpu;
	if (!parse_any(&trace->header.events.data[stamp.event], record, hit, &cpu))
		return tml_perf_short_record(trace->content.path, record);
	return place(trace, record, stamp.time, cpu, hit);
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
