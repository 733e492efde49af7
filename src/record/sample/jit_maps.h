/** Follows the /tmp/perf-PID.map of each process that compiles code, and records its lines. */
#pragma once

#include "record/sample/journal.h"

struct tml_jit_map {
	int32_t pid, own_pid;
	int64_t born_unix_ns;
	uint64_t offset; /**< Of the first line that has not been read. */
};

/** Set the first two, and zero the rest. */
struct tml_jit_maps {
	struct tml_journal *journal;
	const struct tml_monitor *monitor;
	TML_VEC(struct tml_jit_map) list;
};

/**
 * Follows the map of @p pid, if it does not yet. The file may appear at any time.
 * @param born_unix_ns An older file was left by another process. 0: unknown.
 */
struct tml_error *tml_jit_maps_follow(struct tml_jit_maps *self, int32_t pid, int64_t born_unix_ns);

bool tml_jit_maps_follows(const struct tml_jit_maps *self, int32_t pid);

/** Records the whole lines that each map has gained. */
struct tml_error *tml_jit_maps_read(struct tml_jit_maps *self);

/** Does so for the map of @p pid, if it is followed, for the last time. */
struct tml_error *tml_jit_maps_end(struct tml_jit_maps *self, int32_t pid);

void tml_jit_maps_deinit(struct tml_jit_maps *self);
