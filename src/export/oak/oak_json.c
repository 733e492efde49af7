// The JSON form. As in Oaklean's own, zeros and empty maps are left out.
#include "base/decimal.h"
#include "codec/fixed.h"
#include "export/oak/report.h"
#include "write/escape.h"

/** Starts a member. The object that holds it was opened in the same buffer, or has a member. */
static void put_key(struct tml_buf *buf, const char *key)
{
	if (!buf->size || buf->data[buf->size - 1] != '{')
		tml_buf_putc(buf, ',');
	tml_buf_putc(buf, '"');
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

static void open_entry(struct tml_buf *buf, const struct tml_oak_item *item)
{
	char key[TML_DECIMAL_ROOM];
	*tml_decimal_uint(key, item->key) = '\0';
	open_object(buf, key);
}

static void put_values(struct tml_buf *buf, const char *key, const struct tml_oak_values *values)
{
	open_object(buf, key);
	for (size_t i = 0; i < TML_OAK_FIELD_COUNT; i++) {
		if (!values->fields[i])
			continue;
		put_key(buf, tml_oak_field_names[i]);
		tml_fixed_put(buf, values->fields[i], tml_oak_field_places(i));
	}
	tml_buf_putc(buf, '}');
}

static void put_node(const struct tml_oak_report *report, const struct tml_oak_item *node,
		     uint32_t type, struct tml_buf *buf)
{
	open_entry(buf, node);
	put_uint(buf, "id", node->key);
	put_uint(buf, "type", type);
	put_values(buf, "sensorValues", &report->values.data[node->datum]);
	for (uint32_t map = 0; map < TML_OAK_MAP_COUNT; map++) {
		if (!node->maps[map].count)
			continue;
		open_object(buf, tml_oak_map_names[map]);
		tml_oak_each(reference, &report->body, node, map)
			put_node(report, reference, TML_OAK_REFERENCE + map, buf);
		tml_buf_putc(buf, '}');
	}
	tml_buf_putc(buf, '}');
}

static struct tml_error *write_file(const struct tml_oak_report *report,
				    const struct tml_oak_item *file, struct tml_output *out)
{
	const struct tml_ledger *ledger = report->ledger;
	struct tml_text path =
		tml_ledger_name(ledger, tml_ledger_routine(ledger, file->datum)->file);
	open_entry(&out->buf, file);
	put_key(&out->buf, "path");
	tml_buf_puts(&out->buf, tml_oak_path_implies_dot(path.data) ? "\"./" : "\"");
	tml_escape_json_content(&out->buf, path);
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
	open_entry(buf, item);
	open_object(buf, "nodeModule");
	put_string(buf, "name", module.name);
	put_string(buf, "version", module.version);
	tml_buf_putc(buf, '}');
}

/** Writes the members that the project's report and a module's share, and closes the object. */
static struct tml_error *write_report(const struct tml_oak_report *report,
				      const struct tml_oak_item *item, struct tml_output *out)
{
	bool is_top = item == report->body.items.data;
	put_string(&out->buf, "reportVersion", tml_text_of(TML_OAK_WRITTEN_VERSION));
	put_uint(&out->buf, "kind", report->ledger->is_merged);
	if (is_top && report->root.size)
		put_string(&out->buf, "relativeRootDir", tml_buf_text(&report->root));
	put_values(&out->buf, "headlessSensorValues",
		   is_top ? report->values.data : &(struct tml_oak_values){ 0 });
	for (uint32_t map = 0; map < TML_OAK_MAP_COUNT; map++) {
		if (!item->maps[map].count)
			continue;
		open_object(&out->buf, tml_oak_map_names[map]);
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

static struct tml_error *write_oak_json(const struct tml_source *source,
					const struct tml_request *request, struct tml_output *out)
{
	TML_AUTO(tml_oak_report_deinit) struct tml_oak_report report = { 0 };
	TML_TRY(tml_oak_report_init(&report, source, request, out->name));
	tml_buf_putc(&out->buf, '{');
	put_key(&out->buf, "projectMetaData");
	tml_buf_put(&out->buf, report.project.data, report.project.size);
	put_key(&out->buf, "executionDetails");
	tml_buf_put(&out->buf, report.details.data, report.details.size);
	put_key(&out->buf, "globalIndex");
	tml_oak_index_put(&report.index, &out->buf);
	TML_TRY(write_report(&report, report.body.items.data, out));
	tml_buf_putc(&out->buf, '\n');
	return NULL;
}

const struct tml_exporter tml_oak_json_exporter = {
	.name = "oak-json",
	.takes_reports = true,
	.write = write_oak_json,
};
