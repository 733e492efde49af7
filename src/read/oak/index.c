// The index gives ids to modules, to files in a trie of path components, and to functions in a
// trie of the parts of identifiers. JSON's limit on nesting bounds the recursion.
#include <inttypes.h>

#include "read/oak/report.h"

enum {
	// A trie can spell out far more text than it holds.
	MAX_SPELT_MIB = 1024
};

struct walker {
	struct tml_oak_reader *reader;
	struct tml_buf path, identifier;
	size_t spelt_size;
};

struct tml_package tml_oak_package(struct tml_ledger *ledger, struct tml_text key)
{
	struct tml_package package = { .origin = TML_ORIGIN_EXTERN };
	if (tml_text_is(key, TML_OAK_PROJECT))
		package.origin = TML_ORIGIN_PROJECT;
	else if (tml_text_is(key, TML_OAK_RUNTIME))
		package.origin = TML_ORIGIN_LANG_INTERNAL;
	// The name of a scoped package starts with '@'.
	const char *at = key.size > 1 ? memrchr(key.data + 1, '@', key.size - 1) : NULL;
	if (at) {
		struct tml_text version = { at + 1, (size_t)(key.data + key.size - at - 1) };
		if (!tml_text_is(version, TML_OAK_NO_VERSION))
			package.version = tml_ledger_add_name(ledger, version);
		key.size = (size_t)(at - key.data);
	}
	package.name = tml_ledger_add_name(ledger, key);
	return package;
}

static uint64_t key_of(enum tml_oak_level level, uint64_t id)
{
	return (uint64_t)level << 32 | id;
}

struct tml_error *tml_oak_find(const struct tml_oak_reader *reader, size_t offset,
			       enum tml_oak_level level, uint64_t id, struct tml_oak_name *ret)
{
	static const char *const levels[] = { "module", "file", "function" };
	uint64_t number = id <= UINT32_MAX ? tml_map_get(&reader->name_ids, key_of(level, id)) : 0;
	if (!number)
		return tml_oak_damaged(reader, offset, "the index has no %s with the id %" PRIu64,
				       levels[level], id);
	*ret = reader->names.data[number - 1];
	return NULL;
}

static struct tml_error *define(struct tml_oak_reader *reader, enum tml_oak_level level,
				const struct tml_json *id, struct tml_oak_name name)
{
	if (id->kind != TML_JSON_INTEGER || id->integer.bits > UINT32_MAX)
		return tml_oak_skip(reader, tml_oak_damaged(reader, id->offset,
							    "an id is no integer of 32 bits"));
	uint64_t key = key_of(level, id->integer.bits);
	if (tml_map_get(&reader->name_ids, key))
		return tml_oak_skip(reader,
				    tml_oak_damaged(reader, id->offset,
						    "the index gives the id %" PRIu64 " twice",
						    id->integer.bits));
	if (!tml_vec_push(&reader->names, name) ||
	    !tml_map_set(&reader->name_ids, key, reader->names.count))
		return tml_error_nomem();
	return NULL;
}

static struct tml_error *spell(struct walker *walker, struct tml_text text, uint32_t *ret)
{
	walker->spelt_size += text.size;
	if (walker->spelt_size > (size_t)MAX_SPELT_MIB << 20)
		return tml_error_new(TML_ERROR_FORMAT,
				     "%s: its names exceed the limit of %d MiB; check its index",
				     walker->reader->document.path, MAX_SPELT_MIB);
	*ret = tml_ledger_add_name(&walker->reader->profile->ledger, text);
	return NULL;
}

static const struct tml_json *first_member(const struct tml_json *object, const char *key)
{
	const struct tml_json *map = tml_json_get(object, key);
	return map && map->kind == TML_JSON_OBJECT ? map->first : NULL;
}

static unsigned flag_if(const struct tml_json *entry, const char *key, unsigned flag)
{
	const struct tml_json *value = tml_json_get(entry, key);
	return value && value->kind == TML_JSON_BOOL && value->truth ? flag : 0;
}

static struct tml_error *read_functions(struct walker *walker, const struct tml_json *entry,
					const struct tml_oak_name *file)
{
	for (size_t size = walker->identifier.size; entry; entry = entry->next) {
		walker->identifier.size = size;
		tml_buf_puts(&walker->identifier, entry->key);
		const struct tml_json *id = tml_json_get(entry, "id");
		if (id) {
			struct tml_oak_name name = *file;
			name.flags |= flag_if(entry, "npiosc", TML_ROUTINE_ONLY_COMPILED);
			TML_TRY(spell(walker, tml_buf_text(&walker->identifier), &name.identifier));
			TML_TRY(define(walker->reader, TML_OAK_LEVEL_FUNCTION, id, name));
		}
		tml_buf_putc(&walker->identifier, '.');
		TML_TRY(read_functions(walker, first_member(entry, "children"), file));
	}
	return NULL;
}

/** The walker's `path` has "./" in front, whether that belongs to it or not. */
static struct tml_error *read_file(struct walker *walker, const struct tml_json *entry,
				   struct tml_package package)
{
	const struct tml_json *id = tml_json_get(entry, "id");
	if (!id)
		return NULL;
	const char *path = tml_buf_string(&walker->path);
	TML_TRY(tml_buf_check(&walker->path));
	path += tml_oak_path_implies_dot(path + strlen("./")) ? 0 : strlen("./");
	struct tml_oak_name name = { package,
				     .flags = flag_if(entry, "cucc", TML_ROUTINE_UNCOMMITTED) };
	TML_TRY(spell(walker, tml_text_of(path), &name.file));
	TML_TRY(define(walker->reader, TML_OAK_LEVEL_FILE, id, name));
	walker->identifier.size = 0;
	return read_functions(walker, first_member(entry, "file"), &name);
}

static struct tml_error *read_files(struct walker *walker, const struct tml_json *entry,
				    struct tml_package package)
{
	for (size_t size = walker->path.size; entry; entry = entry->next) {
		walker->path.size = size;
		tml_buf_puts(&walker->path, entry->key);
		TML_TRY(read_file(walker, entry, package));
		if (strcmp(entry->key, "/") != 0)
			tml_buf_putc(&walker->path, '/');
		TML_TRY(read_files(walker, first_member(entry, "children"), package));
	}
	return NULL;
}

static void drop_walker(struct walker *walker)
{
	tml_buf_deinit(&walker->path);
	tml_buf_deinit(&walker->identifier);
}

struct tml_error *tml_oak_read_index(struct tml_oak_reader *reader, const struct tml_json *index)
{
	TML_AUTO(drop_walker) struct walker walker = { .reader = reader };
	for (const struct tml_json *module = first_member(index, "moduleMap"); module;
	     module = module->next) {
		struct tml_oak_name name = {
			.package =
				tml_oak_package(&reader->profile->ledger, tml_text_of(module->key)),
		};
		const struct tml_json *id = tml_json_get(module, "id");
		if (id)
			TML_TRY(define(reader, TML_OAK_LEVEL_MODULE, id, name));
		walker.path.size = 0;
		tml_buf_puts(&walker.path, "./");
		TML_TRY(read_files(&walker, first_member(module, "children"), name.package));
	}
	return tml_buf_check(&walker.identifier);
}
