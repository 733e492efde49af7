/**
 * How long threads ran on each type of core of a hybrid CPU.
 *
 * The kernel calls an event enabled wherever its thread runs, also on cores that lack its PMU. To
 * scale by that time would invent events, and not to scale would ignore multiplexing. A software
 * event that is bound to a CPU runs just while its thread is there, and so gives the right time.
 */
#pragma once

#include "pmu/platform.h"
#include "record/counter.h"
#include "record/target.h"

struct tml_core_type {
	const struct tml_pmu *pmu;
	TML_VEC(int) fds;
	bool is_known;
	uint64_t total_ns, period_ns;
};

/** A zeroed one watches nothing. */
struct tml_residency {
	TML_VEC(struct tml_core_type) types;
};

struct tml_error *tml_residency_watch(struct tml_residency *residency, const struct tml_pmu *pmu);

uint64_t tml_residency_fds_per_thread(const struct tml_residency *residency);

/** If the kernel refuses, nothing on that PMU is scaled. */
struct tml_error *tml_residency_open(struct tml_residency *residency,
				     const struct tml_target *target);

/** For threads that already run. */
struct tml_error *tml_residency_start(struct tml_residency *residency);

/** Ends a period. */
struct tml_error *tml_residency_read(struct tml_residency *residency);

/** If @p pmu is watched, cuts the enabled time of a period's @p count to what was spent on it. */
void tml_residency_apply(const struct tml_residency *residency, const struct tml_pmu *pmu,
			 struct tml_count *count);

void tml_residency_close(struct tml_residency *residency);
void tml_residency_deinit(struct tml_residency *residency);
