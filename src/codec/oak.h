/** Oaklean's report, as docs/formats/oak.md sets it out: what its reader and writers share. */
#pragma once

#include "model/ledger.h"

#define TML_OAK_MAGIC "\x89OAK"

/** Keys of modules in the index. Any other is "name@version". */
#define TML_OAK_PROJECT "{self}"
#define TML_OAK_RUNTIME "{node}"
#define TML_OAK_WASM "{wasm}"

/** Oaklean fails on a package with no version, such as a native library. This stands for none. */
#define TML_OAK_NO_VERSION "0.0.0-unknown"

enum {
	/** Of reports within reports. Each takes two of the levels that JSON may have. */
	TML_OAK_MAX_NESTING = 250,

	TML_OAK_TAG_NUMBER = 1,
	TML_OAK_TAG_STRUCTURE = 2,
	TML_OAK_PROJECT_REPORT = 1,
	TML_OAK_MODULE_REPORT = 2,
	TML_OAK_FIELDS_PER_MASK = 15,
};

#define TML_OAK_KNOWN_VERSIONS "0.0.9 to 0.1.7"

/** Each is named after the first version that has it, and they compare as those do. */
enum tml_oak_layout {
	TML_OAK_INVALID, /**< The text is no version. */
	TML_OAK_UNKNOWN,
	TML_OAK_0_0_9,	/**< JSON that is keyed by names, with times on the nodes themselves. */
	TML_OAK_0_0_10, /**< Nodes have sensorValues, and so energy. */
	TML_OAK_0_0_13, /**< Keys are the ids of an index, and there is a binary form. */
	TML_OAK_0_1_1,	/**< That starts with the magic and the version. */
	TML_OAK_0_1_4,	/**< The runtime's headless costs are kept, as `self`. */
	TML_OAK_0_1_5,	/**< Identifiers have scopes, and internMapping is gone. */
};

enum tml_oak_layout tml_oak_layout_of(struct tml_text version);

static inline const char *tml_oak_headless_key(enum tml_oak_layout layout)
{
	return layout == TML_OAK_0_1_4 ? "lang_internalHeadlessSensorValues"
				       : "headlessSensorValues";
}

/** The maps of a report, or of a function's references. */
enum tml_oak_map {
	TML_OAK_LANG_INTERNAL,
	TML_OAK_INTERN,
	TML_OAK_EXTERN,
	TML_OAK_MAP_COUNT,
};

const char *tml_oak_map_name(enum tml_oak_layout layout, enum tml_oak_map map);

enum tml_oak_node_type {
	TML_OAK_FUNCTION,
	TML_OAK_RUNTIME_FUNCTION,
	TML_OAK_REFERENCE, /**< Plus the map that holds it. */
};

/** Time, CPU energy and RAM energy each have these fields in a row. */
enum tml_oak_share {
	TML_OAK_SELF,
	TML_OAK_AGGREGATED,
	TML_OAK_OF_INTERN,
	TML_OAK_OF_EXTERN,
	TML_OAK_OF_LANG_INTERNAL,
	TML_OAK_SHARE_COUNT,
};

enum {
	TML_OAK_HITS,
	TML_OAK_FIRST_TIME,
	/** The binary form has a u32 for each field before this one, and an f64 for the others. */
	TML_OAK_FIRST_ENERGY = TML_OAK_FIRST_TIME + TML_OAK_SHARE_COUNT,
	TML_OAK_FIELD_COUNT = TML_OAK_FIRST_ENERGY + 2 * TML_OAK_SHARE_COUNT,

	TML_OAK_NS_PER_US = 1000,
	TML_OAK_PJ_PER_MJ = 1000000000,
};

/** NULL if @p layout has no such field. */
const char *tml_oak_field_name(enum tml_oak_layout layout, size_t field);

/**
 * Our own members of projectMetaData, which Oaklean keeps. The first says that we shared out the
 * energy. The others, by a ledger's slot, are the millijoules that no sample covers.
 */
#define TML_OAK_ENERGY_BY "energyBy"
extern const char *const tml_oak_unattributed_keys[TML_SLOT_COUNT];

/** In nanoseconds and picojoules, where a file has microseconds and millijoules. */
struct tml_oak_values {
	__int128 fields[TML_OAK_FIELD_COUNT];
};

/** The first field of the measure in a ledger's @p slot. */
static inline size_t tml_oak_slot_field(size_t slot)
{
	return TML_OAK_FIRST_TIME + slot * TML_OAK_SHARE_COUNT;
}

/** By how many decimal places a field is finer in tml_oak_values than in a file. */
static inline int tml_oak_field_places(size_t field)
{
	return field == TML_OAK_HITS ? 0 : field < TML_OAK_FIRST_ENERGY ? 3 : 9;
}

/** Whether a path that the index spells as @p path has "./" in front. */
bool tml_oak_path_implies_dot(const char *path);
