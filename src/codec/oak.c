#include "codec/oak.h"

#define VERSION(major, minor, patch) ((uint64_t)(major) << 32 | (uint64_t)(minor) << 16 | (patch))

/** Takes a number of at most four digits, and the dot after it. */
static bool take_part(struct tml_text *text, bool is_last, uint64_t *version)
{
	uint64_t part = 0;
	size_t size = 0;
	for (; size < text->size && text->data[size] >= '0' && text->data[size] <= '9'; size++)
		part = part * 10 + (uint64_t)(text->data[size] - '0');
	*version = *version << 16 | part;
	if (!size || size > 4)
		return false;
	if (size == text->size)
		return is_last;
	char next = text->data[size];
	*text = (struct tml_text){ text->data + size + 1, text->size - size - 1 };
	return is_last ? next == '-' || next == '+' : next == '.';
}

enum tml_oak_layout tml_oak_layout_of(struct tml_text version)
{
	static const uint64_t firsts[] = {
		[TML_OAK_0_0_9] = VERSION(0, 0, 9),   [TML_OAK_0_0_10] = VERSION(0, 0, 10),
		[TML_OAK_0_0_13] = VERSION(0, 0, 13), [TML_OAK_0_1_1] = VERSION(0, 1, 1),
		[TML_OAK_0_1_4] = VERSION(0, 1, 4),   [TML_OAK_0_1_5] = VERSION(0, 1, 5),
	};
	uint64_t number = 0;
	for (int i = 0; i < 3; i++) {
		if (!take_part(&version, i == 2, &number))
			return TML_OAK_INVALID;
	}
	if (number > VERSION(0, 1, 7))
		return TML_OAK_UNKNOWN;
	enum tml_oak_layout layout = TML_OAK_0_1_5;
	while (number < firsts[layout])
		layout--;
	return layout;
}

const char *tml_oak_map_name(enum tml_oak_layout layout, enum tml_oak_map map)
{
	static const char *const names[] = { "lang_internal", "intern", "extern" };
	return layout == TML_OAK_0_0_9 && map == TML_OAK_LANG_INTERNAL ? "node_internal"
								       : names[map];
}

#define SHARES(of) "self" of, "aggregated" of, "intern" of, "extern" of, "langInternal" of

const char *tml_oak_field_name(enum tml_oak_layout layout, size_t field)
{
	static const char *const oldest[TML_OAK_FIELD_COUNT] = {
		"hits",	      "selfTime",   "aggregatedTime",
		"internTime", "externTime", "nodeInternalTime",
	};
	static const char *const names[TML_OAK_FIELD_COUNT] = {
		"profilerHits",
		SHARES("CPUTime"),
		SHARES("CPUEnergyConsumption"),
		SHARES("RAMEnergyConsumption"),
	};
	return layout == TML_OAK_0_0_9 ? oldest[field] : names[field];
}

const char *const tml_oak_unattributed_keys[] = {
	[TML_SLOT_CPU_ENERGY] = "unattributedCPUEnergyConsumption",
	[TML_SLOT_RAM_ENERGY] = "unattributedRAMEnergyConsumption",
};

bool tml_oak_path_implies_dot(const char *path)
{
	bool has_drive = path[0] && path[1] == ':';
	return path[0] && path[0] != '/' && !has_drive && !tml_after_prefix(path, "./") &&
	       !tml_after_prefix(path, "../") && !tml_after_prefix(path, "node:");
}
