/** Energy in a stat. If the meters fail, it says so, and all else goes on. */
#pragma once

#include "record/stat/stat.h"

/** Whether @p name is "energy", or a domain such as "energy-pkg" or "power/energy-pkg/". */
bool tml_stat_is_energy(const char *name);

/** @p name passes that test, and outlives the stat. */
struct tml_error *tml_stat_add_energy(struct tml_stat *stat, const char *name);

/** Keeps up with the counters, within a period. */
void tml_stat_energy_poll(struct tml_stat *stat);

/** Ends a period, and begins the next. */
void tml_stat_energy_read(struct tml_stat *stat);

/** The joules of all packages in the last period. False if @p domain has no meter. */
bool tml_stat_energy_of(const struct tml_stat_energy *energy, enum tml_rapl_domain domain,
			long double *ret);

void tml_stat_energy_deinit(struct tml_stat_energy *energy);
