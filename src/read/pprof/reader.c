#include "read/pprof/reader.h"

#include <inttypes.h>
#include <strings.h>

#include "model/number.h"
#include "read/pprof/locations.h"
#include "read/pprof/measures.h"
#include "read/pprof/sniff.h"

/** Inlined lines multiply the samples' frames, so a small file could take hours without these. */
enum {
	FREE_FRAMES = 1 << 22,
	FRAMES_PER_BYTE = 32,
};

enum role {
	ROLE_UNSEEN,
	ROLE_NONE,
	ROLE_PID,
	ROLE_TID,
	ROLE_CPU,
	ROLE_THREAD_NAME,
	ROLE_PROCESS_NAME,
	ROLE_COUNT,
};

/** The labels that profilers are known to use. */
static const struct {
	const char *key;
	enum role role;
} conventions[] = {
	{ "pid", ROLE_PID },
	{ "process_id", ROLE_PID },
	{ "process.pid", ROLE_PID },
	{ "tid", ROLE_TID },
	{ "thread_id", ROLE_TID },
	{ "thread id", ROLE_TID },
	{ "thread.id", ROLE_TID },
	{ "cpu", ROLE_CPU },
	{ "thread", ROLE_THREAD_NAME },
	{ "thread_name", ROLE_THREAD_NAME },
	{ "thread name", ROLE_THREAD_NAME },
	{ "thread.name", ROLE_THREAD_NAME },
	{ "thread_comm", ROLE_THREAD_NAME },
	{ "comm", ROLE_PROCESS_NAME },
};

struct numbers {
	TML_VEC(uint64_t) list;
};

struct reader {
	struct tml_pprof_file file;
	struct tml_pprof_sites sites;
	struct tml_pprof_measure *measures;
	struct tml_amount *amounts;
	TML_VEC(uint8_t) roles; // of each name as a label's key
	uint64_t unnamed_count;
	uint64_t frame_count; // of all samples so far

	// Of the sample at hand.
	struct numbers locations, values;
	int64_t labels[ROLE_COUNT]; // a number or a name, or TML_NO_ID
	bool is_malformed;
};

static void reader_deinit(struct reader *reader)
{
	tml_pprof_file_deinit(&reader->file);
	tml_pprof_sites_deinit(&reader->sites);
	free(reader->measures);
	free(reader->amounts);
	tml_vec_deinit(&reader->roles);
	tml_vec_deinit(&reader->locations.list);
	tml_vec_deinit(&reader->values.list);
}

static struct tml_error *add_numbers(struct reader *reader, struct tml_pb_field field,
				     struct numbers *numbers)
{
	if (!tml_vec_reserve(&numbers->list, numbers->list.count + field.bytes.size + 1))
		return tml_error_nomem();
	if (field.type == TML_WIRE_VARINT) {
		numbers->list.data[numbers->list.count++] = field.value;
	} else if (field.type == TML_WIRE_BYTES) {
		while (tml_pb_take_packed(&field.bytes, &numbers->list.data[numbers->list.count]))
			numbers->list.count++;
		reader->is_malformed |= field.bytes.size != 0;
	} else {
		reader->is_malformed = true;
	}
	return NULL;
}

static enum role find_role(const char *key)
{
	for (size_t i = 0; i < TML_COUNT(conventions); i++) {
		if (strcasecmp(key, conventions[i].key) == 0)
			return conventions[i].role;
	}
	return ROLE_NONE;
}

static int64_t parse_id(const char *text)
{
	struct tml_number number;
	__int128 id;
	bool is_id = tml_number_parse(text, &number) && !number.has_unit &&
		     tml_number_to_integer(number, &id) && id >= 0 && id <= INT64_MAX;
	return is_id ? (int64_t)id : TML_NO_ID;
}

static struct tml_error *add_label(struct reader *reader, struct tml_pb_field field)
{
	struct tml_pprof_file *file = &reader->file;
	const struct tml_stacks *stacks = &file->profile->stacks;
	struct tml_pprof_record label;
	if (field.type != TML_WIRE_BYTES || !tml_pprof_decode(field.bytes, &label)) {
		reader->is_malformed = true;
		return NULL;
	}
	uint32_t key, text;
	TML_TRY(tml_pprof_string(file, file->field_offset, label.fields[TML_PPROF_LABEL_KEY],
				 &key));
	TML_TRY(tml_pprof_string(file, file->field_offset, label.fields[TML_PPROF_LABEL_TEXT],
				 &text));
	if (!tml_vec_cover(&reader->roles, key))
		return tml_error_nomem();
	if (reader->roles.data[key] == ROLE_UNSEEN)
		reader->roles.data[key] = (uint8_t)find_role(tml_stacks_name(stacks, key).data);
	enum role role = reader->roles.data[key];
	int64_t number = (int64_t)label.fields[TML_PPROF_LABEL_NUMBER];
	if (role == ROLE_THREAD_NAME && !text && number > 0)
		reader->labels[ROLE_TID] = number;
	else if (role >= ROLE_THREAD_NAME)
		reader->labels[role] = text ? (int64_t)text : TML_NO_ID;
	else if (role != ROLE_NONE)
		reader->labels[role] = text ? parse_id(tml_stacks_name(stacks, text).data)
					    : TML_MAX(number, TML_NO_ID);
	return NULL;
}

static struct tml_error *decode_sample(struct reader *reader, struct tml_text message)
{
	reader->locations.list.count = reader->values.list.count = 0;
	reader->is_malformed = false;
	for (size_t i = 0; i < ROLE_COUNT; i++)
		reader->labels[i] = TML_NO_ID;
	for (struct tml_pb_field field; tml_pb_take(&message, &field);) {
		if (field.number == TML_PPROF_SAMPLE_LOCATION)
			TML_TRY(add_numbers(reader, field, &reader->locations));
		else if (field.number == TML_PPROF_SAMPLE_VALUE)
			TML_TRY(add_numbers(reader, field, &reader->values));
		else if (field.number == TML_PPROF_SAMPLE_LABEL)
			TML_TRY(add_label(reader, field));
	}
	reader->is_malformed |= message.size != 0;
	return NULL;
}

static struct tml_error *find_stack(struct reader *reader, uint32_t *ret)
{
	struct tml_pprof_file *file = &reader->file;
	struct tml_stacks *stacks = &file->profile->stacks;
	uint32_t stack = 0;
	for (size_t i = reader->locations.list.count; i--;) {
		uint64_t id = reader->locations.list.data[i];
		uint64_t place = tml_map_get(&file->locations.places, id);
		if (!place) {
			TML_TRY(tml_pprof_damage(
				file, file->field_offset,
				"a sample names location %" PRIu64 ", which is missing", id));
			stack = tml_stacks_push(
				stacks, stack,
				tml_stacks_add_named_frame(stacks, tml_text_of("[unknown]")));
			continue;
		}
		struct tml_pprof_site *site = &reader->sites.list.data[place - 1];
		reader->frame_count += site->count;
		if (reader->frame_count > FREE_FRAMES + FRAMES_PER_BYTE * file->end)
			return tml_error_at(
				TML_ERROR_FORMAT, file->window.content->path, file->field_offset,
				"its stacks exceed the limit of %d frames for each byte; "
				"add --no-inline",
				FRAMES_PER_BYTE);
		reader->unnamed_count += site->is_unnamed;
		site->is_unnamed = false; // it counts once
		for (size_t j = site->first; j < site->first + site->count; j++)
			stack = tml_stacks_push(stacks, stack, reader->sites.frames.data[j]);
	}
	*ret = stack;
	return NULL;
}

static uint32_t find_thread(const struct reader *reader)
{
	struct tml_profile *profile = reader->file.profile;
	const int64_t *labels = reader->labels;
	int64_t name = labels[labels[ROLE_THREAD_NAME] > 0 ? ROLE_THREAD_NAME : ROLE_PROCESS_NAME];
	if (name == TML_NO_ID && labels[ROLE_PID] == TML_NO_ID && labels[ROLE_TID] == TML_NO_ID)
		return 0;
	return tml_profile_add_thread(
		profile, labels[ROLE_PID], labels[ROLE_TID],
		tml_stacks_name(&profile->stacks, (uint32_t)TML_MAX(name, 0)));
}

static struct tml_error *read_sample(struct reader *reader, struct tml_text message)
{
	struct tml_pprof_file *file = &reader->file;
	TML_TRY(decode_sample(reader, message));
	size_t count = reader->values.list.count;
	if (reader->is_malformed)
		return tml_pprof_damage(file, file->field_offset, "a sample is malformed");
	if (count != file->types.count || !count)
		return tml_pprof_damage(
			file, file->field_offset, "a sample has %zu value%s for %zu sample type%s",
			count, tml_plural(count), file->types.count, tml_plural(file->types.count));
	for (size_t i = 0; i < count; i++) {
		struct tml_pprof_measure measure = reader->measures[i];
		__int128 value = (int64_t)reader->values.list.data[i];
		reader->amounts[i] = (struct tml_amount){ measure.measure, value * measure.factor };
	}
	struct tml_sample sample = TML_BLANK_SAMPLE;
	sample.amounts = reader->amounts;
	sample.amount_count = count;
	sample.thread = find_thread(reader);
	if (reader->labels[ROLE_CPU] >= 0 && reader->labels[ROLE_CPU] <= INT32_MAX)
		sample.cpu = (int32_t)reader->labels[ROLE_CPU];
	TML_TRY(find_stack(reader, &sample.stack));
	tml_profile_add_sample(file->profile, &sample);
	return NULL;
}

static struct tml_error *read_tables(struct reader *reader)
{
	struct tml_pprof_file *file = &reader->file;
	TML_TRY(tml_pprof_gather(file));
	if (!file->strings.count)
		TML_TRY(tml_pprof_damage(file, file->end, "it ends with no string table"));
	if (file->types.count) {
		reader->measures = calloc(file->types.count, sizeof(*reader->measures));
		reader->amounts = calloc(file->types.count, sizeof(*reader->amounts));
		if (!reader->measures || !reader->amounts)
			return tml_error_nomem();
		TML_TRY(tml_pprof_add_measures(file, reader->measures));
	}
	return tml_pprof_resolve(file, &reader->sites);
}

static struct tml_error *read_pprof(const struct tml_content *content,
				    const struct tml_options *options, struct tml_profile *profile)
{
	TML_AUTO(reader_deinit)
	struct reader reader = { .file = { profile, options, .window.content = content } };
	reader.file.window.monitor = &options->monitor;
	TML_TRY(read_tables(&reader));
	struct tml_pb_field field;
	do {
		TML_TRY(tml_pprof_next(&reader.file, &field));
		if (field.number == TML_PPROF_SAMPLE)
			TML_TRY(read_sample(&reader, field.bytes));
	} while (field.number);

	profile->unknown_frames += reader.unnamed_count;
	if (reader.unnamed_count)
		tml_warn(
			&options->monitor,
			"%s: no symbol for %s location%s, shown as module and offset; to add them, "
			"run 'pprof -proto BINARY PROFILE' and open the result",
			content->path, tml_count_label(reader.unnamed_count).text,
			tml_plural(reader.unnamed_count));
	return NULL;
}

const struct tml_profile_format tml_pprof_format = { "pprof", tml_pprof_sniff, .read = read_pprof };
