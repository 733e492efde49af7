/** The events of Intel's JSON files, by name. Letter case does not matter. */
#pragma once

#include "base/intern.h"
#include "codec/document.h"
#include "pmu/platform.h"

enum {
	TML_MAX_EVENT_NAME = 255
};

/** Named after Intel's keys. What is absent is 0; of a list, this is the first. */
enum tml_entry_field {
	TML_ENTRY_EVENT_CODE,
	TML_ENTRY_EXT_SEL,
	TML_ENTRY_UMASK,
	TML_ENTRY_UMASK_EXT,
	TML_ENTRY_EDGE_DETECT,
	TML_ENTRY_ANY_THREAD,
	TML_ENTRY_INVERT,
	TML_ENTRY_COUNTER_MASK,
	TML_ENTRY_EQUAL,
	TML_ENTRY_PORT_MASK,
	TML_ENTRY_FC_MASK,
	TML_ENTRY_MSR_INDEX,
	TML_ENTRY_MSR_VALUE,
	TML_ENTRY_FILTER_VALUE,
	TML_ENTRY_SAMPLE_AFTER_VALUE,
	TML_ENTRY_TAKEN_ALONE,
	TML_ENTRY_DEPRECATED,
	TML_ENTRY_COUNTER,	  /**< A bit for each general counter. */
	TML_ENTRY_COUNTER_HT_OFF, /**< Likewise. */
	TML_ENTRY_FIELD_COUNT,
};

/** One definition of a name. */
struct tml_catalog_entry {
	const char *name;
	const char *unit;		      /**< NULL for a core event. */
	const char *filter, *brief, *details; /**< "" if absent. */
	const struct tml_perfmon_file *file;
	uint64_t fields[TML_ENTRY_FIELD_COUNT];
	bool is_fixed, is_free_running;
	struct tml_catalog_entry
		*next; /**< A later one of that name, as for another type of core. */
};

/** A zeroed one is empty. */
struct tml_catalog {
	struct tml_intern keys;			    /**< The names in upper case. */
	TML_VEC(struct tml_catalog_entry *) firsts; /**< For each key, in the order of the files. */
	struct tml_arena arena;
};

/**
 * Adds the events of a file, in either of Intel's layouts: all of them, or on an error none.
 * @param file Outlives @p catalog. If it turns out to be of another sort, that is set.
 */
struct tml_error *tml_catalog_add(struct tml_catalog *catalog, const struct tml_document *document,
				  struct tml_perfmon_file *file);

/** The first definition, or NULL. */
const struct tml_catalog_entry *tml_catalog_find(const struct tml_catalog *catalog,
						 struct tml_text name);

void tml_catalog_deinit(struct tml_catalog *catalog);
