#include "pmu/metrics/fit.h"

// A set of counters has the fixed ones in its low bits, so that they are tried first.
enum {
	FIXED_BITS = 16,
	FIXED_CYCLES = 1 << 1,
	FIXED_SLOTS = 1 << 3,
	// The general counters that every core and every box has.
	LEAST_OF_CORE = 0xf,
	LEAST_OF_BOX = 0x3,
	MSR_OFFCORE_0 = 0x1a6,
	MSR_OFFCORE_1 = 0x1a7,
};

const struct tml_pmu_instance *tml_slots_for(const struct tml_pmu_instance *follower,
					     struct tml_arena *arena)
{
	struct tml_pmu_instance slots = *follower;
	slots.attr.config = TML_PMU_SLOTS_CONFIG;
	slots.constraint = (struct tml_pmu_constraint){ .fixed = FIXED_SLOTS };
	return tml_arena_copy(arena, &slots, sizeof(slots));
}

static uint64_t general_counters(const struct tml_pmu_instance *instance, bool has_smt)
{
	const struct tml_pmu_constraint *constraint = &instance->constraint;
	return has_smt || !constraint->counters_no_smt ? constraint->counters
						       : constraint->counters_no_smt;
}

/** @param known The general counters that the PMU is known to have. */
static uint64_t usable_counters(const struct tml_pmu_instance *instance, uint64_t known,
				bool has_smt)
{
	uint64_t fixed = instance->constraint.fixed, general = general_counters(instance, has_smt);
	// Cycles and instructions have a real event code, and move aside if their counter is taken.
	bool has_code = instance->pmu->kind == TML_PMU_CORE && instance->attr.config & 0xff;
	if (!general && (!fixed || has_code))
		general = known;
	return fixed | general << FIXED_BITS;
}

/** As the kernel does it: the most constrained first, each on the first counter that is free. */
static bool can_assign(const uint64_t *usable, size_t count)
{
	uint64_t taken = 0;
	for (int weight = 0; weight <= 64; weight++) {
		for (size_t i = 0; i < count; i++) {
			if (__builtin_popcountll(usable[i]) != weight)
				continue;
			uint64_t available = usable[i] & ~taken;
			if (!available)
				return false;
			taken |= available & -available;
		}
	}
	return true;
}

static bool takes_counter(const struct tml_pmu_instance *instance)
{
	return !instance->constraint.needs_slots && !instance->constraint.is_free_running;
}

static bool has_enough_counters(const struct tml_event_set *set, struct tml_schedule_opts opts)
{
	bool is_core = set->items[0]->instance->pmu->kind == TML_PMU_CORE;
	uint64_t known = is_core ? LEAST_OF_CORE : LEAST_OF_BOX, usable[TML_MAX_GROUP_SIZE + 1];
	size_t count = 0;
	for (size_t i = 0; i < set->count; i++)
		known |= general_counters(set->items[i]->instance, opts.has_smt);
	if (is_core && opts.has_watchdog)
		usable[count++] = FIXED_CYCLES | known << FIXED_BITS;
	for (size_t i = 0; i < set->count; i++) {
		if (takes_counter(set->items[i]->instance))
			usable[count++] =
				usable_counters(set->items[i]->instance, known, opts.has_smt);
	}
	return can_assign(usable, count);
}

static bool respects_taken_alone(const struct tml_event_set *set)
{
	size_t general = 0;
	bool wants_solitude = false;
	for (size_t i = 0; i < set->count; i++) {
		const struct tml_pmu_instance *instance = set->items[i]->instance;
		general += takes_counter(instance) && !instance->constraint.fixed;
		wants_solitude |= instance->constraint.is_taken_alone;
	}
	return !wants_solitude || general <= 1;
}

/** Where its config1 goes. 0 stands for a box's filter, or a register that is not known. */
static uint32_t register_of(const struct tml_pmu_instance *instance)
{
	uint32_t msr = instance->constraint.msr;
	return msr == MSR_OFFCORE_1 ? MSR_OFFCORE_0 : msr;
}

/** Events share a register if they put the same value in it. Offcore events have two. */
static bool has_enough_registers(const struct tml_event_set *set)
{
	const struct tml_pmu_instance *holders[TML_MAX_GROUP_SIZE];
	size_t count = 0;
	for (size_t i = 0; i < set->count; i++) {
		const struct tml_pmu_instance *instance = set->items[i]->instance;
		bool is_served = !instance->attr.config1;
		size_t rivals = 0;
		for (size_t j = 0; j < count; j++) {
			if (register_of(holders[j]) != register_of(instance))
				continue;
			rivals++;
			is_served |= holders[j]->attr.config1 == instance->attr.config1;
		}
		if (is_served)
			continue;
		if (rivals == (register_of(instance) == MSR_OFFCORE_0 ? 2 : 1))
			return false;
		holders[count++] = instance;
	}
	return true;
}

bool tml_events_fit(const struct tml_event_set *set, struct tml_schedule_opts opts)
{
	if (set->count <= 1)
		return true;
	// These never take turns, so a group would only make one's refusal harm the others.
	if (set->items[0]->instance->pmu->kind == TML_PMU_KERNEL)
		return false;
	return respects_taken_alone(set) && has_enough_registers(set) &&
	       has_enough_counters(set, opts);
}
