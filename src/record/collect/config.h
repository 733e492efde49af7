/** What Telegraf's configuration says of `intel_pmu`. docs/collect.md lists the keys. */
#pragma once

#include "base/vec.h"
#include "record/collect/keys.h"
#include "record/collect/ticks.h"

enum {
	TML_COLLECT_MAX_TABLES = 256 /**< Of `core_events` and `uncore_events`, in all files. */
};

/** One table of `core_events` or `uncore_events`. */
struct tml_collect_table {
	size_t line;
	bool is_uncore, is_group, is_aggregated;
	const struct tml_toml *events; /**< An array of strings. NULL: all. */
	struct tml_key_ids places;     /**< CPUs or sockets. None: all. */
	const char *tag;
};

/** Arrays of patterns; in `tag_values`, tables of those by tag. NULL: no such filter. */
struct tml_collect_filter {
	const struct tml_toml *pass, *drop;
};

/** One `[[inputs.intel_pmu]]`. */
struct tml_collect_plugin {
	const char *path; /**< Of its file. */
	size_t line;
	const struct tml_toml *definitions; /**< An array of paths. NULL: this CPU's files. */
	const struct tml_collect_table *tables;
	size_t table_count;
	struct tml_timing timing; /**< What is zero is as the agent's. */
	const char *measurement;
	struct tml_key_tags tags;
	struct tml_collect_filter names, tag_values, tag_keys, fields;
};

struct tml_collect_agent {
	struct tml_timing timing;
	bool omits_hostname, keeps_plugin_tags, keeps_global_tags;
	const char *hostname;
};

/** Start from TML_COLLECT_DEFAULTS. */
struct tml_collect_config {
	struct tml_collect_agent agent;
	struct tml_key_tags global_tags;
	bool is_unsigned; /**< An output has `influx_uint_support`. */
	TML_VEC(struct tml_collect_plugin) plugins;
	size_t table_count;
	struct tml_arena arena;
};

#define TML_COLLECT_DEFAULTS ((struct tml_collect_config){ .agent.timing.is_round = true })

/** Adds one file's plugins. Its other settings replace those of earlier files. */
struct tml_error *tml_collect_config_add(struct tml_collect_config *config,
					 const struct tml_document *document,
					 char *const *environment,
					 const struct tml_monitor *monitor);

/** Adds each file, and of a folder all `*.conf` below it. One of them must have a plugin. */
struct tml_error *tml_collect_config_load(struct tml_collect_config *config,
					  const char *const *paths, size_t count,
					  const struct tml_monitor *monitor);

void tml_collect_config_deinit(struct tml_collect_config *config);
