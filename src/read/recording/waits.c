#include "read/recording/waits.h"

struct tml_recorded_wait {
	bool is_open;
	uint64_t closed_holes; // when it began
	struct tml_sample sample;
};

static void end(struct tml_recorded_waits *self, struct tml_recorded_wait *wait, int64_t end_ns)
{
	if (!wait->is_open)
		return;
	wait->is_open = false;
	struct tml_sample sample = wait->sample;
	if (end_ns < sample.time_ns || wait->closed_holes != self->hole_count) {
		self->unknown_count++;
		return;
	}
	sample.after_ns = tml_elapsed(sample.time_ns, end_ns);
	sample.amounts = &(struct tml_amount){ self->measure, sample.after_ns };
	sample.amount_count = 1;
	tml_profile_add_sample(self->profile, &sample);
}

void tml_recorded_waits_begin(struct tml_recorded_waits *self, uint32_t tid,
			      const struct tml_sample *sample)
{
	size_t number = tml_map_get(&self->numbers, tid);
	if (!number) {
		number = self->latest.count + 1;
		if (!tml_vec_cover(&self->latest, number - 1) ||
		    !tml_map_set(&self->numbers, tid, number)) {
			self->profile->stacks.failed = true;
			return;
		}
	}
	struct tml_recorded_wait *wait = &self->latest.data[number - 1];
	end(self, wait, TML_NO_TIME);
	*wait = (struct tml_recorded_wait){ true, self->hole_count - self->open_holes, *sample };
}

void tml_recorded_waits_end(struct tml_recorded_waits *self, uint32_t tid, int64_t end_ns)
{
	size_t number = tml_map_get(&self->numbers, tid);
	if (number)
		end(self, &self->latest.data[number - 1], end_ns);
}

void tml_recorded_waits_end_all(struct tml_recorded_waits *self, int64_t end_ns)
{
	tml_vec_each(wait, &self->latest)
		end(self, wait, end_ns);
}

void tml_recorded_waits_note_hole(struct tml_recorded_waits *self, bool opens)
{
	self->hole_count += opens;
	self->open_holes += opens ? 1 : -1;
}

void tml_recorded_waits_deinit(struct tml_recorded_waits *self)
{
	tml_vec_deinit(&self->latest);
	tml_map_deinit(&self->numbers);
}
