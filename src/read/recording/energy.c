#include "read/recording/energy.h"

#define PER_MICROJOULE (TML_ENERGY_SCALE / 1000000)

bool tml_recorded_energy_add(struct tml_recorded_energy *self, struct tml_text domain,
			     struct tml_range range, uint64_t energy_uj)
{
	bool is_cpu = tml_text_is(domain, "package");
	if (!is_cpu && !tml_text_is(domain, "dram"))
		return true;
	struct tml_recorded_meter *meter = is_cpu ? &self->cpu : &self->ram;
	meter->has_moved |= energy_uj != 0;
	struct tml_reading reading = { range, (__int128)energy_uj * PER_MICROJOULE };
	size_t count = meter->readings.count;
	if (count == meter->first ||
	    memcmp(&range, &meter->readings.data[count - 1].range, sizeof(range)) != 0)
		return tml_vec_push(&meter->readings, reading);
	meter->readings.data[count - 1].amount += reading.amount; // of another socket
	return true;
}

/** A meter that stands still measures nothing, so that is no energy rather than 0 J. */
static void end_run(struct tml_recorded_meter *meter)
{
	if (!meter->has_moved)
		meter->readings.count = meter->first;
	meter->first = meter->readings.count;
	meter->has_moved = false;
}

void tml_recorded_energy_end_run(struct tml_recorded_energy *self)
{
	end_run(&self->cpu);
	end_run(&self->ram);
}

static struct tml_error *finish(struct tml_recorded_meter *meter, enum tml_ledger_slot slot,
				const struct tml_source *source, struct tml_profile *profile)
{
	if (!meter->readings.count)
		return NULL;
	const struct tml_reading *clash =
		tml_readings_sort(meter->readings.data, meter->readings.count);
	if (clash) {
		tml_warn(&source->options.monitor,
			 "%s: %s is left out, since two readings cover the time %s and it would "
			 "count twice; open the recordings one at a time",
			 source->path, tml_slot_names[slot],
			 tml_time_label(clash->range.begin_ns).text);
		return NULL;
	}
	uint32_t measure;
	TML_TRY(tml_profile_add_measure(profile, source->path, tml_slot_measure(slot), &measure));
	tml_vec_each(reading, &meter->readings)
		tml_profile_add_reading(profile, measure, *reading);
	return tml_profile_check(profile, source->path);
}

struct tml_error *tml_recorded_energy_finish(struct tml_recorded_energy *self,
					     const struct tml_source *source,
					     struct tml_profile *profile)
{
	TML_TRY(finish(&self->cpu, TML_SLOT_CPU_ENERGY, source, profile));
	return finish(&self->ram, TML_SLOT_RAM_ENERGY, source, profile);
}

void tml_recorded_energy_deinit(struct tml_recorded_energy *self)
{
	tml_vec_deinit(&self->cpu.readings);
	tml_vec_deinit(&self->ram.readings);
}
