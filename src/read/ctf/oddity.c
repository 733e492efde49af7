#include "read/ctf/oddity.h"

#include <inttypes.h>

#include "base/units.h"

const char *tml_ctf_oddity_describe(enum tml_ctf_oddity_kind kind,
				    const struct tml_ctf_oddity *oddity, struct tml_arena *arena)
{
	bool is_back = kind == TML_CTF_STEP_BACK;
	return tml_arena_printf(
		arena, "%s: byte %" PRIu64 ": time %s by %s%s", oddity->file->path, oddity->offset,
		is_back ? "steps back" : "jumps", tml_duration_label(oddity->step_ns).text,
		is_back ? "; events keep the order of the file, so check the "
			  "tracer's clock before you trust durations"
			: ", almost a whole period of the timestamp; if two events "
			  "were written out of order, all later times are too late");
}
