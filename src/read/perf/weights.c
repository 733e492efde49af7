#include "read/perf/weights.h"

#include <inttypes.h>

static struct tml_error *add_measure(struct tml_perf_weights *self, size_t index, uint32_t *ret)
{
	const struct tml_perf_header *header = self->header;
	const struct tml_perf_event *event = &header->events.data[index];
	const char *given = tml_perf_header_name(header, index);
	bool is_off_cpu = tml_perf_header_is_off_cpu(header, index);
	TML_AUTO(tml_buf_deinit) struct tml_buf name = { 0 };
	if (given[0])
		tml_buf_puts(&name, is_off_cpu ? TML_OFF_CPU_NAME : given);
	else
		tml_perf_event_put_name(event, &name);
	// An event that was recorded twice must not count twice in one measure.
	while (!name.failed && tml_intern_find(&self->names, tml_buf_text(&name)))
		tml_buf_printf(&name, "#%zu", index + 1);
	struct tml_measure measure = {
		tml_buf_string(&name),
		is_off_cpu || tml_perf_event_is_clock(event) ? TML_UNIT_NS : TML_UNIT_COUNT,
		.alias = is_off_cpu ? given : NULL,
	};
	if (name.failed || !tml_intern_add(&self->names, tml_buf_text(&name)))
		return tml_error_nomem();
	return tml_profile_add_measure(self->profile, header->content->path, measure, ret);
}

/** It is put off until they are needed, since a pipe names its events after it describes them. */
static struct tml_error *add_measures(struct tml_perf_weights *self)
{
	for (size_t i = self->measures.count; i < self->header->events.count; i++) {
		struct tml_perf_measure measure = { .exists = !tml_perf_event_is_dummy(
							    &self->header->events.data[i]) };
		if (measure.exists)
			TML_TRY(add_measure(self, i, &measure.index));
		if (!tml_vec_push(&self->measures, measure))
			return tml_error_nomem();
	}
	return NULL;
}

static struct tml_error *add_amount(struct tml_perf_weights *self, size_t event, uint64_t value,
				    struct tml_sample *sample)
{
	struct tml_perf_measure *measure = &self->measures.data[event];
	if (!measure->exists)
		return NULL;
	measure->is_sampled = true;
	if (!sample->before_ns && tml_perf_event_is_clock(&self->header->events.data[event]))
		sample->before_ns = value;
	return tml_vec_push(&self->amounts, (struct tml_amount){ measure->index, value })
		       ? NULL
		       : tml_error_nomem();
}

static uint64_t period_of(struct tml_perf_weights *self, const struct tml_perf_event *event,
			  const struct tml_perf_sample *sample)
{
	if (event->sample_type & PERF_SAMPLE_PERIOD)
		return sample->period;
	if (!(event->flags & TML_PERF_FREQUENCY))
		return event->period;
	if (tml_perf_event_is_clock(event) && event->period)
		return TML_NS_PER_S / event->period; // as the kernel sets its timer
	self->lacks_periods = true;
	return 1;
}

/** Adds what each counter of the sample's group has counted since it was last read. */
static struct tml_error *add_counters(struct tml_perf_weights *self,
				      const struct tml_perf_record *record,
				      const struct tml_perf_event *leader,
				      const struct tml_perf_sample *sample, struct tml_sample *ret)
{
	for (size_t i = 0; i < sample->counter_count; i++) {
		struct tml_perf_counter counter = tml_perf_sample_counter(leader, sample, i);
		uint64_t event = tml_map_get(&self->header->event_ids, counter.id);
		if (!event)
			return tml_error_at(TML_ERROR_DAMAGED, self->header->content->path,
					    record->offset,
					    "a counter has the id %" PRIu64
					    ", which no event has; " TML_PERF_REMEDY,
					    counter.id);
		// An inherited counter has one id, a small number, but counts for each thread.
		uint64_t key = counter.id ^
			       (leader->flags & TML_PERF_INHERIT ? (uint64_t)sample->tid << 40 : 0);
		uint64_t last = tml_map_get(&self->last_values, key);
		if (counter.value == last)
			continue;
		if (!counter.value) {
			tml_map_remove(&self->last_values, key);
			continue;
		}
		if (!tml_map_set(&self->last_values, key, counter.value))
			return tml_error_nomem();
		// One that has gone back belongs to a new thread with the id of an old one.
		TML_TRY(add_amount(self, event - 1,
				   counter.value - (counter.value > last ? last : 0), ret));
	}
	return NULL;
}

struct tml_error *tml_perf_weigh(struct tml_perf_weights *self,
				 const struct tml_perf_record *record, uint32_t index,
				 const struct tml_perf_sample *sample, struct tml_sample *ret)
{
	if (tml_unlikely(self->measures.count < self->header->events.count))
		TML_TRY(add_measures(self));
	const struct tml_perf_event *event = &self->header->events.data[index];
	self->amounts.count = 0;
	if (sample->counter_count && event->read_format & PERF_FORMAT_ID)
		TML_TRY(add_counters(self, record, event, sample, ret));
	else
		TML_TRY(add_amount(self, index, period_of(self, event, sample), ret));
	ret->amounts = self->amounts.data;
	ret->amount_count = self->amounts.count;
	return NULL;
}

struct tml_error *tml_perf_weights_finish(struct tml_perf_weights *self,
					  const struct tml_monitor *monitor)
{
	TML_TRY(add_measures(self));
	for (size_t i = self->measures.count; i-- && !self->profile->run_count;) {
		if (self->measures.data[i].is_sampled)
			self->profile->default_measure = self->measures.data[i].index;
	}
	if (self->lacks_periods)
		tml_warn(
			monitor,
			"%s: some samples were taken by frequency and do not give their period, so each "
			"counts as 1; record with --period",
			self->header->content->path);
	return NULL;
}

void tml_perf_weights_deinit(struct tml_perf_weights *self)
{
	tml_vec_deinit(&self->measures);
	tml_intern_deinit(&self->names);
	tml_map_deinit(&self->last_values);
	tml_vec_deinit(&self->amounts);
}
