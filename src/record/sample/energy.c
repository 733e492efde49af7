#include "record/sample/energy.h"

enum {
	/** RAPL's counters move about once in a millisecond, so much less would be mostly noise. */
	INTERVAL_NS = 10000000,
	PJ_PER_UJ = 1000000,
};

struct tml_error *tml_energy_recorder_open(struct tml_energy_recorder *self,
					   struct tml_platform *platform,
					   const struct tml_monitor *monitor)
{
	self->monitor = monitor;
	TML_AUTO(tml_error_drop) struct tml_error *err = tml_rapl_open(platform, &self->rapl);
	if (err)
		tml_warn(monitor, "%s; recording without energy", tml_error_message(err));
	else if (!tml_vec_cover(&self->recorded_uj, self->rapl->zones.count - 1))
		return tml_error_nomem();
	return NULL;
}

int64_t tml_energy_recorder_due(const struct tml_energy_recorder *self)
{
	return self->rapl ? self->polled_ns + INTERVAL_NS : TML_NO_DEADLINE;
}

void tml_energy_recorder_poll(struct tml_energy_recorder *self, struct tml_journal *journal)
{
	if (!self->rapl)
		return;
	TML_AUTO(tml_error_drop) struct tml_error *err = tml_rapl_poll(self->rapl);
	if (err) {
		tml_warn(self->monitor, "%s; recording no more energy", tml_error_message(err));
		tml_rapl_close(TML_TAKE(self->rapl));
		return;
	}
	int64_t now_ns = tml_monotonic_ns();
	for (size_t i = 0; i < self->rapl->zones.count; i++) {
		const struct tml_rapl_zone *zone = &self->rapl->zones.data[i];
		// The total is rounded, and not each part, so that no energy is lost.
		uint64_t total_uj = (uint64_t)(zone->picojoules / PJ_PER_UJ);
		if (self->polled_ns)
			tml_journal_energy(journal, (uint64_t)now_ns, zone,
					   (uint64_t)(now_ns - self->polled_ns),
					   total_uj - self->recorded_uj.data[i]);
		self->recorded_uj.data[i] = total_uj;
	}
	self->polled_ns = now_ns;
}

void tml_energy_recorder_close(struct tml_energy_recorder *self)
{
	tml_rapl_close(TML_TAKE(self->rapl));
	tml_vec_deinit(&self->recorded_uj);
}
