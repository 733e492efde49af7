/**
 * Oaklean's report: what its reader and its writers share. The binary form is little-endian.
 *
 *     file   = magic, s16 version, s16 executionDetails, s16 projectMetaData, s32 globalIndex,
 * report report = s16 version, u8 kind, u8 type, u8 hasRoot, [s16 relativeRootDir], [values
 * headless: from 0.1.4], [map<u32> internMapping: up to 0.1.4], map<source> intern, map<source>
 * lang_internal, map<module> extern module = s16 name, s16 version, report source = u32 id,
 * map<node> node   = u32 id, u32 type, values, [of a function: map<node> lang_internal, intern,
 * extern] map<T> = u32 count, count x (u32 key, u8 tag, T) values = u16 mask, those of fields 0 to
 * 14 that it has, [if bit 15: u16 mask, [field 15]]
 */
#pragma once

#include "base/text.h"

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

/** The maps of a report, or of a function's references. */
enum tml_oak_map {
	TML_OAK_LANG_INTERNAL,
	TML_OAK_INTERN,
	TML_OAK_EXTERN,
	TML_OAK_MAP_COUNT,
};

extern const char *const tml_oak_map_names[TML_OAK_MAP_COUNT];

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

extern const char *const tml_oak_field_names[TML_OAK_FIELD_COUNT];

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
