/** From the name of an event to what perf_event_open() takes. docs/pmu.md has the syntax. */
#pragma once

#include <linux/perf_event.h>

#include "pmu/platform.h"

enum tml_pmu_dialect {
	TML_DIALECT_PERF,
	TML_DIALECT_TELEGRAF, /**< It also knows no deprecated event. */
	TML_DIALECT_PERFMON,  /**< That of Intel's metric files. */
};

enum tml_pmu_scope {
	TML_PMU_SCOPE_ANY,
	TML_PMU_SCOPE_CORE, /**< All that is not uncore. */
	TML_PMU_SCOPE_UNCORE,
};

/** Zeroed: any event, in perf's dialect. */
struct tml_resolve_opts {
	enum tml_pmu_dialect dialect;
	enum tml_pmu_scope scope;
	/** On a hybrid machine, the one core PMU to use, such as "cpu_core". NULL: each. */
	const char *core_pmu;
};

/** Which counters can count an event, by its catalogue. Zeroed: nothing is known. */
struct tml_pmu_constraint {
	uint64_t counters;	  /**< A bit for each general counter that it may use. */
	uint64_t counters_no_smt; /**< The same, while SMT is off. */
	uint32_t fixed;		  /**< A bit for the fixed counter that it uses. */
	uint32_t msr;		  /**< The register that config1 goes to, such as 0x1a6, or 0. */
	bool is_taken_alone;	  /**< No other general counter may run beside it. */
	bool is_free_running;	  /**< It takes no counter. */
	/** One of `topdown-*`: it takes no counter, and opens only in a group led by `slots`. */
	bool needs_slots;
};

/** An event on one PMU. */
struct tml_pmu_instance {
	const struct tml_pmu *pmu;
	/** `size`, `type`, the configs and what qualifiers set, such as `period=`. All else is 0.
	 */
	struct perf_event_attr attr;
	double scale;	  /**< A count times this is in `unit`. Usually 1. */
	const char *unit; /**< "Joules", "MiB", "ns" or "". */
	/** The period that the catalogue suggests, or 0. On x86, `precise_ip` needs a period. */
	uint64_t period;
	struct tml_pmu_constraint constraint;
};

struct tml_pmu_event {
	const char *text;      /**< What to call it: as it was written, or the value of `name=`. */
	const char *name;      /**< Without qualifiers, as its catalogue or the kernel spells it. */
	const char *unit_type; /**< Of an uncore event, as Telegraf has it: "imc". Else NULL. */
	/** At least one: for each box, or each type of core, that has the event. */
	const struct tml_pmu_instance *instances;
	size_t instance_count;
	/** Neighbours that stood in the same braces share a number, from 1. 0: it stood alone. */
	uint32_t group;
	bool has_privilege;	/**< A qualifier chose among user, kernel and hypervisor. */
	bool wants_max_precise; /**< `P`: lower `precise_ip` until the kernel accepts it. */
	bool is_per_core;	/**< `percore`: sum the CPUs of a core. */
	bool is_retire_latency; /**< `retire_latency`: a mean in cycles is wanted, not a count. */
};

/** A zeroed list is empty. Release it with tml_vec_deinit(). */
struct tml_pmu_events {
	TML_VEC(struct tml_pmu_event) list;
};

/**
 * Resolves one event. No catalogue is loaded for an event of the kernel's own.
 * @param[out] ret It points into @p platform, and not into @p text.
 * @return TML_ERROR_MISSING if this machine lacks its PMU, or there is no catalogue to look in;
 * TML_ERROR_QUERY for an unknown name, a bad qualifier or the wrong scope. Both name the event.
 * Any other error is about a file.
 */
struct tml_error *tml_pmu_resolve(struct tml_platform *platform, const char *text,
				  const struct tml_resolve_opts *opts, struct tml_pmu_event *ret);

/**
 * Appends the events of a list such as "a,{b,c}:u,pmu/d=1,e/". A group may hold instances on
 * several core PMUs or boxes: open one group for each of those.
 */
struct tml_error *tml_pmu_resolve_list(struct tml_platform *platform, const char *text,
				       const struct tml_resolve_opts *opts,
				       struct tml_pmu_events *events);

/** The size of the first event or group of such a list. */
size_t tml_pmu_list_item_size(const char *text);

/**
 * Appends every event of the catalogues that is in scope, in their order. Those that cannot be
 * resolved are left out, with a warning for each cause.
 */
struct tml_error *tml_pmu_resolve_all(struct tml_platform *platform,
				      const struct tml_resolve_opts *opts,
				      struct tml_pmu_events *events);

#define TML_PMU_SLOTS_CONFIG 0x400

/** Whether it is the event that must lead the `topdown-*` events. */
static inline bool tml_is_slots(const struct tml_pmu_instance *instance)
{
	return instance->pmu->kind == TML_PMU_CORE && instance->attr.config == TML_PMU_SLOTS_CONFIG;
}

/** Whether it is that event, or one that it must lead. */
static inline bool tml_is_top_down(const struct tml_pmu_instance *instance)
{
	return instance->constraint.needs_slots || tml_is_slots(instance);
}

/** Whether @p instance can be opened on that CPU. */
static inline bool tml_pmu_runs_on(const struct tml_pmu_instance *instance, uint32_t cpu)
{
	return !instance->pmu->cpus.count || tml_cpus_contain(instance->pmu->cpus, cpu);
}
