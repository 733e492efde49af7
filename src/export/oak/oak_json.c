// The JSON form. As in Oaklean's own, zeros and empty maps are left out.
#include "codec/fixed.h"
#include "export/oak/report.h"
#include "write/escape.h"

/** Starts a member. The object that holds it was opened in the same buffer, or has a member. */
static void start_key(struct tml_buf *buf)
{
	if (!buf->size || buf->data[buf->size - 1] != '{')
		tml_buf_putc(buf, ',');
	tml_buf_putc(buf, '"');
}

static void put_key(struct tml_buf *buf, const char *key)
{
	start_key(buf);
	tml_buf_puts(buf, key);
	tml_buf_puts(buf, "\":");
}

static void put_string(struct tml_buf *buf, const char *key, struct tml_text text)
{
	put_key(buf, key);
	tml_escape_json(buf, text);
}

static void put_uint(struct tml_buf *buf, const char *key, uint32_t value)
{
	put_key(buf, key);
	tml_buf_put_uint(buf, value);
}

static void open_object(struct tml_buf *buf, const char *key)
{
	put_key(buf, key);
	tml_buf_putc(buf, '{');
}

static bool has_index(const struct tml_oak_report *report)
{
	return report->layout >= TML_OAK_0_0_13;
}

/** Of a file, a function or a reference. */
static const struct tml_routine *routine_of(const struct tml_oak_report *report,
					    const struct tml_oak_item *item)
{
	return tml_ledger_routine(report->ledger, report->index.routines.data[item->key]);
}

static void spell_package(const struct tml_ledger *ledger, uint32_t package, struct tml_buf *buf)
{
	struct tml_oak_module module = tml_oak_module_of(ledger, package);
	tml_escape_json_content(buf, module.name);
	tml_buf_putc(buf, '@');
	tml_escape_json_content(buf, module.version);
}

static void spell_path(const struct tml_ledger *ledger, const struct tml_routine *routine,
		       struct tml_buf *buf)
{
	struct tml_text path = tml_ledger_name(ledger, routine->file);
	tml_buf_puts(buf, tml_oak_path_implies_dot(path.data) ? "./" : "");
	tml_escape_json_content(buf, path);
}

enum entry_kind {
	MODULE,
	SOURCE_FILE,
	FUNCTION,
	REFERENCE,
};

/** The key of @p item where there is no index. A reference's is "name@version{path}identifier". */
static void spell_key(const struct tml_oak_report *report, const struct tml_oak_item *item,
		      enum entry_kind kind, struct tml_buf *buf)
{
	const struct tml_ledger *ledger = report->ledger;
	if (kind == MODULE) {
		spell_package(ledger, item->datum, buf);
		return;
	}
	const struct tml_routine *routine = routine_of(report, item);
	if (kind == REFERENCE) {
		if (tml_ledger_package(ledger, routine->package)->origin == TML_ORIGIN_EXTERN)
			spell_package(ledger, routine->package, buf);
		tml_buf_putc(buf, '{');
		spell_path(ledger, routine, buf);
		tml_buf_putc(buf, '}');
	}
	if (kind == SOURCE_FILE)
		spell_path(ledger, routine, buf);
	else
		tml_escape_json_content(buf, tml_ledger_name(ledger, routine->identifier));
}

static void open_entry(const struct tml_oak_report *report, const struct tml_oak_item *item,
		       enum entry_kind kind, struct tml_buf *buf)
{
	start_key(buf);
	if (has_index(report))
		tml_buf_put_uint(buf, item->key);
	else
		spell_key(report, item, kind, buf);
	tml_buf_puts(buf, "\":{");
}

/** With no @p key, they become members of the open object. */
static void put_values(const struct tml_oak_report *report, const char *key,
		       const struct tml_oak_values *values, struct tml_buf *buf)
{
	if (key)
		open_object(buf, key);
	for (size_t i = 0; i < TML_OAK_FIELD_COUNT; i++) {
		const char *name = tml_oak_field_name(report->layout, i);
		if (!name || !values->fields[i])
			continue;
		put_key(buf, name);
		tml_fixed_put(buf, values->fields[i], tml_oak_field_places(i));
	}
	if (key)
		tml_buf_putc(buf, '}');
}

static void put_type_name(enum tml_oak_layout layout, uint32_t type, struct tml_buf *buf)
{
	const char *runtime = layout == TML_OAK_0_0_9 ? "NodeInternal" : "LangInternal";
	const char *const prefixes[] = { "", runtime, runtime, "Intern", "Extern" };
	put_key(buf, "type");
	tml_buf_printf(buf, "\"%sSourceNode%s\"", prefixes[type],
		       type >= TML_OAK_REFERENCE ? "Reference" : "");
}

static void put_node(const struct tml_oak_report *report, const struct tml_oak_item *node,
		     uint32_t type, struct tml_buf *buf)
{
	open_entry(report, node, type >= TML_OAK_REFERENCE ? REFERENCE : FUNCTION, buf);
	if (has_index(report)) {
		put_uint(buf, "id", node->key);
		put_uint(buf, "type", type);
	} else {
		put_type_name(report->layout, type, buf);
	}
	put_values(report, report->layout == TML_OAK_0_0_9 ? NULL : "sensorValues",
		   &report->values.data[node->datum], buf);
	for (uint32_t map = 0; map < TML_OAK_MAP_COUNT; map++) {
		if (!node->maps[map].count)
			continue;
		open_object(buf, tml_oak_map_name(report->layout, map));
		tml_oak_each(reference, &report->body, node, map)
			put_node(report, reference, TML_OAK_REFERENCE + map, buf);
		tml_buf_putc(buf, '}');
	}
	tml_buf_putc(buf, '}');
}

static struct tml_error *write_file(const struct tml_oak_report *report,
				    const struct tml_oak_item *file, struct tml_output *out)
{
	open_entry(report, file, SOURCE_FILE, &out->buf);
	put_key(&out->buf, "path");
	tml_buf_putc(&out->buf, '"');
	spell_path(report->ledger, routine_of(report, file), &out->buf);
	tml_buf_putc(&out->buf, '"');
	open_object(&out->buf, "functions");
	tml_oak_each(function, &report->body, file, TML_OAK_FUNCTIONS) {
		put_node(report, function, tml_oak_function_type(file->map), &out->buf);
		TML_TRY(tml_output_drain(out));
	}
	tml_buf_puts(&out->buf, "}}");
	return NULL;
}

static void open_module(const struct tml_oak_report *report, const struct tml_oak_item *item,
			struct tml_buf *buf)
{
	struct tml_oak_module module = tml_oak_module_of(report->ledger, item->datum);
	open_entry(report, item, MODULE, buf);
	open_object(buf, "nodeModule");
	put_string(buf, "name", module.name);
	put_string(buf, "version", module.version);
	tml_buf_putc(buf, '}');
}

static void put_report_head(const struct tml_oak_report *report, bool is_top, struct tml_buf *buf)
{
	put_string(buf, "reportVersion", report->version);
	put_uint(buf, "kind", report->ledger->is_merged);
	if (is_top && report->root.size)
		put_string(buf, "relativeRootDir", tml_buf_text(&report->root));
	if (report->layout >= TML_OAK_0_1_4)
		put_values(report, tml_oak_headless_key(report->layout),
			   is_top ? report->values.data : &(struct tml_oak_values){ 0 }, buf);
	if (report->layout <= TML_OAK_0_1_4) {
		open_object(buf, "internMapping");
		tml_buf_putc(buf, '}');
	}
}

/** Writes the members that the project's report and a module's share, and closes the object. */
static struct tml_error *write_report(const struct tml_oak_report *report,
				      const struct tml_oak_item *item, struct tml_output *out)
{
	put_report_head(report, item == report->body.items.data, &out->buf);
	for (uint32_t map = 0; map < TML_OAK_MAP_COUNT; map++) {
		if (!item->maps[map].count)
			continue;
		open_object(&out->buf, tml_oak_map_name(report->layout, map));
		tml_oak_each(entry, &report->body, item, map) {
			if (map == TML_OAK_EXTERN)
				open_module(report, entry, &out->buf);
			TML_TRY(map == TML_OAK_EXTERN ? write_report(report, entry, out)
						      : write_file(report, entry, out));
		}
		tml_buf_putc(&out->buf, '}');
	}
	tml_buf_putc(&out->buf, '}');
	return NULL;
}

/** What the report's version cannot hold, or NULL. */
static const char *find_misfit(const struct tml_oak_report *report)
{
	const struct tml_ledger *ledger = report->ledger;
	if (report->layout == TML_OAK_0_0_9 && report->has_energy)
		return "energy";
	for (uint32_t id = 1; !has_index(report) && id <= ledger->routines.texts.count; id++) {
		const struct tml_routine *routine = tml_ledger_routine(ledger, id);
		const struct tml_package *package = tml_ledger_package(ledger, routine->package);
		struct tml_oak_module module = tml_oak_module_of(ledger, routine->package);
		if (package->origin == TML_ORIGIN_LANG_INTERNAL &&
		    strcmp(module.name.data, TML_OAK_RUNTIME) != 0)
			return "a runtime other than Node";
		if (strchr(tml_ledger_name(ledger, routine->file).data, '}') ||
		    (package->origin == TML_ORIGIN_EXTERN &&
		     (strchr(module.name.data, '{') || strchr(module.version.data, '{'))))
			return "a brace in the name of a package or a file";
	}
	return NULL;
}

static struct tml_error *write_oak_json(const struct tml_source *source,
					const struct tml_request *request, struct tml_output *out)
{
	TML_AUTO(tml_oak_report_deinit) struct tml_oak_report report = { 0 };
	TML_TRY(tml_oak_report_init(&report, source, request, out->name));
	const char *misfit = find_misfit(&report);
	if (misfit)
		return tml_error_new(TML_ERROR_FORMAT,
				     "%s: version %s cannot hold %s; give a later --oak-version",
				     source->path, report.version.data, misfit);
	tml_buf_putc(&out->buf, '{');
	put_key(&out->buf, "projectMetaData");
	tml_buf_put(&out->buf, report.project.data, report.project.size);
	put_key(&out->buf, "executionDetails");
	tml_buf_put(&out->buf, report.details.data, report.details.size);
	if (has_index(&report)) {
		put_key(&out->buf, "globalIndex");
		tml_oak_index_put(&report.index, &out->buf);
	}
	TML_TRY(write_report(&report, report.body.items.data, out));
	tml_buf_putc(&out->buf, '\n');
	return NULL;
}

const struct tml_exporter tml_oak_json_exporter = {
	.name = "oak-json",
	.takes_reports = true,
	.write = write_oak_json,
};
