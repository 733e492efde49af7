/** Values that can be read, but suggest a fault. Each kind is told once a stream.
 */
#pragma once

#include "base/arena.h"
#include "base/input.h"

enum tml_ctf_oddity_kind {
	TML_CTF_STEP_BACK,
	TML_CTF_NEAR_WRAP,    /**< A step of almost the whole period of a short timestamp. */
	TML_CTF_COUNTER_BACK, /**< A 64-bit count of packets or of discarded events fell. */
	TML_CTF_ODDITY_COUNT,
};

struct tml_ctf_oddity {
	const struct tml_file *file; /**< NULL: none was met. */
	uint64_t offset;
	uint64_t step_ns;
};

/** Returns the warning, or NULL if memory is short. */
const char *tml_ctf_oddity_describe(enum tml_ctf_oddity_kind kind,
				    const struct tml_ctf_oddity *oddity, struct tml_arena *arena);
