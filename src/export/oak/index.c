#include "export/oak/index.h"

#include "write/escape.h"

/** The maps of an item of the trie. Its `datum` is its id plus one. */
enum {
	CHILDREN,
	FUNCTIONS, // of a file
};

enum {
	// Of a path, and of an identifier. The last part holds the rest, to bound JSON's nesting.
	MAX_PARTS = 100
};

struct tml_oak_module tml_oak_module_of(const struct tml_ledger *ledger, uint32_t package)
{
	const struct tml_package *known = tml_ledger_package(ledger, package);
	struct tml_oak_module module = { tml_ledger_name(ledger, known->name),
					 tml_ledger_name(ledger, known->version) };
	if (!module.name.size)
		module.name = tml_text_of("unknown");
	if (!module.version.size && strcmp(module.name.data, TML_OAK_WASM) != 0)
		module.version = tml_text_of(TML_OAK_NO_VERSION);
	return module;
}

/** Keys are interned as they are written, since escaping can make two texts one. */
static uint32_t descend(struct tml_oak_index *index, uint32_t item, uint32_t map,
			struct tml_text text)
{
	index->key.size = 0;
	tml_escape_json(&index->key, text);
	uint32_t key = tml_intern_add(&index->keys, tml_buf_text(&index->key));
	index->trie.failed |= !key || index->key.failed;
	return tml_oak_outline_add(&index->trie, item, map, key);
}

static uint32_t give_id(struct tml_oak_index *index, uint32_t item, bool is_flagged)
{
	struct tml_oak_item *entry = &index->trie.items.data[item];
	entry->datum = entry->datum ? entry->datum : ++index->id_count;
	entry->is_flagged |= is_flagged;
	return entry->datum - 1;
}

static uint32_t add_module(struct tml_oak_index *index, uint32_t package)
{
	const struct tml_package *known = tml_ledger_package(index->ledger, package);
	struct tml_oak_module module = tml_oak_module_of(index->ledger, package);
	TML_AUTO(tml_buf_deinit) struct tml_buf key = { 0 };
	if (known->origin == TML_ORIGIN_PROJECT)
		tml_buf_puts(&key, TML_OAK_PROJECT);
	else if (known->origin == TML_ORIGIN_LANG_INTERNAL &&
		 strcmp(module.name.data, TML_OAK_RUNTIME) == 0)
		tml_buf_puts(&key, TML_OAK_RUNTIME);
	else
		tml_buf_printf(&key, "%s@%s", module.name.data, module.version.data);
	index->trie.failed |= key.failed;
	uint32_t item = descend(index, 0, CHILDREN, tml_buf_text(&key));
	index->module_ids[package] = give_id(index, item, false);
	return item;
}

static uint32_t add_path(struct tml_oak_index *index, uint32_t item, const char *path)
{
	const char *rest = tml_after_prefix(path, "./");
	if (rest && tml_oak_path_implies_dot(rest))
		path = rest;
	else if (path[0] == '/' && path[1])
		item = descend(index, item, CHILDREN, (struct tml_text){ path++, 1 });
	for (size_t parts = 1; parts < MAX_PARTS && (rest = strchr(path, '/')); parts++) {
		item = descend(index, item, CHILDREN,
			       (struct tml_text){ path, (size_t)(rest - path) });
		path = rest + 1;
	}
	return descend(index, item, CHILDREN, tml_text_of(path));
}

/** A regular expression or a native name has no braces in front, and is one part. */
static uint32_t add_identifier(struct tml_oak_index *index, uint32_t item, const char *identifier)
{
	uint32_t map = FUNCTIONS;
	for (size_t parts = 1; parts < MAX_PARTS && identifier[0] == '{'; parts++) {
		const char *end = strstr(identifier, "}.{");
		if (!end)
			break;
		item = descend(index, item, map,
			       (struct tml_text){ identifier, (size_t)(end + 1 - identifier) });
		identifier = end + strlen("}.");
		map = CHILDREN;
	}
	return descend(index, item, map, tml_text_of(identifier));
}

static int compare_names(const struct tml_ledger *ledger, uint32_t a, uint32_t b)
{
	return a == b ? 0
		      : tml_text_compare(tml_ledger_name(ledger, a), tml_ledger_name(ledger, b));
}

static int compare_routines(const void *left, const void *right, void *ledger)
{
	const struct tml_routine *a = tml_ledger_routine(ledger, *(const uint32_t *)left);
	const struct tml_routine *b = tml_ledger_routine(ledger, *(const uint32_t *)right);
	const struct tml_package *of_a = tml_ledger_package(ledger, a->package);
	const struct tml_package *of_b = tml_ledger_package(ledger, b->package);
	int order = compare_names(ledger, of_a->name, of_b->name);
	order = order ? order : compare_names(ledger, of_a->version, of_b->version);
	order = order ? order : compare_names(ledger, a->file, b->file);
	return order ? order : compare_names(ledger, a->identifier, b->identifier);
}

static void add_routines(struct tml_oak_index *index, const uint32_t *order, size_t count)
{
	const struct tml_ledger *ledger = index->ledger;
	struct tml_routine last = { 0 };
	uint32_t module = 0, file = 0;
	for (const uint32_t *id = order; id < order + count; id++) {
		const struct tml_routine *routine = tml_ledger_routine(ledger, *id);
		if (routine->package != last.package)
			module = add_module(index, routine->package);
		if (routine->package != last.package || routine->file != last.file)
			file = add_path(index, module, tml_ledger_name(ledger, routine->file).data);
		last = *routine;
		uint32_t function =
			add_identifier(index, file, tml_ledger_name(ledger, last.identifier).data);
		unsigned flags = ledger->routine_flags.data[*id];
		struct tml_oak_ids *ids = &index->routine_ids[*id];
		ids->file = give_id(index, file, flags & TML_ROUTINE_UNCOMMITTED);
		ids->function = give_id(index, function, flags & TML_ROUTINE_ONLY_COMPILED);
		index->trie.failed |= !tml_vec_cover(&index->routines, index->id_count);
		if (!index->trie.failed)
			index->routines.data[ids->file] = index->routines.data[ids->function] = *id;
	}
}

struct tml_error *tml_oak_index_init(struct tml_oak_index *index, const struct tml_ledger *ledger)
{
	size_t count = ledger->routines.texts.count;
	*index = (struct tml_oak_index){
		.module_ids = calloc(ledger->packages.texts.count + 1, sizeof(*index->module_ids)),
		.routine_ids = calloc(count + 1, sizeof(*index->routine_ids)),
		.ledger = ledger,
	};
	TML_AUTO_FREE uint32_t *order = calloc(count + 1, sizeof(*order));
	if (!index->module_ids || !index->routine_ids || !order ||
	    !tml_oak_outline_init(&index->trie))
		return tml_error_nomem();
	for (uint32_t i = 0; i < count; i++)
		order[i] = i + 1;
	qsort_r(order, count, sizeof(*order), compare_routines, (void *)ledger);

	// Oaklean takes these two for granted.
	give_id(index, descend(index, 0, CHILDREN, tml_text_of(TML_OAK_PROJECT)), false);
	give_id(index, descend(index, 0, CHILDREN, tml_text_of(TML_OAK_RUNTIME)), false);
	add_routines(index, order, count);
	for (uint32_t id = 1; id <= ledger->contexts.texts.count; id++)
		add_module(index, tml_ledger_context(ledger, id)->package);
	return tml_oak_outline_link(&index->trie) ? NULL : tml_error_nomem();
}

/** @p flag is what the flags of these items are called. */
static void put_map(const struct tml_oak_index *index, const struct tml_oak_item *owner,
		    uint32_t map, const char *flag, struct tml_buf *buf)
{
	const char *separator = "{";
	tml_oak_each(item, &index->trie, owner, map) {
		tml_buf_printf(buf, "%s%s:", separator,
			       tml_intern_text(&index->keys, item->key).data);
		separator = "{";
		if (item->datum) {
			tml_buf_puts(buf, "{\"id\":");
			tml_buf_put_uint(buf, item->datum - 1);
			separator = ",";
		}
		if (item->is_flagged)
			tml_buf_printf(buf, ",\"%s\":true", flag);
		if (item->maps[CHILDREN].count) {
			tml_buf_printf(buf, "%s\"children\":", separator);
			put_map(index, item, CHILDREN, flag, buf);
		}
		if (item->maps[FUNCTIONS].count) {
			tml_buf_puts(buf, ",\"file\":");
			put_map(index, item, FUNCTIONS, "npiosc", buf);
		}
		tml_buf_putc(buf, '}');
		separator = ",";
	}
	tml_buf_putc(buf, '}');
}

void tml_oak_index_put(const struct tml_oak_index *index, struct tml_buf *buf)
{
	tml_buf_puts(buf, "{\"currentId\":");
	tml_buf_put_uint(buf, index->id_count);
	tml_buf_puts(buf, ",\"moduleMap\":");
	put_map(index, index->trie.items.data, CHILDREN, "cucc", buf);
	tml_buf_putc(buf, '}');
}

void tml_oak_index_deinit(struct tml_oak_index *index)
{
	free(TML_TAKE(index->module_ids));
	free(TML_TAKE(index->routine_ids));
	tml_vec_deinit(&index->routines);
	tml_oak_outline_deinit(&index->trie);
	tml_intern_deinit(&index->keys);
	tml_buf_deinit(&index->key);
}
