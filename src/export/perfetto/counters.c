// Counters as running totals, which stay true after their last reading, and energy as power.
#include <stdio.h>

#include "export/perfetto/timeline.h"
#include "model/profile.h"

/** With no @p unit, its events are increments, which Perfetto sums. */
static uint64_t add_counter(struct tml_pf_writer *writer, uint64_t parent, const char *name,
			    const char *unit)
{
	struct tml_pf_message track = tml_pf_begin_track(writer, parent, name);
	size_t counter = tml_pb_begin(track.buf, TML_PF_TRACK_COUNTER);
	if (unit)
		tml_pf_put_text(track.buf, TML_PF_COUNTER_UNIT_NAME, tml_text_of(unit));
	else
		tml_pb_put_varint(track.buf, TML_PF_COUNTER_IS_INCREMENTAL, true);
	tml_pb_end(track.buf, counter);
	tml_pf_end(track);
	return writer->last_uuid;
}

static uint64_t counter_track(struct tml_pf_timeline *self, uint64_t parent, uint32_t measure)
{
	uint64_t key = parent * TML_MAX_COST_MEASURES + measure;
	uint64_t track = tml_map_get(&self->counter_tracks, key);
	if (!track) {
		track = add_counter(self->writer, parent,
				    self->counters.set.measures.data[measure].column.name, NULL);
		tml_pf_ensure(self->writer, tml_map_set(&self->counter_tracks, key, track));
	}
	return track;
}

static uint64_t cpu_group(struct tml_pf_timeline *self, int32_t cpu)
{
	uint64_t group = tml_map_get(&self->counter_groups, (uint32_t)cpu);
	if (!group) {
		char name[32];
		snprintf(name, sizeof(name), "CPU %d counters", cpu);
		group = tml_pf_add_track(self->writer, 0, name);
		tml_pf_ensure(self->writer,
			      tml_map_set(&self->counter_groups, (uint32_t)cpu, group));
	}
	return group;
}

/** Returns 0 if it is a thread's, but nothing tells whose. */
static uint64_t parent_of(struct tml_pf_timeline *self, const struct tml_increase *increase)
{
	if (self->counters.set.measures.data[increase->measure].origin == TML_COST_CPU_TOTAL)
		return cpu_group(self, increase->cpu);
	if (increase->emitter || increase->tid <= 0)
		return tml_pf_emitter_track(self, increase->emitter, increase->comm);
	const struct tml_thread *thread =
		tml_machine_thread(self->spans.pass.machine, increase->tid);
	return tml_pf_thread_track(thread ? tml_pf_mention(self, thread)
					  : tml_pf_thread_named(self->threads, increase->tid,
								TML_UNKNOWN_ID, increase->comm));
}

void tml_pf_on_increase(struct tml_span_pass *spans, const struct tml_increase *increase)
{
	struct tml_pf_timeline *self = (struct tml_pf_timeline *)spans;
	if (!tml_counters_allow(&self->counters, increase))
		return;
	uint64_t track = counter_track(self, parent_of(self, increase), increase->measure);
	struct tml_pf_message event =
		tml_pf_begin_event(self->writer, increase->end_ns, track, TML_PF_COUNTER);
	tml_pb_put_explicit(event.buf, TML_PF_EVENT_COUNT, increase->amount);
	tml_pf_end(event);
}

static void put_watts(struct tml_pf_writer *writer, uint64_t track, int64_t time_ns, double watts)
{
	struct tml_pf_message event =
		tml_pf_begin_event(writer, tml_pf_clip(writer, time_ns), track, TML_PF_COUNTER);
	tml_pb_put_double(event.buf, TML_PF_EVENT_REAL, watts);
	tml_pf_end(event);
}

static struct tml_error *put_meter(struct tml_pf_writer *writer, const struct tml_measure *meter)
{
	uint64_t track = 0;
	tml_vec_each(reading, &meter->readings) {
		struct tml_range range = reading->range;
		if (!tml_range_overlap(writer->range, range.begin_ns, range.end_ns))
			continue;
		track = track ? track : add_counter(writer, 0, meter->name, "W");
		double joules = (double)reading->amount / TML_ENERGY_SCALE;
		put_watts(writer, track, range.begin_ns,
			  joules * TML_NS_PER_S /
				  (double)tml_elapsed(range.begin_ns, range.end_ns));
		bool is_followed = reading + 1 < meter->readings.data + meter->readings.count &&
				   reading[1].range.begin_ns == range.end_ns;
		if (!is_followed && range.end_ns < writer->range.end_ns)
			put_watts(writer, track, range.end_ns, 0);
		TML_TRY(tml_pf_drain(writer));
	}
	return NULL;
}

struct tml_error *tml_pf_put_energy(struct tml_pf_export *export)
{
	const struct tml_source *source = export->source;
	const struct tml_profile *profile = source->energy ? source->energy : source->profile;
	if (!profile || export->request->cpus.count || tml_request_filters_threads(export->request))
		return NULL;
	tml_vec_each(measure, &profile->measures)
		TML_TRY(put_meter(&export->writer, measure));
	return NULL;
}
