#include "record/collect/config.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/content.h"
#include "record/collect/series.h"

enum {
	MIN_INTERVAL_NS = 1000000
};

static struct tml_error *read_interval(const struct tml_key_file *file,
				       const struct tml_toml *value, void *ret)
{
	const int64_t *ns = ret;
	TML_TRY(tml_key_read_duration(file, value, ret));
	if (*ns && *ns < MIN_INTERVAL_NS)
		return tml_toml_error(file->path, value->line,
				      "'interval' is too short; write \"1ms\" or more");
	return NULL;
}

/** To pass over a filter would write lines that the user had ruled out. */
static struct tml_error *refuse_filter(const struct tml_key_file *file,
				       const struct tml_toml *value, void *ret)
{
	(void)ret;
	return tml_toml_error(
		file->path, value->line,
		"only Telegraf applies '%s'; move it to the [[inputs.execd]] that runs "
		"tracemill, or use tagpass",
		value->key.data);
}

/** A plugin, with the keys from which some of its members are worked out. */
struct plugin_keys {
	struct tml_collect_plugin plugin;
	struct tml_key_tables core, uncore;
	const char *name, *prefix, *suffix;
};

#define TABLE(member) offsetof(struct tml_collect_table, member)
#define PLUGIN(member) offsetof(struct plugin_keys, member)
#define AGENT(member) offsetof(struct tml_collect_agent, member)

static const struct tml_config_key core_keys[] = {
	{ "events", tml_key_read_strings, TABLE(events) },
	{ "cores", tml_key_read_ids, TABLE(places) },
	{ "perf_group", tml_key_read_bool, TABLE(is_group) },
	{ "events_tag", tml_key_read_string, TABLE(tag) },
	{ 0 },
};

static const struct tml_config_key uncore_keys[] = {
	{ "events", tml_key_read_strings, TABLE(events) },
	{ "sockets", tml_key_read_ids, TABLE(places) },
	{ "aggregate_uncore_units", tml_key_read_bool, TABLE(is_aggregated) },
	{ "events_tag", tml_key_read_string, TABLE(tag) },
	{ 0 },
};

static const struct tml_config_key plugin_keys[] = {
	{ "event_definitions", tml_key_read_strings, PLUGIN(plugin.definitions) },
	{ "core_events", tml_key_read_tables, PLUGIN(core) },
	{ "uncore_events", tml_key_read_tables, PLUGIN(uncore) },
	// Any of Telegraf's inputs takes the rest.
	{ "interval", read_interval, PLUGIN(plugin.timing.interval_ns) },
	{ "precision", tml_key_read_duration, PLUGIN(plugin.timing.precision_ns) },
	{ "collection_offset", tml_key_read_duration, PLUGIN(plugin.timing.offset_ns) },
	{ "collection_jitter", tml_key_read_duration, PLUGIN(plugin.timing.jitter_ns) },
	{ "name_override", tml_key_read_string, PLUGIN(name) },
	{ "name_prefix", tml_key_read_string, PLUGIN(prefix) },
	{ "name_suffix", tml_key_read_string, PLUGIN(suffix) },
	{ "tags", tml_key_read_tags, PLUGIN(plugin.tags) },
	{ "namepass", tml_key_read_globs, PLUGIN(plugin.names.pass) },
	{ "namedrop", tml_key_read_globs, PLUGIN(plugin.names.drop) },
	{ "tagpass", tml_key_read_tag_globs, PLUGIN(plugin.tag_values.pass) },
	{ "tagdrop", tml_key_read_tag_globs, PLUGIN(plugin.tag_values.drop) },
	{ "taginclude", tml_key_read_globs, PLUGIN(plugin.tag_keys.pass) },
	{ "tagexclude", tml_key_read_globs, PLUGIN(plugin.tag_keys.drop) },
	{ "fieldinclude", tml_key_read_globs, PLUGIN(plugin.fields.pass) },
	{ "fieldexclude", tml_key_read_globs, PLUGIN(plugin.fields.drop) },
	{ "fieldpass", tml_key_read_globs, PLUGIN(plugin.fields.pass) },
	{ "fielddrop", tml_key_read_globs, PLUGIN(plugin.fields.drop) },
	{ .name = "metricpass", .read = refuse_filter },
	{ .name = "namepass_separator", .read = refuse_filter },
	{ .name = "namedrop_separator", .read = refuse_filter },
	{ .name = "alias" },
	{ .name = "labels" },
	{ .name = "log_level" },
	{ .name = "startup_error_behavior" },
	{ .name = "time_source" },
	{ 0 },
};

static const struct tml_config_key agent_keys[] = {
	{ "interval", read_interval, AGENT(timing.interval_ns) },
	{ "round_interval", tml_key_read_bool, AGENT(timing.is_round) },
	{ "precision", tml_key_read_duration, AGENT(timing.precision_ns) },
	{ "collection_offset", tml_key_read_duration, AGENT(timing.offset_ns) },
	{ "collection_jitter", tml_key_read_duration, AGENT(timing.jitter_ns) },
	{ "hostname", tml_key_read_string, AGENT(hostname) },
	{ "omit_hostname", tml_key_read_bool, AGENT(omits_hostname) },
	{ "always_include_local_tags", tml_key_read_bool, AGENT(keeps_plugin_tags) },
	{ "always_include_global_tags", tml_key_read_bool, AGENT(keeps_global_tags) },
	{ 0 },
};

static struct tml_error *read_event_tables(const struct tml_key_file *file,
					   struct tml_key_tables tables, bool is_uncore,
					   struct tml_collect_table *ret)
{
	const char *header = is_uncore ? "[[inputs.intel_pmu.uncore_events]]"
				       : "[[inputs.intel_pmu.core_events]]";
	const struct tml_toml *table = tables.first;
	for (size_t i = 0; i < tables.count; i++, table = table->next) {
		ret[i] = (struct tml_collect_table){ table->line, .is_uncore = is_uncore,
						     .tag = "" };
		TML_TRY(tml_keys_read(file, table, is_uncore ? uncore_keys : core_keys, header,
				      &ret[i]));
	}
	return NULL;
}

static struct tml_error *read_events(struct tml_collect_config *config,
				     const struct tml_key_file *file, struct plugin_keys *keys)
{
	struct tml_collect_plugin *plugin = &keys->plugin;
	plugin->table_count = keys->core.count + keys->uncore.count;
	if (!plugin->table_count)
		return tml_toml_error(
			file->path, plugin->line,
			"there is nothing to count; add [[inputs.intel_pmu.core_events]] "
			"or [[inputs.intel_pmu.uncore_events]]");
	config->table_count += plugin->table_count;
	if (config->table_count > TML_COLLECT_MAX_TABLES)
		return tml_toml_error(file->path, plugin->line,
				      "the tables of events exceed the limit of %d; merge some",
				      TML_COLLECT_MAX_TABLES);
	struct tml_collect_table *tables =
		tml_arena_array(file->arena, plugin->table_count, sizeof(*tables));
	if (!tables)
		return tml_error_nomem();
	plugin->tables = tables;
	TML_TRY(read_event_tables(file, keys->core, false, tables));
	return read_event_tables(file, keys->uncore, true, tables + keys->core.count);
}

static struct tml_error *name_measurement(const struct tml_key_file *file, struct plugin_keys *keys)
{
	const char *name =
		tml_arena_printf(file->arena, "%s%s%s", keys->prefix,
				 *keys->name ? keys->name : TML_SERIES_NAME, keys->suffix);
	if (!name)
		return tml_error_nomem();
	if (!tml_line_can_name(tml_text_of(name), true))
		return tml_toml_error(
			file->path, keys->plugin.line,
			"'%s' cannot name a measurement; write a name with no backslash "
			"or control character, and no # at its start",
			name);
	keys->plugin.measurement = name;
	return NULL;
}

static struct tml_error *add_plugin(struct tml_collect_config *config,
				    const struct tml_key_file *file, const struct tml_toml *table)
{
	struct plugin_keys keys = {
		.plugin = { .path = file->path, .line = table->line },
		.name = "",
		.prefix = "",
		.suffix = "",
	};
	TML_TRY(tml_keys_read(file, table, plugin_keys, "[[inputs.intel_pmu]]", &keys));
	TML_TRY(read_events(config, file, &keys));
	TML_TRY(name_measurement(file, &keys));
	return tml_vec_push(&config->plugins, keys.plugin) ? NULL : tml_error_nomem();
}

static struct tml_error *read_inputs(const struct tml_key_file *file, const struct tml_toml *inputs,
				     void *config)
{
	const struct tml_toml *value = tml_toml_get(inputs, "intel_pmu");
	struct tml_key_tables plugins = { 0 };
	if (value)
		TML_TRY(tml_key_read_tables(file, value, &plugins));
	const struct tml_toml *table = plugins.first;
	for (size_t i = 0; i < plugins.count; i++, table = table->next)
		TML_TRY(add_plugin(config, file, table));
	return NULL;
}

static struct tml_error *read_agent(const struct tml_key_file *file, const struct tml_toml *value,
				    void *agent)
{
	if (value->kind != TML_TOML_TABLE)
		return tml_toml_error(file->path, value->line, "'agent' is %s; write [agent]",
				      tml_toml_kind_name(value->kind));
	return tml_keys_read(file, value, agent_keys, NULL, agent);
}

/** Whether any table in @p value has `influx_uint_support = true`. */
static bool supports_unsigned(const struct tml_toml *value)
{
	if (value->kind != TML_TOML_TABLE && value->kind != TML_TOML_ARRAY)
		return value->kind == TML_TOML_BOOL && value->truth &&
		       tml_text_is(value->key, "influx_uint_support");
	const struct tml_toml *member = value->first;
	while (member && !supports_unsigned(member))
		member = member->next;
	return member != NULL;
}

static struct tml_error *read_outputs(const struct tml_key_file *file, const struct tml_toml *value,
				      void *is_unsigned)
{
	(void)file;
	*(bool *)is_unsigned |= supports_unsigned(value);
	return NULL;
}

struct tml_error *tml_collect_config_add(struct tml_collect_config *config,
					 const struct tml_document *document,
					 char *const *environment,
					 const struct tml_monitor *monitor)
{
	static const struct tml_config_key keys[] = {
		{ "agent", read_agent, offsetof(struct tml_collect_config, agent) },
		{ "global_tags", tml_key_read_tags,
		  offsetof(struct tml_collect_config, global_tags) },
		{ "tags", tml_key_read_tags, offsetof(struct tml_collect_config, global_tags) },
		{ "outputs", read_outputs, offsetof(struct tml_collect_config, is_unsigned) },
		{ "inputs", read_inputs, 0 },
		{ 0 },
	};
	const char *path = tml_arena_strdup(&config->arena, document->path);
	if (!path)
		return tml_error_nomem();
	const struct tml_toml *root = NULL;
	TML_TRY(tml_toml_parse(document, environment, &config->arena, &root));
	return tml_keys_read(&(struct tml_key_file){ path, &config->arena, monitor }, root, keys,
			     NULL, config);
}

static struct tml_error *load_file(struct tml_collect_config *config, const struct tml_file *file,
				   const struct tml_monitor *monitor)
{
	size_t most = (size_t)TML_TOML_MAX_MIB << 20;
	TML_AUTO(tml_content_close) struct tml_content content = TML_NO_CONTENT;
	TML_TRY(tml_content_open(file, most + 1, monitor, &content));
	if (content.size > most)
		return tml_error_new(TML_ERROR_FORMAT,
				     "%s: it exceeds the limit of %d MiB; check the path",
				     file->path, TML_TOML_MAX_MIB);
	TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
	TML_TRY(tml_content_append(&content, 0, most, &text));
	return tml_collect_config_add(config,
				      &(struct tml_document){ file->path, tml_buf_text(&text) },
				      environ, monitor);
}

static struct tml_error *load_path(struct tml_collect_config *config, const char *path,
				   const struct tml_monitor *monitor)
{
	TML_AUTO(tml_input_drop) struct tml_input *input = NULL;
	TML_TRY(tml_input_open(&path, 1, monitor, &input));
	struct stat status;
	// A package leaves files such as telegraf.conf.sample beside the real ones.
	bool needs_suffix =
		input->file_count > 1 || (stat(path, &status) == 0 && S_ISDIR(status.st_mode));
	for (size_t i = 0; i < input->file_count; i++) {
		if (!needs_suffix || tml_has_suffix(input->files[i].name, ".conf"))
			TML_TRY(load_file(config, &input->files[i], monitor));
	}
	return NULL;
}

struct tml_error *tml_collect_config_load(struct tml_collect_config *config,
					  const char *const *paths, size_t count,
					  const struct tml_monitor *monitor)
{
	for (size_t i = 0; i < count; i++)
		TML_TRY(load_path(config, paths[i], monitor));
	if (config->plugins.count)
		return NULL;
	return tml_error_new(TML_ERROR_MISSING,
			     "%s%s: there is no [[inputs.intel_pmu]] outside comments; add one, or "
			     "add --config with the file or the folder of *.conf that has it",
			     paths[0], count > 1 ? " and the rest" : "");
}

void tml_collect_config_deinit(struct tml_collect_config *config)
{
	tml_vec_deinit(&config->plugins);
	tml_arena_deinit(&config->arena);
}
