#include "record/collect/series.h"

#include <fnmatch.h>

static bool matches(const struct tml_toml *globs, const char *text)
{
	const struct tml_toml *glob = globs ? globs->first : NULL;
	while (glob && fnmatch(glob->text.data, text, 0) != 0)
		glob = glob->next;
	return glob != NULL;
}

bool tml_series_passes(struct tml_collect_filter filter, const char *name)
{
	return (!filter.pass || matches(filter.pass, name)) && !matches(filter.drop, name);
}

static bool any_tag_matches(const struct tml_toml *globs_by_key, const struct tml_line_tag *tags,
			    size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (*tags[i].value &&
		    matches(tml_toml_get(globs_by_key, tags[i].key), tags[i].value))
			return true;
	}
	return false;
}

/** Telegraf selects before it renames or adds tags. */
static bool is_selected(const struct tml_collect_plugin *plugin, const struct tml_line_tag *own,
			size_t count)
{
	struct tml_collect_filter values = plugin->tag_values;
	return tml_series_passes(plugin->names, TML_SERIES_NAME) &&
	       (!values.pass || any_tag_matches(values.pass, own, count)) &&
	       !any_tag_matches(values.drop, own, count);
}

static bool has_key(const struct tml_line_tag *tags, size_t count, const char *key)
{
	while (count && strcmp(tags[count - 1].key, key) != 0)
		count--;
	return count != 0;
}

static void add_tags(struct tml_series_style *style, const struct tml_line_tag *tags, size_t count,
		     bool is_exempt)
{
	for (size_t i = 0; i < count; i++) {
		if ((is_exempt || tml_series_passes(style->plugin->tag_keys, tags[i].key)) &&
		    !has_key(style->tags, style->tag_count, tags[i].key))
			style->tags[style->tag_count++] = tags[i];
	}
}

void tml_series_style_init(struct tml_series_style *style, const struct tml_collect_config *config,
			   const struct tml_collect_plugin *plugin, const char *host,
			   bool has_global_tags)
{
	const struct tml_collect_agent *agent = &config->agent;
	style->plugin = plugin;
	style->tag_count = 0;
	add_tags(style, plugin->tags.items, plugin->tags.count, agent->keeps_plugin_tags);
	if (host)
		add_tags(style, &(struct tml_line_tag){ "host", host }, 1,
			 agent->keeps_global_tags);
	if (has_global_tags)
		add_tags(style, config->global_tags.items, config->global_tags.count,
			 agent->keeps_global_tags);
}

void tml_series_put(const struct tml_series_style *style, const struct tml_line_tag *own,
		    size_t count, struct tml_buf *buf)
{
	if (!is_selected(style->plugin, own, count))
		return;
	struct tml_line_tag tags[TML_SERIES_MAX_OWN_TAGS + TML_COUNT(style->tags)];
	size_t own_count = 0;
	for (size_t i = 0; i < count; i++) {
		if (*own[i].value && tml_series_passes(style->plugin->tag_keys, own[i].key))
			tags[own_count++] = own[i];
	}
	size_t total = own_count;
	for (size_t i = 0; i < style->tag_count; i++) {
		if (!has_key(tags, own_count, style->tags[i].key))
			tags[total++] = style->tags[i];
	}
	tml_line_put_series(buf, style->plugin->measurement, tags, total);
}
