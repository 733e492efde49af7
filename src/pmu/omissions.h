/** The events that a request for all of them leaves out, so that each cause is told once. */
#pragma once

#include "base/error.h"
#include "base/intern.h"
#include "base/monitor.h"
#include "base/vec.h"

/** A zeroed one is empty. */
struct tml_omissions {
	struct tml_intern names, causes;
	TML_VEC(struct tml_omission {
		uint32_t first_name;
		size_t count;
	}) by_cause;
};

/** A name counts once, under its first cause. */
struct tml_error *tml_omissions_add(struct tml_omissions *omissions, const char *name,
				    const char *cause);

void tml_omissions_warn(const struct tml_omissions *omissions, const struct tml_monitor *monitor);

void tml_omissions_deinit(struct tml_omissions *omissions);
