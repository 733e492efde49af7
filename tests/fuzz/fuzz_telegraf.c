/** The input is Telegraf's configuration. Whatever it holds, a series must be one sound word. */
#include "fuzz/fuzz.h"
#include "record/collect/series.h"

static void check_series(const struct tml_collect_config *config,
			 const struct tml_collect_plugin *plugin, const char *events_tag)
{
	struct tml_series_style style;
	tml_series_style_init(&style, config, plugin, config->agent.hostname, true);
	struct tml_line_tag own[] = { { "cpu", "0" }, { "events_tag", events_tag } };
	TML_AUTO(tml_buf_deinit) struct tml_buf buf = { 0 };
	tml_series_put(&style, own, TML_COUNT(own), &buf);
	const char *name = tml_buf_string(&buf);
	for (size_t i = 0; i < buf.size; i++) {
		bool is_escaped = i && name[i - 1] == '\\';
		if ((uint8_t)name[i] < ' ' || (name[i] == ' ' && !is_escaped))
			abort();
	}
	if (buf.size && (name[0] == '#' || name[buf.size - 1] == '\\'))
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static char *const environment[] = { "A=1", NULL };
	TML_AUTO(tml_collect_config_deinit) struct tml_collect_config config = TML_COLLECT_DEFAULTS;
	struct tml_document document = { "t.conf", { (const char *)data, size } };
	tml_error_destroy(tml_collect_config_add(&config, &document, environment,
						 &(struct tml_monitor){ 0 }));
	tml_vec_each(plugin, &config.plugins) {
		struct tml_timing timing = tml_timing_inherit(plugin->timing, config.agent.timing);
		if (timing.interval_ns && tml_timing_wait_ns(timing, INT64_MAX / 2, size) <= 0)
			abort();
		for (size_t i = 0; i < plugin->table_count; i++)
			check_series(&config, plugin, plugin->tables[i].tag);
	}
	return 0;
}
