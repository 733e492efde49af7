/** Counts events by class and CPU, with one increment for each event. */
#pragma once

#include "base/map.h"
#include "model/source.h"
#include "read/ctf/trace.h"

struct tml_ctf_counter {
	uint64_t *counts; /**< By class, for `channel` on `cpu`. */
	const struct tml_ctf_channel *channel;
	int32_t cpu;
	struct tml_map totals; /**< The rest. */
};

struct tml_error *tml_ctf_counter_init(struct tml_ctf_counter *counter, size_t class_count);
void tml_ctf_counter_deinit(struct tml_ctf_counter *counter);

/** Makes `counts` stand for @p channel on @p cpu. */
struct tml_error *tml_ctf_counter_switch(struct tml_ctf_counter *counter,
					 const struct tml_ctf_channel *channel, int32_t cpu);

/** Moves all of @p other into @p counter. */
struct tml_error *tml_ctf_counter_absorb(struct tml_ctf_counter *counter,
					 struct tml_ctf_counter *other);

/** Fills in the survey's tallies. */
struct tml_error *tml_ctf_counter_finish(struct tml_ctf_counter *counter, struct tml_survey *ret);
