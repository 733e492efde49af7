#include "pmu/catalog.h"

#include <ctype.h>

#include "codec/json.h"
#include "pmu/terms.h"

#define REMEDY "; mend it, or get the file again from Intel's perfmon"

enum {
	FIRST_FIXED_COUNTER = 32 // older files write "33" for "Fixed counter 1"
};

/** The keys that are not numbers. */
enum {
	NAME = TML_ENTRY_FIELD_COUNT,
	UNIT,
	FILTER,
	BRIEF,
	DETAILS,
	COUNTER_TYPE,
	KEY_COUNT,
};

static const struct key {
	const char *name;
	size_t size;
	int id;
} keys[] = {
#define KEY(name, id)                      \
	{                                  \
		name, sizeof(name) - 1, id \
	}
	KEY("EventName", NAME),
	KEY("Unit", UNIT),
	KEY("Filter", FILTER),
	KEY("BriefDescription", BRIEF),
	KEY("PublicDescription", DETAILS),
	KEY("CounterType", COUNTER_TYPE),
	KEY("EventCode", TML_ENTRY_EVENT_CODE),
	KEY("ExtSel", TML_ENTRY_EXT_SEL),
	KEY("UMask", TML_ENTRY_UMASK),
	KEY("UMaskExt", TML_ENTRY_UMASK_EXT),
	KEY("UMask2", TML_ENTRY_UMASK_EXT),
	KEY("EdgeDetect", TML_ENTRY_EDGE_DETECT),
	KEY("AnyThread", TML_ENTRY_ANY_THREAD),
	KEY("Invert", TML_ENTRY_INVERT),
	KEY("CounterMask", TML_ENTRY_COUNTER_MASK),
	KEY("Equal", TML_ENTRY_EQUAL),
	KEY("PortMask", TML_ENTRY_PORT_MASK),
	KEY("FCMask", TML_ENTRY_FC_MASK),
	KEY("MSRIndex", TML_ENTRY_MSR_INDEX),
	KEY("MSRValue", TML_ENTRY_MSR_VALUE),
	KEY("FILTER_VALUE", TML_ENTRY_FILTER_VALUE),
	KEY("SampleAfterValue", TML_ENTRY_SAMPLE_AFTER_VALUE),
	KEY("TakenAlone", TML_ENTRY_TAKEN_ALONE),
	KEY("Deprecated", TML_ENTRY_DEPRECATED),
	KEY("Counter", TML_ENTRY_COUNTER),
	KEY("CounterHTOff", TML_ENTRY_COUNTER_HT_OFF),
#undef KEY
};

/** One event's object, while it is read. */
struct reader {
	const struct tml_document *document;
	struct tml_arena *arena;
	const struct tml_json *values[KEY_COUNT];
	struct tml_catalog_entry *entry;
};

static const struct key *find_key(const char *name)
{
	size_t size = strlen(name);
	for (const struct key *key = keys; key < keys + TML_COUNT(keys); key++) {
		if (key->size == size && strcasecmp(key->name, name) == 0)
			return key;
	}
	return NULL;
}

static struct tml_error *bad_value(const struct reader *reader, const struct tml_json *value,
				   const char *wanted)
{
	bool is_text = value->kind == TML_JSON_STRING || value->kind == TML_JSON_NUMBER;
	const char *quote = is_text ? "'" : "";
	return tml_document_error(reader->document, value->offset, TML_ERROR_DAMAGED,
				  "%s is %s%.60s%s, and not %s" REMEDY, value->key, quote,
				  is_text ? value->text.data : tml_json_kind_name(value->kind),
				  quote, wanted);
}

/** Intel has several ways to say that a key does not apply. */
static bool is_void(const struct tml_json *value)
{
	if (value->kind != TML_JSON_STRING)
		return value->kind == TML_JSON_NULL;
	const char *text = value->text.data;
	return !value->text.size ||
	       (tolower((unsigned char)*text) == 'n' &&
		(strcasecmp(text, "null") == 0 || strcasecmp(text, "na") == 0));
}

static bool is_same(const struct tml_json *a, const struct tml_json *b)
{
	return a->kind == TML_JSON_STRING && b->kind == TML_JSON_STRING &&
	       tml_text_equal(a->text, b->text);
}

static struct tml_error *gather(struct reader *reader, const struct tml_json *object)
{
	for (const struct tml_json *value = object->first; value; value = value->next) {
		const struct key *key = find_key(value->key);
		if (!key || is_void(value))
			continue;
		if (reader->values[key->id] && !is_same(reader->values[key->id], value))
			return tml_document_error(reader->document, value->offset,
						  TML_ERROR_DAMAGED,
						  "the event has %s twice" REMEDY, key->name);
		reader->values[key->id] = value;
	}
	return NULL;
}

/** Reads "0xB7, 0xBB": the first number, and a bit for each that is below 64. */
static bool parse_list(struct tml_text text, uint64_t *ret_first, uint64_t *ret_bits)
{
	const char *pos = text.data;
	for (bool is_first = true;; is_first = false, pos++) {
		uint64_t number;
		while (*pos == ' ')
			pos++;
		if (!tml_take_number(&pos, &number))
			return false;
		if (is_first)
			*ret_first = number;
		*ret_bits |= number < 64 ? (uint64_t)1 << number : 0;
		while (*pos == ' ')
			pos++;
		if (*pos != ',')
			return pos == text.data + text.size;
	}
}

static bool mentions(const struct tml_json *value, const char *word)
{
	return value && value->kind == TML_JSON_STRING && strcasestr(value->text.data, word);
}

static struct tml_error *read_number(struct reader *reader, enum tml_entry_field field)
{
	const struct tml_json *value = reader->values[field];
	bool is_counter = field == TML_ENTRY_COUNTER || field == TML_ENTRY_COUNTER_HT_OFF;
	if (!value || (is_counter && mentions(value, "fixed")))
		return NULL;
	uint64_t first = 0, bits = 0;
	if (value->kind == TML_JSON_INTEGER && !value->integer.negative) {
		first = value->integer.bits;
		bits = first < 64 ? (uint64_t)1 << first : 0;
	} else if (value->kind != TML_JSON_STRING || !parse_list(value->text, &first, &bits)) {
		return bad_value(reader, value, "a number of at most 64 bits, such as 12 or 0xc");
	}
	reader->entry->fields[field] = is_counter ? bits : first;
	return NULL;
}

/** Leaves @p ret alone if the key is absent. */
static struct tml_error *read_text(const struct reader *reader, int id, const char **ret)
{
	const struct tml_json *value = reader->values[id];
	if (!value)
		return NULL;
	if (value->kind != TML_JSON_STRING)
		return bad_value(reader, value, "a string");
	char *copy = tml_arena_copy(reader->arena, value->text.data, value->text.size);
	if (!copy)
		return tml_error_nomem();
	*ret = tml_trim(copy);
	return NULL;
}

static struct tml_error *read_entry(struct reader *reader, const struct tml_json *object)
{
	if (object->kind != TML_JSON_OBJECT)
		return tml_document_error(reader->document, object->offset, TML_ERROR_DAMAGED,
					  "an event is %s, and not an object" REMEDY,
					  tml_json_kind_name(object->kind));
	TML_TRY(gather(reader, object));
	struct tml_catalog_entry *entry = reader->entry;
	entry->name = entry->filter = entry->brief = entry->details = "";
	TML_TRY(read_text(reader, NAME, &entry->name));
	if (!*entry->name)
		return tml_document_error(
			reader->document, object->offset, TML_ERROR_FORMAT,
			"this object has no EventName; use Intel's files of core and uncore events");
	if (strlen(entry->name) > TML_MAX_EVENT_NAME)
		return bad_value(reader, reader->values[NAME], "a name of at most 255 bytes");
	TML_TRY(read_text(reader, UNIT, &entry->unit));
	TML_TRY(read_text(reader, FILTER, &entry->filter));
	TML_TRY(read_text(reader, BRIEF, &entry->brief));
	TML_TRY(read_text(reader, DETAILS, &entry->details));
	for (enum tml_entry_field field = 0; field < TML_ENTRY_FIELD_COUNT; field++)
		TML_TRY(read_number(reader, field));

	const struct tml_json *type = reader->values[COUNTER_TYPE];
	entry->is_fixed =
		mentions(reader->values[TML_ENTRY_COUNTER], "fixed") || mentions(type, "fixed");
	if (!entry->unit && entry->fields[TML_ENTRY_COUNTER] >> FIRST_FIXED_COUNTER) {
		entry->is_fixed = true;
		entry->fields[TML_ENTRY_COUNTER] = entry->fields[TML_ENTRY_COUNTER_HT_OFF] = 0;
	}
	entry->is_free_running = mentions(type, "freerun");
	if (!reader->values[TML_ENTRY_EVENT_CODE] && !entry->is_fixed && !entry->is_free_running)
		return tml_document_error(reader->document, object->offset, TML_ERROR_DAMAGED,
					  "%s has no EventCode" REMEDY, entry->name);
	return NULL;
}

static struct tml_text key_of(struct tml_text name, char room[static TML_MAX_EVENT_NAME])
{
	for (size_t i = 0; i < name.size; i++)
		room[i] = (char)toupper((unsigned char)name.data[i]);
	return (struct tml_text){ room, name.size };
}

static struct tml_error *index_entry(struct tml_catalog *catalog, struct tml_catalog_entry *entry)
{
	char room[TML_MAX_EVENT_NAME];
	if (!tml_vec_reserve(&catalog->firsts, catalog->firsts.count + 1))
		return tml_error_nomem();
	uint32_t id = tml_intern_add(&catalog->keys, key_of(tml_text_of(entry->name), room));
	if (!id)
		return tml_error_nomem();
	if (id > catalog->firsts.count) {
		catalog->firsts.data[catalog->firsts.count++] = entry;
		return NULL;
	}
	struct tml_catalog_entry *last = catalog->firsts.data[id - 1];
	while (last->next)
		last = last->next;
	// Within a file the first wins, which keeps these chains as short as the list of files.
	if (last->file != entry->file)
		last->next = entry;
	return NULL;
}

static struct tml_error *add_events(struct tml_catalog *catalog,
				    const struct tml_document *document,
				    const struct tml_json *events,
				    const struct tml_perfmon_file *file)
{
	TML_AUTO(tml_vec_deinit) TML_VEC(struct tml_catalog_entry *) entries = { 0 };
	for (const struct tml_json *object = events->first; object; object = object->next) {
		struct reader reader = { .document = document, .arena = &catalog->arena };
		reader.entry = tml_arena_alloc(&catalog->arena, sizeof(*reader.entry));
		if (!reader.entry || !tml_vec_push(&entries, reader.entry))
			return tml_error_nomem();
		reader.entry->file = file;
		TML_TRY(read_entry(&reader, object));
	}
	tml_vec_each(entry, &entries)
		TML_TRY(index_entry(catalog, *entry));
	return NULL;
}

struct tml_error *tml_catalog_add(struct tml_catalog *catalog, const struct tml_document *document,
				  struct tml_perfmon_file *file)
{
	TML_AUTO(tml_arena_deinit) struct tml_arena arena = { 0 };
	struct tml_json *root;
	struct tml_error *err = tml_json_parse(document, 0, document->text.size, &arena, &root);
	if (err)
		return tml_error_suffix(err, REMEDY);
	// Until November 2022, a file was the bare array.
	const struct tml_json *events =
		root->kind == TML_JSON_ARRAY ? root : tml_json_get(root, "Events");
	if (events && events->kind == TML_JSON_ARRAY)
		return add_events(catalog, document, events, file);
	if (!events && tml_json_get(root, "Metrics"))
		file->sort = TML_PERFMON_METRICS;
	else if (!events && tml_json_get(root, "Data"))
		file->sort = TML_PERFMON_RETIRE_LATENCY;
	else
		return tml_document_error(
			document, (events ? events : root)->offset, TML_ERROR_FORMAT,
			"there is no array of \"Events\"; use Intel's files of core and uncore events");
	return NULL;
}

const struct tml_catalog_entry *tml_catalog_find(const struct tml_catalog *catalog,
						 struct tml_text name)
{
	char room[TML_MAX_EVENT_NAME];
	uint32_t id =
		name.size <= sizeof(room) ? tml_intern_find(&catalog->keys, key_of(name, room)) : 0;
	return id ? catalog->firsts.data[id - 1] : NULL;
}

void tml_catalog_deinit(struct tml_catalog *catalog)
{
	tml_intern_deinit(&catalog->keys);
	tml_vec_deinit(&catalog->firsts);
	tml_arena_deinit(&catalog->arena);
}
