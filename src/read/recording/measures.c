#include "read/recording/measures.h"

#include <stdio.h>

#include "read/recording/events.h"

#define PER_MICROJOULE (TML_ENERGY_SCALE / 1000000)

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

bool tml_recorded_measures_meter(struct tml_recorded_measures *self, struct tml_text domain,
				 struct tml_range range, uint64_t energy_uj)
{
	bool is_cpu = tml_text_equal(domain, tml_text_of("package"));
	if (!is_cpu && !tml_text_equal(domain, tml_text_of("dram")))
		return true;
	struct tml_recorded_meter *meter = is_cpu ? &self->cpu_energy : &self->ram_energy;
	meter->has_moved |= energy_uj != 0;
	struct tml_reading reading = { range, (__int128)energy_uj * PER_MICROJOULE };
	size_t count = meter->readings.count;
	if (!count || memcmp(&range, &meter->readings.data[count - 1].range, sizeof(range)) != 0)
		return tml_vec_push(&meter->readings, reading);
	meter->readings.data[count - 1].amount += reading.amount; // of another socket
	return true;
}

/** A meter that stands still measures nothing, so that is no energy rather than 0 J. */
static struct tml_error *add_energy(struct tml_recorded_measures *self, enum tml_ledger_slot slot,
				    const struct tml_recorded_meter *meter)
{
	if (!meter->has_moved)
		return NULL;
	uint32_t measure;
	TML_TRY(add(self, tml_slot_measure(slot), &measure));
	tml_vec_each(reading, &meter->readings)
		tml_profile_add_reading(self->profile, measure, *reading);
	return NULL;
}

struct tml_error *tml_recorded_measures_finish(struct tml_recorded_measures *self)
{
	TML_TRY(add_energy(self, TML_SLOT_CPU_ENERGY, &self->cpu_energy));
	return add_energy(self, TML_SLOT_RAM_ENERGY, &self->ram_energy);
}

void tml_recorded_measures_deinit(struct tml_recorded_measures *self)
{
	tml_vec_deinit(&self->counters);
	tml_vec_deinit(&self->amounts);
	tml_vec_deinit(&self->cpu_energy.readings);
	tml_vec_deinit(&self->ram_energy.readings);
}
