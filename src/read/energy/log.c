#include "read/energy/log.h"

#include <inttypes.h>

#include "codec/fixed.h"

bool tml_energy_number(struct tml_text text, int places, int64_t *ret)
{
	__int128 value;
	if (!tml_fixed_parse(text, places, &value) || value < 0 || value > INT64_MAX)
		return false;
	*ret = (int64_t)value;
	return true;
}

struct tml_error *tml_energy_log_damage(struct tml_energy_log *log, uint64_t line,
					const char *cause)
{
	return tml_profile_damage(log->profile, log->options,
				  tml_error_new(TML_ERROR_DAMAGED,
						"%s: line %" PRIu64 ": %s; record the log again",
						log->content->path, line, cause));
}
