#include "read/recording/measures.h"

#include <stdio.h>

#include "read/recording/events.h"

static struct tml_error *bad_property(const struct tml_recording *recording, const char *name)
{
	return tml_error_new(TML_ERROR_FORMAT,
			     "%s: '%s' is missing or wrong in its metadata; " TML_RECORDING_REMEDY,
			     recording->path, name);
}

static struct tml_error *add(struct tml_recorded_measures *self, struct tml_measure measure,
			     uint32_t *ret)
{
	return tml_profile_add_measure(self->profile, self->recording->path, measure, ret);
}

/** @param names Those of the other measures. Two of one name would be added up. */
static struct tml_error *declare_counter(struct tml_recorded_measures *self, size_t index,
					 struct tml_intern *names)
{
	char key[48];
	snprintf(key, sizeof(key), "counter%zu", index);
	const char *name = tml_recording_property(self->recording, key);
	if (!name || !*name || tml_intern_find(names, tml_text_of(name)))
		return bad_property(self->recording, key);
	snprintf(key, sizeof(key), "counter%zu_unit", index);
	const char *unit = tml_recording_property(self->recording, key);
	if (!unit)
		return bad_property(self->recording, key);
	uint32_t measure;
	TML_TRY(add(self, (struct tml_measure){ name, .unit = unit }, &measure));
	return tml_intern_add(names, tml_text_of(name)) && tml_vec_push(&self->counters, measure)
		       ? NULL
		       : tml_error_nomem();
}

static struct tml_error *declare_counters(struct tml_recorded_measures *self)
{
	const char *text = tml_recording_property(self->recording, "counter_count");
	char *end = NULL;
	unsigned long count = text ? strtoul(text, &end, 10) : 0;
	if (!text || end == text || *end)
		return bad_property(self->recording, "counter_count");
	TML_AUTO(tml_intern_deinit) struct tml_intern names = { 0 };
	for (size_t slot = 0; slot <= TML_SLOT_COUNT; slot++) {
		const char *name = slot < TML_SLOT_COUNT ? tml_slot_names[slot] : TML_OFF_CPU_NAME;
		if (!tml_intern_add(&names, tml_text_of(name)))
			return tml_error_nomem();
	}
	for (size_t i = 0; i < count; i++)
		TML_TRY(declare_counter(self, i, &names));
	return tml_vec_reserve(&self->amounts, 1 + count) ? NULL : tml_error_nomem();
}

struct tml_error *tml_recorded_measures_declare(struct tml_recorded_measures *self)
{
	TML_TRY(add(self, tml_slot_measure(TML_SLOT_TIME), &self->time));
	TML_TRY(add(self,
		    (struct tml_measure){ TML_OFF_CPU_NAME, TML_UNIT_NS, .is_divisible = true },
		    &self->off_cpu));
	self->profile->default_measure = self->time;
	return declare_counters(self);
}

void tml_recorded_measures_weigh(struct tml_recorded_measures *self, uint64_t cpu_ns,
				 const union tml_value *const *counts, struct tml_sample *sample)
{
	struct tml_amount *amounts = self->amounts.data;
	size_t count = 0;
	if (cpu_ns)
		amounts[count++] = (struct tml_amount){ self->time, cpu_ns };
	for (size_t i = 0; i < self->counters.count; i++) {
		if (counts[i]->u)
			amounts[count++] =
				(struct tml_amount){ self->counters.data[i], counts[i]->u };
	}
	sample->before_ns = cpu_ns;
	sample->amounts = amounts;
	sample->amount_count = count;
}

void tml_recorded_measures_deinit(struct tml_recorded_measures *self)
{
	tml_vec_deinit(&self->counters);
	tml_vec_deinit(&self->amounts);
}
