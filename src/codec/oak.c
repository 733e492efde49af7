#include "codec/oak.h"

const char *const tml_oak_map_names[] = { "lang_internal", "intern", "extern" };

#define SHARES(of) "self" of, "aggregated" of, "intern" of, "extern" of, "langInternal" of

const char *const tml_oak_field_names[] = {
	"profilerHits",
	SHARES("CPUTime"),
	SHARES("CPUEnergyConsumption"),
	SHARES("RAMEnergyConsumption"),
};

bool tml_oak_path_implies_dot(const char *path)
{
	bool has_drive = path[0] && path[1] == ':';
	return path[0] && path[0] != '/' && !has_drive && !tml_after_prefix(path, "./") &&
	       !tml_after_prefix(path, "../") && !tml_after_prefix(path, "node:");
}
