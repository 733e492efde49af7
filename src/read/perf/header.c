#include "read/perf/header.h"

#include <inttypes.h>

enum {
	MAGIC_SIZE = 8,
	PIPE_HEADER_SIZE = 16,
	FEATURELESS_HEADER_SIZE = 72,
	FILE_HEADER_SIZE = 104,
	SECTION_SIZE = 16,
	MAX_EVENTS = 1 << 16,
	MAX_SECTION_MIB = 256,

	MISC_BUILD_ID_SIZE = 1 << 15,
	UPDATE_NAME = 2,
};

enum feature {
	FEATURE_TRACING_DATA = 1,
	FEATURE_BUILD_ID = 2,
	FEATURE_HOSTNAME = 3,
	FEATURE_OSRELEASE = 4,
	FEATURE_ARCH = 6,
	FEATURE_NRCPUS = 7,
	FEATURE_EVENT_DESC = 12,
	FEATURE_DIR_FORMAT = 24,
};

bool tml_perf_has_magic(struct tml_text head)
{
	return tml_text_starts_with(head, "PERFILE2") || tml_text_starts_with(head, "2ELIFREP") ||
	       tml_text_starts_with(head, "PERFFILE");
}

static struct tml_perf_section take_section(struct tml_perf_cursor *cursor)
{
	struct tml_perf_section section = { .offset = tml_perf_u64(cursor) };
	section.size = tml_perf_u64(cursor);
	return section;
}

static struct tml_error *check_section(const struct tml_perf_header *header,
				       struct tml_perf_section section, const char *what)
{
	const struct tml_content *content = header->content;
	if (section.offset <= content->size && section.size <= content->size - section.offset)
		return NULL;
	return tml_error_at(TML_ERROR_DAMAGED, content->path, content->size,
			    "the file ends before its %s, of %" PRIu64 " bytes from byte %" PRIu64
			    "; " TML_PERF_REMEDY,
			    what, section.size, section.offset);
}

struct tml_error *tml_perf_header_load(const struct tml_perf_header *header,
				       struct tml_perf_section section, const char *what,
				       struct tml_buf *buf)
{
	TML_TRY(check_section(header, section, what));
	if (section.size > (uint64_t)MAX_SECTION_MIB << 20)
		return tml_error_at(TML_ERROR_DAMAGED, header->content->path, section.offset,
				    "its %s exceeds the limit of %d MiB; " TML_PERF_REMEDY, what,
				    MAX_SECTION_MIB);
	buf->size = 0;
	return tml_content_append(header->content, section.offset, section.size, buf);
}

static struct tml_error *add_event(struct tml_perf_header *header, struct tml_text attr,
				   struct tml_text ids)
{
	if (header->events.count == MAX_EVENTS)
		return tml_error_new(TML_ERROR_FORMAT,
				     "%s: it exceeds the limit of %d events; record fewer",
				     header->content->path, MAX_EVENTS);
	struct tml_perf_event event = tml_perf_event_parse(attr);
	event.id_count = ids.size / sizeof(uint64_t);
	if (!tml_vec_push(&header->events, event))
		return tml_error_nomem();
	for (size_t at = 0; at + sizeof(uint64_t) <= ids.size; at += sizeof(uint64_t)) {
		if (!tml_map_set(&header->event_ids, tml_le64(ids.data + at), header->events.count))
			return tml_error_nomem();
	}
	return NULL;
}

/** Each entry is an attribute, of the writer's size, and then where the ids of that event are. */
static struct tml_error *read_events(struct tml_perf_header *header,
				     struct tml_perf_section section, uint64_t entry_size)
{
	const char *path = header->content->path;
	if (entry_size < PERF_ATTR_SIZE_VER0 + SECTION_SIZE || !section.size ||
	    section.size % entry_size)
		return tml_error_at(TML_ERROR_DAMAGED, path, PIPE_HEADER_SIZE,
				    "%" PRIu64 " bytes are no list of events of %" PRIu64
				    " bytes each; " TML_PERF_REMEDY,
				    section.size, entry_size);
	TML_AUTO(tml_buf_deinit) struct tml_buf entries = { 0 }, ids = { 0 };
	TML_TRY(tml_perf_header_load(header, section, "list of events", &entries));
	uint64_t loaded = 0;
	for (struct tml_perf_cursor cursor = { .rest = tml_buf_text(&entries) };
	     cursor.rest.size;) {
		struct tml_text attr = tml_perf_take(&cursor, entry_size - SECTION_SIZE, 1);
		TML_TRY(tml_perf_header_load(header, take_section(&cursor), "list of ids", &ids));
		if ((loaded += ids.size) > header->content->size)
			return tml_error_at(
				TML_ERROR_DAMAGED, path, section.offset,
				"the lists of its events' ids overlap; " TML_PERF_REMEDY);
		TML_TRY(add_event(header, attr, tml_buf_text(&ids)));
	}
	return NULL;
}

static struct tml_error *check_magic(struct tml_text head, const char *path)
{
	if (tml_text_starts_with(head, "PERFILE2"))
		return NULL;
	return tml_error_new(
		TML_ERROR_FORMAT,
		"%s: %s, which is not supported; fold the output of 'perf script', and open that",
		path,
		tml_text_starts_with(head, "2ELIFREP")
			? "it was recorded on a big-endian machine"
			: "it is older than version 2 of perf's format");
}

struct tml_error *tml_perf_header_read(struct tml_perf_header *header)
{
	const struct tml_content *content = header->content;
	TML_AUTO(tml_buf_deinit) struct tml_buf head = { 0 };
	TML_TRY(tml_content_append(content, 0, FILE_HEADER_SIZE, &head));
	TML_TRY(check_magic(tml_buf_text(&head), content->path));
	TML_TRY(check_section(header, (struct tml_perf_section){ 0, PIPE_HEADER_SIZE }, "header"));
	struct tml_perf_cursor cursor = { .rest = tml_buf_text(&head) };
	tml_perf_take(&cursor, MAGIC_SIZE, 1);
	uint64_t size = tml_perf_u64(&cursor);
	if (size == PIPE_HEADER_SIZE) {
		header->is_pipe = true;
		header->data = (struct tml_perf_section){ size, content->size - size };
		return NULL;
	}
	if (size < FEATURELESS_HEADER_SIZE)
		return tml_error_at(TML_ERROR_DAMAGED, content->path, MAGIC_SIZE,
				    "no header has %" PRIu64 " bytes; " TML_PERF_REMEDY, size);
	TML_TRY(check_section(header, (struct tml_perf_section){ 0, size }, "header"));
	uint64_t entry_size = tml_perf_u64(&cursor);
	struct tml_perf_section events = take_section(&cursor);
	header->data = take_section(&cursor);
	take_section(&cursor); // long unused
	header->features = size < FILE_HEADER_SIZE ? 0 : tml_perf_u64(&cursor);
	if (header->features >> FEATURE_DIR_FORMAT & 1)
		return tml_error_new(
			TML_ERROR_FORMAT,
			"%s: 'perf record --threads' left its samples in the files beside it; "
			"join them with 'perf inject -i FOLDER -o - >FILE'",
			content->path);
	if (header->data.offset < size || header->data.size > UINT64_MAX - header->data.offset)
		return tml_error_at(
			TML_ERROR_DAMAGED, content->path, 0,
			"the header gives an impossible place for the data; " TML_PERF_REMEDY);
	TML_TRY(read_events(header, events, entry_size));
	if (!header->data.size) {
		TML_TRY(check_section(header, header->data, "data"));
		header->is_unfinished = true;
		header->data.size = content->size - header->data.offset;
		header->features = 0;
	}
	return NULL;
}

/** Copies a string that has its padded size before it. NULL if memory is short. */
static const char *take_string(struct tml_perf_header *header, struct tml_perf_cursor *cursor)
{
	struct tml_text text = tml_perf_take(cursor, tml_perf_u32(cursor), 1);
	return tml_arena_copy(&header->arena, text.data, strnlen(text.data, text.size));
}

static bool set_name(struct tml_perf_header *header, size_t event, const char *name)
{
	if (!name || !tml_vec_cover(&header->names, event))
		return false;
	header->names.data[event] = name;
	return true;
}

// Each of these returns false if memory is short, and leaves damage to the cursor.

static bool take_names(struct tml_perf_header *header, struct tml_perf_cursor *cursor)
{
	uint32_t count = tml_perf_u32(cursor), attr_size = tml_perf_u32(cursor);
	for (uint32_t i = 0; i < TML_MIN(count, MAX_EVENTS) && !cursor->is_short; i++) {
		tml_perf_take(cursor, attr_size, 1);
		uint32_t id_count = tml_perf_u32(cursor);
		if (!set_name(header, i, take_string(header, cursor)))
			return false;
		tml_perf_take(cursor, id_count, sizeof(uint64_t));
	}
	return true;
}

static bool take_build_id(struct tml_perf_header *header, uint16_t misc,
			  struct tml_perf_cursor *cursor)
{
	tml_perf_u32(cursor); // the machine
	struct tml_text bytes = tml_perf_take(cursor, TML_BUILD_ID_SIZE + 4, 1);
	const char *path = tml_perf_string(cursor);
	unsigned mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
	if (cursor->is_short || mode == PERF_RECORD_MISC_GUEST_KERNEL ||
	    mode == PERF_RECORD_MISC_GUEST_USER)
		return true;
	uint32_t id = tml_intern_add(&header->built_paths, tml_text_of(path));
	if (!id || !tml_vec_cover(&header->build_ids, id - 1))
		return false;
	size_t size = misc & MISC_BUILD_ID_SIZE ? (uint8_t)bytes.data[TML_BUILD_ID_SIZE]
						: TML_BUILD_ID_SIZE;
	header->build_ids.data[id - 1] = tml_build_id_of(bytes.data, size);
	return true;
}

static bool take_build_ids(struct tml_perf_header *header, struct tml_perf_cursor *cursor)
{
	while (cursor->rest.size && !cursor->is_short) {
		tml_perf_u32(cursor); // the type
		uint32_t misc_and_size = tml_perf_u32(cursor);
		uint64_t size = (uint64_t)(misc_and_size >> 16) - TML_PERF_RECORD_HEADER_SIZE;
		struct tml_perf_cursor body = { .rest = tml_perf_take(cursor, size, 1) };
		if (!take_build_id(header, (uint16_t)misc_and_size, &body))
			return false;
		cursor->is_short |= body.is_short;
	}
	return true;
}

static bool take_feature(struct tml_perf_header *header, uint64_t feature,
			 struct tml_perf_cursor *cursor)
{
	switch (feature) {
	case FEATURE_BUILD_ID:
		return take_build_ids(header, cursor);
	case FEATURE_HOSTNAME:
		return (header->host = take_string(header, cursor));
	case FEATURE_OSRELEASE:
		return (header->release = take_string(header, cursor));
	case FEATURE_ARCH:
		return (header->arch = take_string(header, cursor));
	case FEATURE_NRCPUS:
		tml_perf_u32(cursor); // those that could be online
		header->online_cpus = tml_perf_u32(cursor);
		return true;
	case FEATURE_EVENT_DESC:
		return take_names(header, cursor);
	default:
		return true;
	}
}

static bool take_update(struct tml_perf_header *header, struct tml_perf_cursor *cursor)
{
	uint64_t kind = tml_perf_u64(cursor);
	uint64_t event = tml_map_get(&header->event_ids, tml_perf_u64(cursor));
	if (kind != UPDATE_NAME || !event)
		return true;
	const char *name = tml_perf_string(cursor);
	return set_name(header, event - 1, tml_arena_strdup(&header->arena, name));
}

struct tml_error *tml_perf_header_read_features(struct tml_perf_header *header)
{
	if (!header->features)
		return NULL;
	struct tml_perf_section place = { header->data.offset + header->data.size,
					  (uint64_t)__builtin_popcountll(header->features) *
						  SECTION_SIZE };
	if (place.offset > header->content->size)
		return NULL; // whoever reads the data finds where it is cut
	TML_AUTO(tml_buf_deinit) struct tml_buf table = { 0 }, body = { 0 };
	TML_TRY(tml_perf_header_load(header, place, "table of features", &table));
	struct tml_perf_cursor entries = { .rest = tml_buf_text(&table) };
	for (uint64_t left = header->features; left; left &= left - 1) {
		int feature = __builtin_ctzll(left);
		struct tml_perf_section section = take_section(&entries);
		TML_TRY(check_section(header, section, "section of features"));
		if (feature == FEATURE_TRACING_DATA)
			header->tracing_data = section;
		if (feature == FEATURE_TRACING_DATA || feature > FEATURE_EVENT_DESC)
			continue;
		TML_TRY(tml_perf_header_load(header, section, "section of features", &body));
		struct tml_perf_cursor cursor = { .rest = tml_buf_text(&body) };
		if (!take_feature(header, (uint64_t)feature, &cursor))
			return tml_error_nomem();
		if (cursor.is_short)
			return tml_error_at(
				TML_ERROR_DAMAGED, header->content->path, section.offset,
				"the section of feature %d ends before its fields do; " TML_PERF_REMEDY,
				feature);
	}
	return NULL;
}

struct tml_error *tml_perf_header_absorb(struct tml_perf_header *header,
					 const struct tml_perf_record *record)
{
	struct tml_perf_cursor cursor = { .rest = record->body };
	bool has_memory = true;
	switch (record->type) {
	case TML_PERF_RECORD_ATTR: {
		uint32_t size = record->body.size < 8 ? 0 : tml_le32(record->body.data + 4);
		struct tml_text attr =
			tml_perf_take(&cursor, TML_MAX(size, PERF_ATTR_SIZE_VER0), 1);
		if (!cursor.is_short)
			return add_event(header, attr, cursor.rest);
		break;
	}
	case TML_PERF_RECORD_TRACING_DATA:
		header->tracing_data =
			(struct tml_perf_section){ record->offset + TML_PERF_RECORD_HEADER_SIZE +
							   record->body.size,
						   tml_perf_u32(&cursor) };
		break;
	case TML_PERF_RECORD_BUILD_ID:
		has_memory = take_build_id(header, record->misc, &cursor);
		break;
	case TML_PERF_RECORD_EVENT_UPDATE:
		has_memory = take_update(header, &cursor);
		break;
	case TML_PERF_RECORD_FEATURE:
		has_memory = take_feature(header, tml_perf_u64(&cursor), &cursor);
		break;
	default:
		break;
	}
	if (!has_memory)
		return tml_error_nomem();
	return cursor.is_short ? tml_perf_short_record(header->content->path, record) : NULL;
}

const char *tml_perf_header_name(const struct tml_perf_header *header, size_t event)
{
	return event < header->names.count && header->names.data[event] ? header->names.data[event]
									: "";
}

struct tml_build_id tml_perf_header_build_id(const struct tml_perf_header *header, const char *path)
{
	uint32_t id = tml_intern_find(&header->built_paths, tml_text_of(path));
	return id ? header->build_ids.data[id - 1] : (struct tml_build_id){ 0 };
}

void tml_perf_header_deinit(struct tml_perf_header *header)
{
	tml_vec_deinit(&header->events);
	tml_vec_deinit(&header->names);
	tml_map_deinit(&header->event_ids);
	tml_intern_deinit(&header->built_paths);
	tml_vec_deinit(&header->build_ids);
	tml_arena_deinit(&header->arena);
}
