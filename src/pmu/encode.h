/** Intel's conventions: which PMU counts an entry of a catalogue, and with which bits. */
#pragma once

#include "pmu/catalog.h"
#include "pmu/devices.h"

/** What the kernel usually calls the PMUs of a @p unit, without "uncore_". NULL: no memory. */
const char *tml_unit_family(const char *unit, struct tml_arena *arena);

/**
 * Finds the boxes that count an uncore @p entry.
 * @param[out] ret_unit_type See `struct tml_pmu_event`.
 * @return TML_ERROR_MISSING if there are none.
 */
struct tml_error *tml_entry_boxes(const struct tml_catalog_entry *entry,
				  struct tml_devices *devices, struct tml_pmus *ret,
				  const char **ret_unit_type);

/** Fills in the configs, period and constraint of @p instance, which has its PMU. */
struct tml_error *tml_entry_encode(const struct tml_catalog_entry *entry,
				   struct tml_pmu_instance *instance);
