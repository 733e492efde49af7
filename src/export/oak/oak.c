// The binary form, as docs/formats/oak.md sets it out. Nothing is written until all is known to
// fit.
#include "base/bytes.h"
#include "export/oak/report.h"

struct writer {
	const struct tml_oak_report *report;
	struct tml_buf *buf;
	const char *misfit; // what the form cannot hold, or NULL
};

static void put_uint(struct writer *writer, size_t size, uint64_t value)
{
	char bytes[sizeof(value)];
	tml_put_le64(bytes, value);
	tml_buf_put(writer->buf, bytes, size);
}

static void put_string(struct writer *writer, size_t count_size, struct tml_text text)
{
	if (text.size > tml_low_bits(8 * (unsigned)count_size))
		writer->misfit = "a text of this length";
	put_uint(writer, count_size, text.size);
	tml_buf_put(writer->buf, text.data, text.size);
}

static void put_field(struct writer *writer, size_t field, __int128 value)
{
	if (field >= TML_OAK_FIRST_ENERGY) {
		double millijoules = (double)value / TML_OAK_PJ_PER_MJ;
		uint64_t bits;
		memcpy(&bits, &millijoules, sizeof(bits));
		put_uint(writer, sizeof(bits), bits);
		return;
	}
	int unit = field == TML_OAK_HITS ? 1 : TML_OAK_NS_PER_US;
	if (value < 0 || value % unit)
		writer->misfit = "a negative time, or a fraction of a microsecond";
	else if (value / unit > UINT32_MAX)
		writer->misfit = field == TML_OAK_HITS ? "2^32 hits for one function"
						       : "more than 71 minutes for one function";
	put_uint(writer, 4, (uint64_t)(value / unit));
}

static void put_values(struct writer *writer, const struct tml_oak_values *values)
{
	uint32_t present = 0;
	for (size_t i = 0; i < TML_OAK_FIELD_COUNT; i++)
		present |= (uint32_t)(values->fields[i] != 0) << i;
	size_t first = 0;
	do {
		uint32_t mask = present & (uint32_t)tml_low_bits(TML_OAK_FIELDS_PER_MASK);
		present >>= TML_OAK_FIELDS_PER_MASK;
		put_uint(writer, 2, mask | (uint32_t)(present != 0) << TML_OAK_FIELDS_PER_MASK);
		for (; mask; mask &= mask - 1) {
			size_t field = first + (size_t)__builtin_ctz(mask);
			put_field(writer, field, values->fields[field]);
		}
		first += TML_OAK_FIELDS_PER_MASK;
	} while (present);
}

static void put_key(struct writer *writer, const struct tml_oak_item *item)
{
	put_uint(writer, 4, item->key);
	put_uint(writer, 1, TML_OAK_TAG_STRUCTURE);
}

static void put_node(struct writer *writer, const struct tml_oak_item *node, uint32_t type)
{
	put_key(writer, node);
	put_uint(writer, 4, node->key);
	put_uint(writer, 4, type);
	put_values(writer, &writer->report->values.data[node->datum]);
	for (uint32_t map = 0; type < TML_OAK_REFERENCE && map < TML_OAK_MAP_COUNT; map++) {
		put_uint(writer, 4, node->maps[map].count);
		tml_oak_each(reference, &writer->report->body, node, map)
			put_node(writer, reference, TML_OAK_REFERENCE + map);
	}
}

static void put_files(struct writer *writer, const struct tml_oak_item *owner, enum tml_oak_map map)
{
	put_uint(writer, 4, owner->maps[map].count);
	tml_oak_each(file, &writer->report->body, owner, map) {
		put_key(writer, file);
		put_uint(writer, 4, file->key);
		put_uint(writer, 4, file->maps[TML_OAK_FUNCTIONS].count);
		tml_oak_each(function, &writer->report->body, file, TML_OAK_FUNCTIONS)
			put_node(writer, function, tml_oak_function_type(map));
	}
}

static void put_report(struct writer *writer, const struct tml_oak_item *item)
{
	const struct tml_oak_report *report = writer->report;
	bool is_top = item == report->body.items.data, has_root = is_top && report->root.size;
	put_string(writer, 2, report->version);
	put_uint(writer, 1, report->ledger->is_merged);
	put_uint(writer, 1, is_top ? TML_OAK_PROJECT_REPORT : TML_OAK_MODULE_REPORT);
	put_uint(writer, 1, has_root);
	if (has_root)
		put_string(writer, 2, tml_buf_text(&report->root));
	if (report->layout >= TML_OAK_0_1_4)
		put_values(writer, is_top ? report->values.data : &(struct tml_oak_values){ 0 });
	if (report->layout <= TML_OAK_0_1_4)
		put_uint(writer, 4, 0); // internMapping
	put_files(writer, item, TML_OAK_INTERN);
	put_files(writer, item, TML_OAK_LANG_INTERNAL);
	put_uint(writer, 4, item->maps[TML_OAK_EXTERN].count);
	tml_oak_each(inner, &report->body, item, TML_OAK_EXTERN) {
		struct tml_oak_module module = tml_oak_module_of(report->ledger, inner->datum);
		put_key(writer, inner);
		put_string(writer, 2, module.name);
		put_string(writer, 2, module.version);
		put_report(writer, inner);
	}
}

static struct tml_error *write_oak(const struct tml_source *source,
				   const struct tml_request *request, struct tml_output *out)
{
	TML_AUTO(tml_oak_report_deinit) struct tml_oak_report report = { 0 };
	TML_TRY(tml_oak_report_init(&report, source, request, out->name));
	TML_AUTO(tml_buf_deinit) struct tml_buf index = { 0 };
	tml_oak_index_put(&report.index, &index);
	TML_TRY(tml_buf_check(&index));

	size_t start = out->buf.size;
	struct writer writer = { .report = &report, .buf = &out->buf };
	if (report.layout < TML_OAK_0_0_13)
		writer.misfit = "a version before 0.0.13";
	if (report.layout >= TML_OAK_0_1_1) {
		tml_buf_puts(writer.buf, TML_OAK_MAGIC);
		put_string(&writer, 2, report.version);
	}
	put_string(&writer, 2, tml_buf_text(&report.details));
	put_string(&writer, 2, tml_buf_text(&report.project));
	put_string(&writer, 4, tml_buf_text(&index));
	put_report(&writer, report.body.items.data);
	if (!writer.misfit)
		return NULL;
	out->buf.size = start;
	return tml_error_new(TML_ERROR_FORMAT,
			     "%s: Oaklean's binary form cannot hold %s; use --to oak-json",
			     source->path, writer.misfit);
}

const struct tml_exporter tml_oak_exporter = {
	.name = "oak",
	.takes_reports = true,
	.write = write_oak,
};
