/** The table of contents, which `xctrace export --toc` writes. */
#pragma once

#include "base/content.h"
#include "model/profile.h"

#define TML_XCTRACE_TOC_ROOT "trace-toc"

/** The schemas of the tables of samples. */
#define TML_XCTRACE_TIME_PROFILE "time-profile"
#define TML_XCTRACE_CPU_PROFILE "cpu-profile"
#define TML_XCTRACE_COUNTERS_PROFILE "counters-profile"

/** Returns the one of those that is @p name, which may be NULL, as a lasting string; or NULL. */
const char *tml_xctrace_schema(const char *name);

/** Where a table lies, as an XPath counts: from 1. */
struct tml_xctrace_place {
	uint64_t run, table;
};

struct tml_xctrace_entry {
	struct tml_sampler sampler; /**< Its texts live as long as the profile. */
	struct tml_xctrace_place place;
};

/** The tables of samples that it lists. A zeroed one is empty. */
struct tml_xctrace_toc {
	const char *path; /**< It lives as long as the profile. */
	TML_VEC(struct tml_xctrace_entry) entries;
};

/** It is an error if it lists no table of samples. Release @p ret, whatever the result. */
struct tml_error *tml_xctrace_toc_read(const struct tml_content *content,
				       const struct tml_options *options,
				       struct tml_profile *profile, struct tml_xctrace_toc *ret);

/**
 * Finds the table of that @p schema which an export came from.
 * @param xpath What the export says of that, or NULL.
 * @param path The export's, for messages.
 */
struct tml_error *tml_xctrace_toc_find(const struct tml_xctrace_toc *toc, const char *schema,
				       const char *xpath, const char *path,
				       const struct tml_sampler **ret);

/** The error for a table that is not what @p toc describes. The cause reads on from "it". */
TML_NEW_ERROR struct tml_error *tml_xctrace_toc_misfit(const struct tml_xctrace_toc *toc,
						       const char *path, const char *format, ...)
	TML_PRINTF(3, 4);

static inline void tml_xctrace_toc_deinit(struct tml_xctrace_toc *toc)
{
	tml_vec_deinit(&toc->entries);
}
