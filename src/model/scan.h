/** One pass over a source's events, merged into time order. */
#pragma once

#include "model/source.h"

struct tml_scan;

/** Some events in order. They and their values live until the scan's next call. */
struct tml_event_run {
	const struct tml_event *const *events;
	size_t count;
};

/**
 * @param task What to call the work while it shows progress, or NULL for a look at part of the
 *	input that neither shows progress nor warns.
 */
struct tml_error *tml_scan_open(struct tml_source *source, const struct tml_lanes_spec *spec,
				const char *task, struct tml_scan **ret);

/**
 * Yields the next events, and none only at the end. The runs are the same for any number of jobs.
 * For a live source it waits, and the end is that of the edition.
 * Damage is an error once the events before it have been yielded. After an error, only close it.
 */
struct tml_error *tml_scan_next(struct tml_scan *scan, struct tml_event_run *ret);

/** Warns of the losses that the scan has passed. Accepts NULL. */
void tml_scan_close(struct tml_scan *scan);

static inline void tml_scan_drop(struct tml_scan **scan)
{
	tml_scan_close(*scan);
}
