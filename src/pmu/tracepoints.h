/** The kernel's tracepoints, from the tracefs below a sysfs tree. */
#pragma once

#include "pmu/platform.h"

/** The size of "SYSTEM:NAME" at the start of @p text, or 0. Either part may be a glob. */
size_t tml_tracepoint_size(const char *text);

// These return TML_ERROR_MISSING, with the remedy, if tracefs is not mounted or is closed to us.

/** @param[out] ret -1 if there is no tracepoint "SYSTEM:NAME". */
struct tml_error *tml_tracepoint_id(struct tml_platform *platform, const char *name, int64_t *ret);

/** Appends each "SYSTEM:NAME" that matches @p glob, which has that shape too. */
struct tml_error *tml_tracepoints_list(struct tml_platform *platform, const char *glob,
				       struct tml_sysfs_names *names);
