// A location is a frame and has its id, a function has its own, and a mapping has that of its
// path. Each is written when a sample first needs it, which the wire format allows.
#include "codec/pprof.h"

#include "codec/protobuf.h"
#include "export/export.h"
#include "export/stacks/gzip.h"
#include "export/stacks/sheet.h"
#include "write/escape.h"

struct writer {
	const struct tml_profile *profile;
	struct tml_gzip gzip;
	struct tml_sheet sheet;
	struct tml_intern strings; // its ids are indexes into the string table
	struct tml_buf scratch;
	bool *has_frame, *has_function, *has_mapping; // by id
};

static void writer_deinit(struct writer *writer)
{
	tml_gzip_close(&writer->gzip);
	tml_sheet_deinit(&writer->sheet);
	tml_intern_deinit(&writer->strings);
	tml_buf_deinit(&writer->scratch);
	free(writer->has_frame);
	free(writer->has_function);
	free(writer->has_mapping);
}

/** Writes a field that refers to a string, which has to be UTF-8. */
static void put_text(struct writer *writer, uint32_t field, struct tml_text text)
{
	if (!text.size)
		return;
	writer->scratch.size = 0;
	tml_escape_printable(&writer->scratch, text);
	uint32_t index = tml_intern_add(&writer->strings, tml_buf_text(&writer->scratch));
	writer->gzip.buf.failed |= !index || writer->scratch.failed;
	tml_pb_put_varint(&writer->gzip.buf, field, index);
}

static void put_name(struct writer *writer, uint32_t field, uint32_t name)
{
	put_text(writer, field, tml_stacks_name(&writer->profile->stacks, name));
}

static void put_types(struct writer *writer)
{
	struct tml_buf *buf = &writer->gzip.buf;
	const struct tml_sheet *sheet = &writer->sheet;
	tml_vec_each(column, &sheet->columns) {
		size_t type = tml_pb_begin(buf, TML_PPROF_SAMPLE_TYPE);
		put_text(writer, TML_PPROF_TYPE_NAME, tml_text_of(column->measure->name));
		put_text(writer, TML_PPROF_TYPE_UNIT, tml_text_of(column->unit));
		tml_pb_end(buf, type);
	}
	put_text(writer, TML_PPROF_DEFAULT_SAMPLE_TYPE,
		 tml_text_of(sheet->columns.data[sheet->default_column].measure->name));
	if (sheet->bounds.first_ns != TML_NO_TIME)
		tml_pb_put_varint(buf, TML_PPROF_DURATION_NANOS,
				  tml_elapsed(sheet->bounds.first_ns, sheet->bounds.last_ns));
}

static void put_mapping(struct writer *writer, uint32_t path)
{
	struct tml_buf *buf = &writer->gzip.buf;
	size_t mapping = tml_pb_begin(buf, TML_PPROF_MAPPING);
	tml_pb_put_varint(buf, TML_PPROF_ID, path);
	put_name(writer, TML_PPROF_MAPPING_FILE, path);
	// Or pprof would look for the binary, and name every frame after its address 0.
	tml_pb_put_varint(buf, TML_PPROF_MAPPING_HAS_FUNCTIONS, true);
	tml_pb_end(buf, mapping);
	writer->has_mapping[path] = true;
}

static void put_function(struct writer *writer, uint32_t id)
{
	struct tml_buf *buf = &writer->gzip.buf;
	const struct tml_function *function = tml_stacks_function(&writer->profile->stacks, id);
	size_t start = tml_pb_begin(buf, TML_PPROF_FUNCTION);
	tml_pb_put_varint(buf, TML_PPROF_ID, id);
	// With no system name, pprof leaves the name as it is.
	put_name(writer, TML_PPROF_FUNCTION_NAME, function->name);
	put_name(writer, TML_PPROF_FUNCTION_FILE, function->file);
	tml_pb_put_varint(buf, TML_PPROF_FUNCTION_LINE, function->line);
	tml_pb_end(buf, start);
	writer->has_function[id] = true;
}

static void put_location(struct writer *writer, uint32_t id)
{
	struct tml_buf *buf = &writer->gzip.buf;
	const struct tml_stacks *stacks = &writer->profile->stacks;
	const struct tml_frame *frame = tml_stacks_frame(stacks, id);
	const struct tml_function *function = tml_stacks_function(stacks, frame->function);
	if (function->module && !writer->has_mapping[function->module])
		put_mapping(writer, function->module);
	if (!writer->has_function[frame->function])
		put_function(writer, frame->function);
	size_t location = tml_pb_begin(buf, TML_PPROF_LOCATION);
	tml_pb_put_varint(buf, TML_PPROF_ID, id);
	tml_pb_put_varint(buf, TML_PPROF_LOCATION_MAPPING, function->module);
	size_t line = tml_pb_begin(buf, TML_PPROF_LOCATION_LINE);
	tml_pb_put_varint(buf, TML_PPROF_LINE_FUNCTION, frame->function);
	// A line can only be one of its function's file.
	if (!frame->file || frame->file == function->file)
		tml_pb_put_varint(buf, TML_PPROF_LINE_NUMBER, frame->line);
	tml_pb_end(buf, line);
	tml_pb_end(buf, location);
	writer->has_frame[id] = true;
}

static void put_id_label(struct writer *writer, const char *key, int64_t id)
{
	if (id == TML_NO_ID)
		return;
	struct tml_buf *buf = &writer->gzip.buf;
	size_t label = tml_pb_begin(buf, TML_PPROF_SAMPLE_LABEL);
	put_text(writer, TML_PPROF_LABEL_KEY, tml_text_of(key));
	tml_pb_put_varint(buf, TML_PPROF_LABEL_NUMBER, (uint64_t)id);
	tml_pb_end(buf, label);
}

static void put_thread(struct writer *writer, struct tml_sampled_thread thread)
{
	put_id_label(writer, "pid", thread.pid);
	put_id_label(writer, "tid", thread.tid);
	if (!thread.name)
		return;
	size_t label = tml_pb_begin(&writer->gzip.buf, TML_PPROF_SAMPLE_LABEL);
	put_text(writer, TML_PPROF_LABEL_KEY, tml_text_of("thread"));
	put_name(writer, TML_PPROF_LABEL_TEXT, (uint32_t)thread.name);
	tml_pb_end(&writer->gzip.buf, label);
}

static void put_sample(struct writer *writer, size_t index)
{
	struct tml_buf *buf = &writer->gzip.buf;
	const struct tml_stacks *stacks = &writer->profile->stacks;
	struct tml_sheet_row row = writer->sheet.rows.data[index];
	for (uint32_t id = row.stack; id; id = tml_stacks_node(stacks, id).caller) {
		if (!writer->has_frame[tml_stacks_node(stacks, id).frame])
			put_location(writer, tml_stacks_node(stacks, id).frame);
	}
	size_t sample = tml_pb_begin(buf, TML_PPROF_SAMPLE);
	size_t locations = tml_pb_begin(buf, TML_PPROF_SAMPLE_LOCATION);
	for (uint32_t id = row.stack; id; id = tml_stacks_node(stacks, id).caller)
		tml_buf_put_varint(buf, tml_stacks_node(stacks, id).frame);
	tml_pb_end(buf, locations);
	size_t values = tml_pb_begin(buf, TML_PPROF_SAMPLE_VALUE);
	tml_vec_each(column, &writer->sheet.columns)
		tml_buf_put_varint(buf, (uint64_t)tml_sheet_value(column, index));
	tml_pb_end(buf, values);
	put_thread(writer, tml_profile_thread(writer->profile, row.thread));
	tml_pb_end(buf, sample);
}

static struct tml_error *write_pprof(const struct tml_source *source,
				     const struct tml_request *request, struct tml_output *out)
{
	const struct tml_stacks *stacks = &source->profile->stacks;
	TML_AUTO(writer_deinit) struct writer writer = { source->profile, .gzip.out = out };
	TML_TRY(tml_sheet_init(&writer.sheet, source, request));
	writer.has_frame = calloc(stacks->frames.texts.count + 1, sizeof(bool));
	writer.has_function = calloc(stacks->functions.texts.count + 1, sizeof(bool));
	writer.has_mapping = calloc(stacks->names.texts.count + 1, sizeof(bool));
	if (!writer.has_frame || !writer.has_function || !writer.has_mapping)
		return tml_error_nomem();
	TML_TRY(tml_gzip_open(&writer.gzip));
	put_types(&writer);
	for (size_t i = 0; i < writer.sheet.rows.count; i++) {
		put_sample(&writer, i);
		TML_TRY(tml_gzip_drain(&writer.gzip));
	}
	for (uint32_t i = 0; i <= writer.strings.texts.count; i++) {
		tml_pb_put_bytes(&writer.gzip.buf, TML_PPROF_STRING,
				 tml_intern_text(&writer.strings, i));
		TML_TRY(tml_gzip_drain(&writer.gzip));
	}
	return tml_gzip_finish(&writer.gzip);
}

const struct tml_exporter tml_pprof_exporter = { .name = "pprof", .write = write_pprof };
