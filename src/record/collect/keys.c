#include "record/collect/keys.h"

#include <ctype.h>

#include "base/map.h"
#include "base/suggest.h"
#include "base/units.h"
#include "codec/fixed.h"

#define NS_PER_DAY (86400 * TML_NS_PER_S)
#define MAX_DURATION_NS (3650 * NS_PER_DAY)

static struct tml_error *unknown_key(const struct tml_key_file *file, const struct tml_toml *value,
				     const struct tml_config_key *keys, const char *header)
{
	struct tml_suggestion suggestion = { .typed = value->key.data };
	for (; keys->name; keys++)
		tml_suggestion_offer(&suggestion, keys->name);
	struct tml_error *err = tml_toml_error(file->path, value->line, "%s has no key '%s'",
					       header, value->key.data);
	return tml_suggestion_add(
		&suggestion, err,
		"a key belongs to the last header above it, so move or remove it");
}

struct tml_error *tml_keys_read(const struct tml_key_file *file, const struct tml_toml *table,
				const struct tml_config_key *keys, const char *header, void *object)
{
	for (const struct tml_toml *value = table->first; value; value = value->next) {
		const struct tml_config_key *key = keys;
		while (key->name && !tml_text_is(value->key, key->name))
			key++;
		if (key->read)
			TML_TRY(key->read(file, value, (char *)object + key->offset));
		else if (!key->name && header)
			return unknown_key(file, value, keys, header);
	}
	return NULL;
}

/** @p item is @p value, or one of its elements. */
static struct tml_error *expect(const struct tml_key_file *file, const struct tml_toml *value,
				const struct tml_toml *item, enum tml_toml_kind kind,
				const char *wanted)
{
	if (item->kind == kind)
		return NULL;
	return tml_toml_error(file->path, item->line, "'%s' %s %s; write %s", value->key.data,
			      item == value ? "is" : "holds", tml_toml_kind_name(item->kind),
			      wanted);
}

static struct tml_error *expect_string(const struct tml_key_file *file,
				       const struct tml_toml *value, const struct tml_toml *item)
{
	TML_TRY(expect(file, value, item, TML_TOML_STRING, "a string, in quotes"));
	if (strlen(item->text.data) < item->text.size)
		return tml_toml_error(file->path, item->line, "'%s' holds a NUL; remove it",
				      value->key.data);
	const char *variable = strstr(item->text.data, "${");
	if (variable)
		tml_warn(file->monitor, "%s: line %zu: %.*s} is not set, so it stays as written",
			 file->path, item->line, (int)strcspn(variable, "}"), variable);
	return NULL;
}

static struct tml_error *expect_strings(const struct tml_key_file *file,
					const struct tml_toml *value)
{
	TML_TRY(expect(file, value, value, TML_TOML_ARRAY, "an array, in brackets"));
	for (const struct tml_toml *item = value->first; item; item = item->next)
		TML_TRY(expect_string(file, value, item));
	return NULL;
}

struct tml_error *tml_key_read_bool(const struct tml_key_file *file, const struct tml_toml *value,
				    void *ret)
{
	TML_TRY(expect(file, value, value, TML_TOML_BOOL, "true or false, without quotes"));
	*(bool *)ret = value->truth;
	return NULL;
}

struct tml_error *tml_key_read_string(const struct tml_key_file *file, const struct tml_toml *value,
				      void *ret)
{
	TML_TRY(expect_string(file, value, value));
	*(const char **)ret = value->text.data;
	return NULL;
}

/** Returns 0 if there is no such unit. */
static int64_t unit_ns(struct tml_text name)
{
	static const struct {
		const char *name;
		int64_t ns;
	} units[] = {
		{ "ns", 1 },
		{ "us", 1000 },
		{ "\u00b5s", 1000 },
		{ "\u03bcs", 1000 },
		{ "ms", 1000000 },
		{ "s", TML_NS_PER_S },
		{ "m", 60 * TML_NS_PER_S },
		{ "h", 3600 * TML_NS_PER_S },
		{ "d", NS_PER_DAY },
	};
	for (size_t i = 0; i < TML_COUNT(units); i++) {
		if (tml_text_is(name, units[i].name))
			return units[i].ns;
	}
	return 0;
}

/** Returns -1 unless @p text is a sum such as "1h30m", a number of seconds, or empty. */
static int64_t parse_duration(const char *text)
{
	static const char digits[] = "0123456789.";
	__int128 total_ns = 0;
	for (const char *pos = text; *pos;) {
		struct tml_text number = { pos, strspn(pos, digits) };
		struct tml_text unit = { pos + number.size, strcspn(pos + number.size, digits) };
		int64_t scale = !unit.size && pos == text ? TML_NS_PER_S : unit_ns(unit);
		__int128 billionths = 0;
		if (!scale || !tml_fixed_parse(number, 9, &billionths) ||
		    billionths / TML_NS_PER_S > MAX_DURATION_NS / scale)
			return -1;
		total_ns += billionths * scale / TML_NS_PER_S;
		pos = unit.data + unit.size;
	}
	return total_ns <= MAX_DURATION_NS ? (int64_t)total_ns : -1;
}

struct tml_error *tml_key_read_duration(const struct tml_key_file *file,
					const struct tml_toml *value, void *ret)
{
	int64_t ns = -1;
	if (value->kind == TML_TOML_STRING)
		TML_TRY(expect_string(file, value, value));
	if (value->kind == TML_TOML_STRING || value->kind == TML_TOML_FLOAT)
		ns = parse_duration(value->text.data);
	else if (value->kind == TML_TOML_INTEGER && value->integer >= 0 &&
		 value->integer <= MAX_DURATION_NS / TML_NS_PER_S)
		ns = value->integer * TML_NS_PER_S;
	if (ns < 0)
		return tml_toml_error(
			file->path, value->line,
			"'%s' is no length of time of up to ten years; write one such "
			"as \"250ms\", \"10s\" or \"1m30s\"",
			value->key.data);
	*(int64_t *)ret = ns;
	return NULL;
}

struct tml_error *tml_key_read_strings(const struct tml_key_file *file,
				       const struct tml_toml *value, void *ret)
{
	TML_TRY(expect_strings(file, value));
	if (!value->count)
		return tml_toml_error(file->path, value->line,
				      "'%s' is empty; fill it, or leave it out to mean all",
				      value->key.data);
	*(const struct tml_toml **)ret = value;
	return NULL;
}

struct tml_error *tml_key_read_globs(const struct tml_key_file *file, const struct tml_toml *value,
				     void *ret)
{
	TML_TRY(expect_strings(file, value));
	for (const struct tml_toml *glob = value->first; glob; glob = glob->next) {
		if (strchr(glob->text.data, '{'))
			return tml_toml_error(
				file->path, glob->line,
				"a pattern of '%s' has braces; write a pattern for each "
				"choice",
				value->key.data);
	}
	if (value->count)
		*(const struct tml_toml **)ret = value;
	return NULL;
}

struct tml_error *tml_key_read_tag_globs(const struct tml_key_file *file,
					 const struct tml_toml *value, void *ret)
{
	TML_TRY(expect(file, value, value, TML_TOML_TABLE, "a table such as { cpu = [\"0\"] }"));
	for (const struct tml_toml *tag = value->first, *globs; tag; tag = tag->next)
		TML_TRY(tml_key_read_globs(file, tag, &globs));
	if (value->count)
		*(const struct tml_toml **)ret = value;
	return NULL;
}

struct id_reader {
	const struct tml_key_file *file;
	const struct tml_toml *value;
	uint32_t *ids;
	size_t count, written_count;
	struct tml_map seen;
};

static void id_reader_deinit(struct id_reader *reader)
{
	tml_map_deinit(&reader->seen);
}

/** Reads a number, with the blanks around it. */
static bool parse_id(const char **pos, uint32_t *ret)
{
	*pos += strspn(*pos, " \t");
	if (!isdigit((uint8_t) * *pos))
		return false;
	char *end;
	unsigned long long id = strtoull(*pos, &end, 10);
	*pos = end + strspn(end, " \t");
	*ret = (uint32_t)id;
	return id <= INT32_MAX;
}

/** Reads `N`, or `A-B` with A below B, up to a comma or the end. */
static bool parse_range(const char **pos, uint32_t *ret_first, uint32_t *ret_last)
{
	if (!parse_id(pos, ret_first))
		return false;
	*ret_last = *ret_first;
	if (**pos == '-') {
		++*pos;
		if (!parse_id(pos, ret_last) || *ret_first >= *ret_last)
			return false;
	}
	return !**pos || **pos == ',';
}

static struct tml_error *add_id(struct id_reader *reader, uint32_t id)
{
	if (++reader->written_count > TML_KEY_MAX_IDS)
		return tml_toml_error(reader->file->path, reader->value->line,
				      "'%s' exceeds the limit of %d numbers; name fewer",
				      reader->value->key.data, TML_KEY_MAX_IDS);
	if (tml_map_get(&reader->seen, id))
		return NULL;
	reader->ids[reader->count++] = id;
	return tml_map_set(&reader->seen, id, 1) ? NULL : tml_error_nomem();
}

static struct tml_error *add_ids(struct id_reader *reader, const struct tml_toml *item)
{
	const char *pos = item->text.data;
	do {
		uint32_t first = 0, last = 0;
		if (!parse_range(&pos, &first, &last))
			return tml_toml_error(reader->file->path, item->line,
					      "'%s' holds \"%s\"; write numbers and rising ranges, "
					      "such as \"0,2,4-7\"",
					      reader->value->key.data, item->text.data);
		for (uint32_t id = first; id <= last; id++)
			TML_TRY(add_id(reader, id));
	} while (*pos++);
	return NULL;
}

struct tml_error *tml_key_read_ids(const struct tml_key_file *file, const struct tml_toml *value,
				   void *ret)
{
	TML_TRY(tml_key_read_strings(file, value, &value));
	TML_AUTO(id_reader_deinit) struct id_reader reader = { .file = file, .value = value };
	reader.ids = tml_arena_array(file->arena, TML_KEY_MAX_IDS, sizeof(*reader.ids));
	if (!reader.ids)
		return tml_error_nomem();
	for (const struct tml_toml *item = value->first; item; item = item->next)
		TML_TRY(add_ids(&reader, item));
	size_t repeats = reader.written_count - reader.count;
	if (repeats)
		tml_warn(file->monitor, "%s: line %zu: '%s' repeats %zu number%s; each counts once",
			 file->path, value->line, value->key.data, repeats, tml_plural(repeats));
	*(struct tml_key_ids *)ret = (struct tml_key_ids){ reader.ids, reader.count, value->line };
	return NULL;
}

static struct tml_error *add_tag(const struct tml_key_file *file, const struct tml_toml *tag,
				 struct tml_key_tags *tags)
{
	TML_TRY(expect_string(file, tag, tag));
	if (!tml_line_can_name(tag->key, false))
		return tml_toml_error(file->path, tag->line,
				      "'%s' cannot name a tag; write a name with no backslash or "
				      "control character",
				      tag->key.data);
	size_t i = 0;
	while (i < tags->count && strcmp(tags->items[i].key, tag->key.data) != 0)
		i++;
	if (i == TML_KEY_MAX_TAGS)
		return tml_toml_error(file->path, tag->line,
				      "the tags exceed the limit of %d; set fewer",
				      TML_KEY_MAX_TAGS);
	tags->items[i] = (struct tml_line_tag){ tag->key.data, tag->text.data };
	tags->count += i == tags->count;
	return NULL;
}

struct tml_error *tml_key_read_tags(const struct tml_key_file *file, const struct tml_toml *value,
				    void *ret)
{
	TML_TRY(expect(file, value, value, TML_TOML_TABLE, "a table such as { rack = \"r1\" }"));
	for (const struct tml_toml *tag = value->first; tag; tag = tag->next)
		TML_TRY(add_tag(file, tag, ret));
	return NULL;
}

struct tml_error *tml_key_read_tables(const struct tml_key_file *file, const struct tml_toml *value,
				      void *ret)
{
	struct tml_key_tables tables = { value, 1 };
	if (value->kind == TML_TOML_ARRAY)
		tables = (struct tml_key_tables){ value->first, value->count };
	const struct tml_toml *table = tables.first;
	for (size_t i = 0; i < tables.count; i++, table = table->next)
		TML_TRY(expect(file, value, table, TML_TOML_TABLE,
			       "a table, under its own header"));
	*(struct tml_key_tables *)ret = tables;
	return NULL;
}
