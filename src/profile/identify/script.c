#include "profile/identify/script.h"

#include <xxhash.h>

#include "model/ledger.h"
#include "profile/identify/source_map.h"
#include "profile/identify/syntax.h"

#define NO_OFFSET UINT32_MAX

struct source {
	struct tml_buf text;
	struct tml_document document;
	struct tml_lines lines;
	struct tml_structure structure;
};

/** What a source map says of an original, as it is here. */
struct original {
	bool is_known;
	const char *path; // NULL if there is no such file
	uint64_t content_hash;
};

struct mapping {
	struct tml_source_map map;
	const char *folders[2]; // where relative sources may start: at the map, or at the script
	struct original *originals; // NULL if there is no map
};

static void source_deinit(struct source *source)
{
	tml_buf_deinit(&source->text);
	tml_lines_deinit(&source->lines);
	tml_structure_deinit(&source->structure);
}

static void mapping_deinit(struct mapping *mapping)
{
	tml_source_map_deinit(&mapping->map);
}

/** Keeps @p err, which may be NULL, with what follows from it. */
static void report(struct tml_script *script, struct tml_error *err, const char *consequence)
{
	if (err)
		script->problems[script->problem_count++] =
			tml_error_suffix(err, "%s", consequence);
}

static struct tml_error *load(struct source *source, const char *path)
{
	if (!tml_source_exists(path))
		return tml_error_new(TML_ERROR_MISSING, "%s: the file is not here", path);
	TML_TRY(tml_load_source(path, &source->text));
	source->document = (struct tml_document){ path, tml_buf_text(&source->text) };
	return tml_lines_init(&source->lines, source->document.text);
}

static struct tml_error *parse(struct tml_script *script, struct source *source,
			       const struct tml_offsets *wanted)
{
	TML_TRY(tml_syntax_parse(&source->document, wanted, &source->structure));
	if (source->structure.has_error)
		report(script,
		       tml_document_error(&source->document, source->structure.error_offset,
					  TML_ERROR_DAMAGED,
					  "a syntax error, or syntax that is too new"),
		       "; identifiers in this file may be wrong until that is rewritten");
	return NULL;
}

/** Never 0. It is blind to what a checkout or an editor may change: CRs, a BOM, the last blanks. */
static uint64_t hash_content(struct tml_text text)
{
	const char *at = text.data, *end = at + text.size;
	if (text.size >= 3 && memcmp(at, "\xef\xbb\xbf", 3) == 0)
		at += 3;
	while (end > at && (unsigned char)end[-1] <= ' ')
		end--;
	uint64_t hash = 0;
	while (at < end) {
		const char *newline = memchr(at, '\n', end - at), *stop = newline ? newline : end;
		hash = XXH3_64bits_withSeed(at, stop - at - (stop > at && stop[-1] == '\r'), hash);
		at = newline ? newline + 1 : end;
	}
	return hash | 1;
}

/** Reads the source map that @p script names into @p text, and says in @p ret what to call it. */
static struct tml_error *load_map(struct tml_script *script, const struct tml_locator *locator,
				  char *url, struct mapping *mapping, struct tml_buf *text,
				  const char **ret)
{
	struct tml_arena *arena = &mapping->map.arena;
	if (tml_after_prefix(url, "data:")) {
		*ret = tml_arena_printf(arena, "%s: its source map", script->path);
		if (*ret && !tml_data_url_decode(url, text))
			return tml_error_new(TML_ERROR_DAMAGED, "%s is not valid base64", *ret);
		tml_buf_string(text);
		return *ret ? tml_buf_check(text) : tml_error_nomem();
	}
	if (!tml_path_is_absolute(url)) {
		url[strcspn(url, "?")] = '\0';
		tml_url_unescape(url);
	}
	*ret = tml_locate(locator, arena, mapping->folders[1], url);
	mapping->folders[0] = *ret ? tml_path_folder(arena, *ret) : NULL;
	if (!mapping->folders[0])
		return tml_error_nomem();
	if (!tml_source_exists(*ret))
		return tml_error_new(TML_ERROR_MISSING, "%s: the source map is not here", *ret);
	return tml_load_source(*ret, text);
}

static struct tml_error *read_map(struct tml_script *script, const struct tml_locator *locator,
				  struct tml_text stated, struct mapping *mapping)
{
	struct tml_arena *arena = &mapping->map.arena;
	char *url = tml_arena_copy(arena, stated.data, stated.size);
	mapping->folders[0] = mapping->folders[1] = tml_path_folder(arena, script->path);
	if (!url || !mapping->folders[0])
		return tml_error_nomem();
	TML_AUTO(tml_buf_deinit) struct tml_buf text = { 0 };
	const char *path;
	TML_TRY(load_map(script, locator, url, mapping, &text, &path));
	TML_TRY(tml_source_map_parse(&(struct tml_document){ path, tml_buf_text(&text) },
				     &mapping->map));
	mapping->originals =
		tml_arena_array(arena, mapping->map.sources.count + 1, sizeof(struct original));
	return mapping->originals ? NULL : tml_error_nomem();
}

static void open_mapping(struct tml_script *script, const struct tml_locator *locator,
			 const struct source *source, struct mapping *mapping)
{
	struct tml_text url = tml_source_map_url(source->document.text);
	struct tml_error *err = url.size ? read_map(script, locator, url, mapping) : NULL;
	// Many packages are published without their maps, and their users cannot help it.
	if (err && tml_error_code(err) == TML_ERROR_MISSING &&
	    strstr(script->path, "/node_modules/"))
		tml_error_destroy(err);
	else
		report(script, err, "; functions go by the compiled file until it is built again");
}

static struct tml_error *find_original(struct tml_script *script, const struct tml_locator *locator,
				       struct mapping *mapping, uint32_t index)
{
	struct original *original = &mapping->originals[index];
	const struct tml_map_source *source = &mapping->map.sources.data[index];
	char *unescaped = tml_arena_printf(&mapping->map.arena, "%s", source->url);
	if (!unescaped)
		return tml_error_nomem();
	// A source is a URL by the standard, but most tools write a path.
	tml_url_unescape(unescaped);
	const char *spellings[] = { source->url, unescaped };
	for (size_t i = 0; i < 4 && !original->path; i++) {
		const char *path = tml_locate(locator, &script->arena, mapping->folders[i / 2],
					      spellings[i % 2]);
		if (!path)
			return tml_error_nomem();
		original->path = tml_source_exists(path) ? path : NULL;
	}
	if (original->path && source->content.data)
		original->content_hash = hash_content(source->content);
	original->is_known = true;
	return NULL;
}

static struct tml_error *follow_map(struct tml_script *script, const struct tml_locator *locator,
				    const struct source *source, struct mapping *mapping,
				    const struct tml_part *part, struct tml_query *query)
{
	struct tml_position point = { query->position.line, query->position.column + 1 };
	const struct tml_segment *segment = tml_source_map_find(&mapping->map, point);
	if (!segment)
		segment = tml_source_map_find(&mapping->map,
					      tml_lines_position(&source->lines, part->begin));
	if (!segment) {
		query->flags |= TML_ROUTINE_ONLY_COMPILED;
		return NULL;
	}
	const struct original *original = &mapping->originals[segment->source];
	if (!original->is_known)
		TML_TRY(find_original(script, locator, mapping, segment->source));
	query->original = original->path;
	query->original_position = segment->original;
	query->content_hash = original->content_hash;
	query->fingerprint = part->fingerprint;
	return NULL;
}

static uint32_t offset_of(const struct source *source, struct tml_position position)
{
	uint32_t offset;
	return tml_lines_offset(&source->lines, position, &offset) ? offset : NO_OFFSET;
}

/** The part that @p query stands for, or NULL if no such function starts there. */
static const struct tml_part *find_function(const struct source *source,
					    const struct tml_query *query)
{
	const struct tml_structure *structure = &source->structure;
	if (tml_query_is_top_level(query))
		return structure->parts.data;
	uint32_t offset = offset_of(source, query->position);
	if (offset == NO_OFFSET)
		return NULL;
	// A byte order mark is a column to CommonJS, though not to modules.
	if (!query->position.line && offset &&
	    !tml_structure_has_head(structure, offset, query->name))
		offset--;
	const struct tml_part *part = tml_structure_find(structure, offset + 1);
	// V8 makes functions such as <static_initializer>, and its versions place them variously.
	bool fits = *query->name == '<' ? part->depth
					: tml_structure_has_head(structure, offset, query->name);
	return fits && !part->is_broken ? part : NULL;
}

static int compare_offsets(const void *a, const void *b)
{
	return TML_COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

static struct tml_error *parse_where_wanted(struct tml_script *script, struct source *source)
{
	TML_AUTO_FREE uint32_t *offsets = calloc(script->query_count, sizeof(*offsets));
	if (!offsets)
		return tml_error_nomem();
	for (size_t i = 0; i < script->query_count; i++)
		offsets[i] = offset_of(source, script->queries[i].position);
	qsort(offsets, script->query_count, sizeof(*offsets), compare_offsets);
	return parse(script, source, &(struct tml_offsets){ offsets, script->query_count });
}

static struct tml_error *read_compiled(struct tml_script *script, const struct tml_locator *locator)
{
	TML_AUTO(source_deinit) struct source source = { 0 };
	TML_AUTO(mapping_deinit) struct mapping mapping = { 0 };
	TML_TRY(load(&source, script->path));
	TML_TRY(parse_where_wanted(script, &source));
	open_mapping(script, locator, &source, &mapping);
	const struct tml_query *misfit = NULL;
	size_t misfit_count = 0;
	for (size_t i = 0; i < script->query_count; i++) {
		struct tml_query *query = &script->queries[i];
		const struct tml_part *part = find_function(&source, query);
		if (!part) {
			misfit = misfit ? misfit : query;
			misfit_count++;
			continue;
		}
		query->identifier =
			tml_structure_identifier(&source.structure, part, &script->arena);
		if (!query->identifier)
			return tml_error_nomem();
		if (mapping.originals)
			TML_TRY(follow_map(script, locator, &source, &mapping, part, query));
	}
	if (misfit)
		report(script,
		       tml_error_new(
			       TML_ERROR_DAMAGED,
			       "%s: line %u: no function %s starts at column %u, and in all %zu "
			       "of %zu do not fit the file",
			       script->path, misfit->position.line + 1, misfit->name,
			       misfit->position.column + 1, misfit_count, script->query_count),
		       "; they go by their recorded names; use the very code that ran, or record again");
	return NULL;
}

void tml_script_read_compiled(struct tml_script *script, const struct tml_locator *locator)
{
	report(script, read_compiled(script, locator),
	       ", so its functions go by their recorded names");
}

static struct tml_error *read_original(struct tml_script *script)
{
	TML_AUTO(source_deinit) struct source source = { 0 };
	TML_TRY(load(&source, script->path));
	uint64_t content_hash = hash_content(source.document.text);
	for (size_t i = 0; i < script->query_count; i++) {
		const struct tml_query *query = &script->queries[i];
		if ((query->content_hash && query->content_hash != content_hash) ||
		    offset_of(&source, query->original_position) == NO_OFFSET)
			return tml_error_new(TML_ERROR_DAMAGED,
					     "%s: it has changed since %s was built from it",
					     script->path, query->path);
	}
	TML_TRY(parse(script, &source, NULL));
	const struct tml_structure *structure = &source.structure;
	for (size_t i = 0; i < script->query_count; i++) {
		struct tml_query *query = &script->queries[i];
		const struct tml_part *part =
			tml_query_is_top_level(query)
				? structure->parts.data
				: tml_structure_find(structure,
						     offset_of(&source, query->original_position));
		if (part->is_broken)
			continue;
		query->path = script->path;
		query->identifier = tml_structure_identifier(structure, part, &script->arena);
		if (!query->identifier)
			return tml_error_nomem();
		if (!tml_map_get(&structure->fingerprints, query->fingerprint))
			query->flags |= TML_ROUTINE_ONLY_COMPILED;
	}
	return NULL;
}

void tml_script_read_original(struct tml_script *script, const struct tml_locator *locator)
{
	(void)locator;
	report(script, read_original(script),
	       "; its functions go by the compiled file; build and record again");
}
