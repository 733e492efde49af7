#include "record/sample/recorder.h"

#include "record/descriptors.h"
#include "record/sample/energy.h"
#include "record/sample/shortfall.h"
#include "symbols/kernel.h"

enum {
	/** What a kill can cost. */
	FLUSH_INTERVAL_NS = 100000000,
	FLUSH_SIZE = 256 << 10,
};

struct recorder {
	const struct tml_record_spec *spec;
	struct tml_target *target;
	struct tml_sample_plan plan;
	struct tml_kernel_names kernel_names;
	struct tml_rings rings;
	struct tml_probes probes;
	struct tml_journal *journal;
	struct tml_scribe scribe;
	struct tml_energy_recorder energy;
	uint64_t begin_ns;
};

static void recorder_deinit(struct recorder *self)
{
	tml_energy_recorder_close(&self->energy);
	tml_scribe_deinit(&self->scribe);
	tml_journal_destroy(self->journal);
	tml_probes_close(&self->probes);
	tml_rings_close(&self->rings);
	tml_kernel_names_deinit(&self->kernel_names);
	tml_sample_plan_deinit(&self->plan);
}

static struct tml_error *open_events(struct recorder *self)
{
	TML_TRY(tml_sample_plan_make(&self->plan, self->spec));
	// Now, since it takes longer than a ring takes to fill.
	if (self->plan.has_kernel_mode)
		TML_TRY(tml_kernel_list_running(&self->kernel_names.listing));
	TML_TRY(tml_target_prepare(self->target));
	if (!self->target->threads.count)
		return tml_error_new(TML_ERROR_MISSING, "the process has ended; check it with ps");
	TML_TRY(tml_descriptors_reserve(self->plan.cpus.count));
	TML_TRY(tml_rings_open(&self->rings, &self->plan));
	return tml_probes_open(&self->probes, &self->plan, self->spec, self->target, &self->rings);
}

static struct tml_error *open_journal(struct recorder *self)
{
	const struct tml_target *target = self->target;
	self->begin_ns = (uint64_t)tml_monotonic_ns();
	const struct tml_journal_spec spec = {
		.path = self->spec->path,
		.plan = &self->plan,
		.command = target->spec.command,
		.pid = target->spec.command ? target->threads.data->pid
					    : (int32_t)target->spec.pids[0],
		.begin_ns = self->begin_ns,
		.clock_offset_ns = tml_unix_offset_ns(CLOCK_MONOTONIC),
	};
	TML_TRY(tml_journal_create(&spec, &self->journal));
	self->scribe =
		(struct tml_scribe){ &self->plan,	  &self->probes,
				     &self->kernel_names, self->journal,
				     self->spec->monitor, .clock_offset_ns = spec.clock_offset_ns };
	return NULL;
}

/** A command's mappings are still ours, and go with its exec. */
static struct tml_error *meet_threads(struct recorder *self)
{
	TML_AUTO(tml_map_deinit) struct tml_map mapped = { 0 };
	tml_vec_each(thread, &self->target->threads) {
		uint64_t pid = (uint64_t)thread->pid;
		bool has_mappings = self->target->spec.command || tml_map_get(&mapped, pid);
		TML_TRY(tml_scribe_meet(&self->scribe,
					(struct tml_task){ thread->pid, thread->tid },
					self->begin_ns, &has_mappings));
		if (has_mappings && !tml_map_set(&mapped, pid, 1))
			return tml_error_nomem();
	}
	return NULL;
}

static struct tml_error *start(struct recorder *self)
{
	const struct tml_record_spec *spec = self->spec;
	TML_TRY(tml_scribe_begin(&self->scribe));
	tml_shortfall_foresee(&self->scribe, spec);
	TML_TRY(tml_energy_recorder_open(&self->energy, spec->platform, spec->monitor));
	tml_energy_recorder_poll(&self->energy, self->journal);
	if (self->target->spec.command) {
		TML_TRY(meet_threads(self));
		return tml_target_release(self->target);
	}
	// The mappings are listed last, so that each is in the list or in a record.
	TML_TRY(tml_target_release(self->target));
	TML_TRY(tml_probes_control(&self->probes, PERF_EVENT_IOC_ENABLE));
	return meet_threads(self);
}

static struct tml_error *drain(struct recorder *self, uint64_t end_ns)
{
	return tml_rings_drain(&self->rings, end_ns - self->scribe.lead_ns, tml_scribe_take,
			       &self->scribe);
}

static struct tml_error *follow(struct recorder *self)
{
	int64_t flush_ns = self->target->start_ns + FLUSH_INTERVAL_NS;
	for (;;) {
		int64_t energy_ns = tml_energy_recorder_due(&self->energy);
		TML_TRY(tml_target_wait(self->target, self->rings.polled, self->rings.count,
					TML_MIN(flush_ns, energy_ns)));
		if (self->target->has_ended)
			return NULL;
		int64_t now_ns = tml_monotonic_ns();
		if (now_ns >= energy_ns)
			tml_energy_recorder_poll(&self->energy, self->journal);
		TML_TRY(drain(self, (uint64_t)now_ns));
		bool is_due = now_ns >= flush_ns;
		if (is_due) {
			TML_TRY(tml_jit_maps_read(&self->scribe.jit_maps));
			flush_ns = now_ns + FLUSH_INTERVAL_NS;
		}
		if (is_due || tml_journal_pending(self->journal) >= FLUSH_SIZE)
			TML_TRY(tml_journal_flush(self->journal));
	}
}

/** The kernel tells of a loss with its next record, so of the last it may not have told. */
static struct tml_error *audit(struct recorder *self, uint64_t end_ns, struct tml_sampled_time *ret)
{
	TML_AUTO_FREE uint64_t *lost = calloc(self->rings.count, sizeof(*lost));
	if (!lost)
		return tml_error_nomem();
	tml_vec_each(probe, &self->probes.list) {
		struct tml_probe_totals totals = { 0 };
		if (probe->role != TML_PROBE_MEMBER)
			TML_TRY(tml_probe_read(probe, &self->plan, &totals));
		lost[probe->ring] += totals.lost;
		for (uint32_t left = probe->counters; left; left &= left - 1)
			ret->running_ns[__builtin_ctz(left)] += totals.running_ns;
	}
	for (size_t i = 0; i < self->rings.count; i++) {
		uint64_t told = self->scribe.cpus[i].lost;
		// Some kernels also count the periods that a late timer adds to its next sample.
		if (lost[i] > told && self->rings.list[i].may_have_overflowed)
			TML_TRY(tml_scribe_lose(&self->scribe, (struct tml_moment){ i, end_ns },
						lost[i] - told));
	}
	return NULL;
}

static struct tml_error *finish(struct recorder *self)
{
	TML_TRY(tml_probes_control(&self->probes, PERF_EVENT_IOC_DISABLE));
	tml_energy_recorder_poll(&self->energy, self->journal);
	uint64_t end_ns = (uint64_t)tml_monotonic_ns();
	TML_TRY(drain(self, end_ns));
	struct tml_sampled_time coverage = { 0 };
	TML_TRY(audit(self, end_ns, &coverage));
	TML_TRY(tml_jit_maps_read(&self->scribe.jit_maps));
	tml_shortfall_review(&self->scribe, &coverage, end_ns);
	return tml_journal_finish(self->journal, end_ns,
				  self->target->spec.command ? self->target->status : -1);
}

struct tml_error *tml_record(const struct tml_record_spec *spec, struct tml_target *target,
			     struct tml_record_summary *ret)
{
	TML_AUTO(recorder_deinit) struct recorder self = { spec, .target = target };
	TML_TRY(open_events(&self));
	TML_TRY(open_journal(&self));
	struct tml_error *err = start(&self);
	if (err) {
		tml_journal_remove(self.journal);
		return err;
	}
	err = follow(&self);
	if (err && target->spec.command)
		tml_warn(spec->monitor, "the recording has failed; waiting for %s to end",
			 target->spec.command[0]);
	if (err || (err = finish(&self)))
		return tml_error_suffix(err, "; %s keeps what was recorded until then", spec->path);
	*ret = (struct tml_record_summary){ tml_sample_plan_trigger(&self.plan),
					    self.scribe.sample_count };
	return NULL;
}
