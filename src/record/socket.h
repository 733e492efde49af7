/** Where a box is that CPUs share. */
#pragma once

#include <inttypes.h>

#include "pmu/platform.h"

/** The socket of one of the CPUs on which @p pmu is opened. */
static inline struct tml_error *tml_socket_of(const struct tml_topology *topology,
					      const struct tml_pmu *pmu, uint32_t cpu,
					      uint32_t *ret)
{
	const struct tml_cpu_place *place = tml_topology_cpu(topology, cpu);
	if (!place)
		return tml_error_new(TML_ERROR_DAMAGED,
				     "%s counts on CPU %" PRIu32
				     ", which is offline; try again, or check --sysfs",
				     pmu->name, cpu);
	*ret = place->socket;
	return NULL;
}
