/** What Telegraf's agent does to a plugin's output: it filters, renames and adds tags. */
#pragma once

#include "record/collect/config.h"

/** The measurement, before any renaming. */
#define TML_SERIES_NAME "pmu_metric"

enum {
	TML_SERIES_MAX_OWN_TAGS = 5
};

/** What all series of a plugin share. */
struct tml_series_style {
	const struct tml_collect_plugin *plugin;
	/** The plugin's, the host and the global ones that pass the filter, by precedence. */
	struct tml_line_tag tags[2 * TML_KEY_MAX_TAGS + 1];
	size_t tag_count;
};

/**
 * @param host The value of that tag, or NULL.
 * @param has_global_tags False where Telegraf will add them.
 */
void tml_series_style_init(struct tml_series_style *style, const struct tml_collect_config *config,
			   const struct tml_collect_plugin *plugin, const char *host,
			   bool has_global_tags);

/**
 * Appends the start of the line for a series with the tags @p own, which take precedence unless
 * they are empty. Appends nothing if a filter drops the series.
 */
void tml_series_put(const struct tml_series_style *style, const struct tml_line_tag *own,
		    size_t count, struct tml_buf *buf);

/** Whether @p filter, of names or keys, lets @p name through. */
bool tml_series_passes(struct tml_collect_filter filter, const char *name);
