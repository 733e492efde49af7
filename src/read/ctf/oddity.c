#include "read/ctf/oddity.h"

#include <inttypes.h>

#include "base/units.h"

const char *tml_ctf_oddity_describe(enum tml_ctf_oddity_kind kind,
				    const struct tml_ctf_oddity *oddity, struct tml_arena *arena)
{
	static const struct {
		const char *what, *meaning;
	} words[TML_CTF_ODDITY_COUNT] = {
		[TML_CTF_STEP_BACK] = { "time steps back by ",
					"; events keep the order of the file, so check the tracer's "
					"clock before you trust durations" },
		[TML_CTF_NEAR_WRAP] = { "time jumps by ",
					", almost a whole period of the timestamp; if two events were "
					"written out of order, all later times are too late" },
		[TML_CTF_COUNTER_BACK] = { "a packet's counter falls",
					   "; it is corrupt or was restarted, so the losses near it may "
					   "be miscounted" },
	};
	return tml_arena_printf(arena, "%s: byte %" PRIu64 ": %s%s%s", oddity->file->path,
				oddity->offset, words[kind].what,
				oddity->step_ns ? tml_duration_label(oddity->step_ns).text : "",
				words[kind].meaning);
}
