/** The events that are opened on each thread and CPU, and write to that CPU's ring. */
#pragma once

#include "base/map.h"
#include "record/sample/rings.h"

enum tml_probe_role {
	TML_PROBE_TRIGGER, /**< It also tells of switches, threads and mappings. */
	TML_PROBE_MEMBER,  /**< A counter that is read with the trigger's samples. */
	TML_PROBE_SOLO,	   /**< A counter that takes samples of its own. */
	TML_PROBE_WAIT,	   /**< It takes a sample just before each switch. */
};

struct tml_probe {
	int fd;
	enum tml_probe_role role;
	uint32_t counters; /**< The set of those that it counts, its members' included. */
	size_t ring;
};

static inline bool tml_probe_has_group(const struct tml_probe *probe,
				       const struct tml_sample_plan *plan)
{
	return probe->role == TML_PROBE_TRIGGER && tml_sample_plan_has_group(plan);
}

/** Start from a zeroed one. */
struct tml_probes {
	TML_VEC(struct tml_probe) list;
	struct tml_map by_id; /**< One more than the index of each that is no member. */
};

/**
 * Opens them on a prepared target, disabled. A counter that the kernel refuses is dropped from
 * @p plan, with a warning if @p spec asked for it. Release @p probes whatever the result.
 */
struct tml_error *tml_probes_open(struct tml_probes *probes, struct tml_sample_plan *plan,
				  const struct tml_record_spec *spec, struct tml_target *target,
				  const struct tml_rings *rings);

/** The probe that wrote a record, or NULL. */
static inline const struct tml_probe *tml_probes_find(const struct tml_probes *probes, uint64_t id)
{
	uint64_t number = tml_map_get(&probes->by_id, id);
	return number ? &probes->list.data[number - 1] : NULL;
}

/** @p request is PERF_EVENT_IOC_ENABLE or _DISABLE. */
struct tml_error *tml_probes_control(const struct tml_probes *probes, unsigned long request);

/** What a probe that is no member has come to, with the threads that inherited it. */
struct tml_probe_totals {
	uint64_t running_ns;
	uint64_t lost; /**< 0 unless the plan `counts_losses`. */
};

struct tml_error *tml_probe_read(const struct tml_probe *probe, const struct tml_sample_plan *plan,
				 struct tml_probe_totals *ret);

void tml_probes_close(struct tml_probes *probes);
