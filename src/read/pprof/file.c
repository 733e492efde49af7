#include "read/pprof/file.h"

#include <inttypes.h>

struct tml_error *tml_pprof_damage(struct tml_pprof_file *file, uint64_t offset, const char *format,
				   ...)
{
	va_list args;
	va_start(args, format);
	struct tml_error *err =
		tml_error_vat(TML_ERROR_DAMAGED, file->window.content->path, offset, format, args);
	va_end(args);
	err = tml_error_suffix(err, "; copy or record the profile again");
	return tml_profile_damage(file->profile, file->options, err);
}

bool tml_pprof_fits(const struct tml_pb_field *field)
{
	if (field->number <= TML_PPROF_STRING || field->number == TML_PPROF_PERIOD_TYPE)
		return field->type == TML_WIRE_BYTES;
	return field->number > TML_PPROF_DEFAULT_SAMPLE_TYPE || field->type == TML_WIRE_VARINT ||
	       (field->number == TML_PPROF_COMMENT && field->type == TML_WIRE_BYTES);
}

/** Nothing marks where a field starts, so all that follows a broken one is lost. */
static struct tml_error *stop(struct tml_pprof_file *file, struct tml_pb_field *field,
			      const char *cause)
{
	field->number = 0;
	file->end = file->field_offset;
	return tml_pprof_damage(file, file->field_offset, "%s", cause);
}

struct tml_error *tml_pprof_next(struct tml_pprof_file *file, struct tml_pb_field *ret)
{
	struct tml_window *window = &file->window;
	*ret = (struct tml_pb_field){ 0 };
	file->field_offset = window->offset;
	if (window->offset == file->end)
		return NULL;
	struct tml_text text;
	TML_TRY(tml_window_peek(window, TML_PB_MAX_HEAD, &text));
	size_t head_size = tml_pb_head(text, ret);
	if (!head_size && text.size <= TML_VARINT_MAX)
		return stop(file, ret, "it ends in the middle of a field");
	if (!head_size || !tml_pprof_fits(ret))
		return stop(file, ret, "no field of a pprof profile starts here");
	window->offset += head_size;
	if (ret->type != TML_WIRE_BYTES)
		return NULL;
	if (ret->value > file->end - window->offset)
		return stop(file, ret, "it ends in the middle of a field");
	if (ret->value > (uint64_t)TML_PPROF_MAX_FIELD_MIB << 20)
		return tml_error_at(TML_ERROR_FORMAT, window->content->path, file->field_offset,
				    "a field exceeds the limit of %d MiB; check that this is the "
				    "right file",
				    TML_PPROF_MAX_FIELD_MIB);
	TML_TRY(tml_window_peek(window, (size_t)ret->value, &ret->bytes));
	ret->bytes.size = (size_t)ret->value;
	window->offset += ret->value;
	return NULL;
}

static bool store(struct tml_pprof_record *record, const struct tml_pb_field *field)
{
	if (field->number >= TML_PPROF_RECORD_FIELDS)
		return true;
	record->fields[field->number] = field->value;
	return field->type == TML_WIRE_VARINT;
}

bool tml_pprof_decode(struct tml_text message, struct tml_pprof_record *ret)
{
	memset(ret->fields, 0, sizeof(ret->fields));
	for (struct tml_pb_field field; tml_pb_take(&message, &field);) {
		if (!store(ret, &field))
			return false;
	}
	return !message.size;
}

/** There must be room for its lines. */
static bool decode_location(struct tml_pprof_file *file, struct tml_text message,
			    struct tml_pprof_record *ret)
{
	ret->first_line = file->lines.count;
	for (struct tml_pb_field field; tml_pb_take(&message, &field);) {
		struct tml_pprof_record line;
		if (field.number != TML_PPROF_LOCATION_LINE) {
			if (!store(ret, &field))
				return false;
		} else if (field.type == TML_WIRE_BYTES && tml_pprof_decode(field.bytes, &line)) {
			file->lines.data[file->lines.count++] =
				(struct tml_pprof_line){ line.fields[TML_PPROF_LINE_FUNCTION],
							 line.fields[TML_PPROF_LINE_NUMBER] };
			ret->line_count++;
		} else {
			return false;
		}
	}
	return !message.size;
}

static struct tml_error *add_record(struct tml_pprof_file *file, struct tml_pprof_table *table,
				    const char *noun, struct tml_text message)
{
	struct tml_pprof_record record = { .offset = file->field_offset };
	bool is_location = table == &file->locations;
	// A line takes at least two bytes.
	if (is_location && !tml_vec_reserve(&file->lines, file->lines.count + message.size / 2))
		return tml_error_nomem();
	if (!(is_location ? decode_location(file, message, &record)
			  : tml_pprof_decode(message, &record)))
		return tml_pprof_damage(file, record.offset, "a %s is malformed", noun);
	uint64_t id = record.fields[TML_PPROF_ID];
	if (tml_map_get(&table->places, id))
		return tml_pprof_damage(file, record.offset, "a second %s has the id %" PRIu64,
					noun, id);
	bool is_added = tml_vec_push(&table->records, record) &&
			tml_map_set(&table->places, id, table->records.count);
	return is_added ? NULL : tml_error_nomem();
}

static struct tml_error *add_type(struct tml_pprof_file *file, struct tml_text message)
{
	// A spoilt one keeps its place, since values go by position.
	struct tml_pprof_record record = { .offset = file->field_offset };
	if (!tml_pprof_decode(message, &record)) {
		TML_TRY(tml_pprof_damage(file, record.offset, "a sample type is malformed"));
		memset(record.fields, 0, sizeof(record.fields));
	}
	if (file->types.count == TML_MAX_MEASURES)
		return tml_error_at(TML_ERROR_FORMAT, file->window.content->path, record.offset,
				    "it exceeds the limit of %d sample types; record fewer",
				    TML_MAX_MEASURES);
	return tml_vec_push(&file->types, record) ? NULL : tml_error_nomem();
}

static struct tml_error *add_string(struct tml_pprof_file *file, struct tml_text text)
{
	if (!file->strings.count && text.size)
		TML_TRY(tml_pprof_damage(file, file->field_offset,
					 "the string table does not start with an empty string"));
	uint32_t name = tml_stacks_add_name(&file->profile->stacks, text);
	return tml_vec_push(&file->strings, name) ? NULL : tml_error_nomem();
}

static struct tml_error *add_field(struct tml_pprof_file *file, const struct tml_pb_field *field)
{
	switch (field->number) {
	case TML_PPROF_SAMPLE_TYPE:
		return add_type(file, field->bytes);
	case TML_PPROF_MAPPING:
		return add_record(file, &file->mappings, "mapping", field->bytes);
	case TML_PPROF_LOCATION:
		return add_record(file, &file->locations, "location", field->bytes);
	case TML_PPROF_FUNCTION:
		return add_record(file, &file->functions, "function", field->bytes);
	case TML_PPROF_STRING:
		return add_string(file, field->bytes);
	case TML_PPROF_DEFAULT_SAMPLE_TYPE:
		file->default_type = field->value;
		file->default_type_offset = file->field_offset;
		return NULL;
	default:
		return NULL;
	}
}

struct tml_error *tml_pprof_gather(struct tml_pprof_file *file)
{
	file->end = file->window.content->size;
	struct tml_pb_field field;
	do {
		TML_TRY(tml_pprof_next(file, &field));
		TML_TRY(add_field(file, &field));
	} while (field.number);
	file->window.offset = 0;
	return NULL;
}

struct tml_error *tml_pprof_string(struct tml_pprof_file *file, uint64_t offset, uint64_t index,
				   uint32_t *ret)
{
	*ret = index && index < file->strings.count ? file->strings.data[index] : 0;
	if (!index || index < file->strings.count)
		return NULL;
	return tml_pprof_damage(file, offset, "it names string %" PRId64 ", but the table has %zu",
				(int64_t)index, file->strings.count);
}

static void table_deinit(struct tml_pprof_table *table)
{
	tml_vec_deinit(&table->records);
	tml_map_deinit(&table->places);
}

void tml_pprof_file_deinit(struct tml_pprof_file *file)
{
	tml_window_deinit(&file->window);
	tml_vec_deinit(&file->strings);
	tml_vec_deinit(&file->types);
	table_deinit(&file->mappings);
	table_deinit(&file->locations);
	table_deinit(&file->functions);
	tml_vec_deinit(&file->lines);
}
