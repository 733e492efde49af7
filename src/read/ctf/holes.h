/** What a walker makes of lost events, lost packets and damage: losses, and marks around holes. */
#pragma once

#include "read/ctf/walker.h"

/** Takes the baseline from the packet before the walker's span, if there is one. */
struct tml_error *tml_ctf_find_baseline(struct tml_ctf_walker *walker);

/** Compares the packet just entered with the one before it. */
struct tml_error *tml_ctf_count_losses(struct tml_ctf_walker *walker);

/** Reports that the bytes from @p offset to @p end were skipped, because of @p cause. */
struct tml_error *tml_ctf_report_damage(struct tml_ctf_walker *walker, uint64_t offset,
					uint64_t end, const struct tml_error *cause);

/** Sets a mark among the events, unless it changes nothing or the walker only counts. */
struct tml_error *tml_ctf_set_hole(struct tml_ctf_walker *walker, bool is_open, int64_t time_ns);
