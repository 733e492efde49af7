/** What follows an event's name, in each dialect. */
#pragma once

#include "pmu/resolve.h"
#include "pmu/terms.h"

/** A zeroed one says nothing. Release `terms`. */
struct tml_qualifiers {
	struct tml_terms terms;	     /**< For the PMU's fields. */
	struct perf_event_attr attr; /**< Its flags and its period. */
	const char *label;
	unsigned levels, sides; /**< Private: what perf's letters have asked for. */
	bool has_privilege, wants_max_precise, is_per_core, is_retire_latency, is_one_unit;
};

// These cut up @p text, and keep pointers into it. Their errors are TML_ERROR_QUERY.

/** Reads qualifiers with colons between them. */
struct tml_error *tml_qualifiers_parse(char *text, enum tml_pmu_dialect dialect,
				       struct tml_qualifiers *qualifiers);

/** Reads what stands between slashes. An event's name there looks like a term with no value. */
struct tml_error *tml_qualifiers_parse_terms(char *text, struct tml_qualifiers *qualifiers);
