#include "profile/identify/script.h"

#include "base/mishap.h"
#include "model/ledger.h"
#include "profile/identify/mapping.h"
#include "profile/identify/syntax.h"

#define NO_OFFSET UINT32_MAX

struct source {
	struct tml_buf text;
	struct tml_document document;
	struct tml_lines lines;
	struct tml_structure structure;
};

static void source_deinit(struct source *source)
{
	tml_buf_deinit(&source->text);
	tml_lines_deinit(&source->lines);
	tml_structure_deinit(&source->structure);
}

/** Keeps @p err, which may be NULL, with what follows from it. */
static void report(struct tml_script *script, struct tml_error *err, const char *consequence)
{
	if (err)
		script->problems[script->problem_count++] =
			tml_is_mishap(err) ? err : tml_error_suffix(err, "%s", consequence);
}

static struct tml_error *load(struct source *source, const char *path)
{
	struct tml_error *err = NULL;
	if (!tml_source_exists(path, &err))
		return err ? err
			   : tml_error_new(TML_ERROR_MISSING, "%s: the file is not here", path);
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
					  "a syntax error, or syntax that the grammar lacks"),
		       "; identifiers in this file may be wrong until that is rewritten");
	return NULL;
}

/** Many packages are published without their maps or sources, and their users cannot help it. */
static void report_of_map(struct tml_script *script, struct tml_error *err, const char *consequence)
{
	if (err && tml_error_code(err) == TML_ERROR_MISSING && tml_path_is_installed(script->path))
		tml_error_destroy(err);
	else
		report(script, err, consequence);
}

static struct tml_error *follow_map(struct tml_script_map *mapping, const struct source *source,
				    const struct tml_part *part, struct tml_script_query *query)
{
	struct tml_position point = { query->position.line, query->position.column + 1 };
	const struct tml_map_segment *segment = tml_source_map_find(&mapping->map, point);
	if (!segment)
		segment = tml_source_map_find(&mapping->map,
					      tml_lines_position(&source->lines, part->begin));
	// A bundle's own code is that of all its sources, and not of the one that comes first.
	if (!segment || (tml_script_query_is_top_level(query) && mapping->map.sources.count > 1)) {
		query->flags |= TML_ROUTINE_ONLY_COMPILED;
		return NULL;
	}
	const struct tml_original *original = tml_script_map_original(mapping, segment->source);
	if (!original)
		return tml_error_nomem();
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
					    const struct tml_script_query *query)
{
	const struct tml_structure *structure = &source->structure;
	if (tml_script_query_is_top_level(query))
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

/**
 * Warns of the functions that are not where they were recorded. If most are not, this is other code
 * than what ran, in which the rest fit by chance; it then returns false.
 */
static bool check_fit(struct tml_script *script, const struct source *source)
{
	const struct tml_script_query *first = NULL;
	size_t count = 0;
	for (size_t i = 0; i < script->query_count; i++) {
		if (!find_function(source, &script->queries[i]) && !count++)
			first = &script->queries[i];
	}
	if (!first)
		return true;
	bool most_fit = count <= script->query_count / 2;
	report(script,
	       tml_error_new(
		       TML_ERROR_DAMAGED,
		       "%s: line %u: no function %s starts at column %u; %zu of %zu functions "
		       "do not fit the file, so %s go by their recorded names",
		       script->path, first->position.line + 1, first->name,
		       first->position.column + 1, count, script->query_count,
		       most_fit ? "those" : "all"),
	       tml_path_has_types(script->path)
		       ? "; if it was compiled in memory, as by tsx, ts-node or Jest, build it with "
			 "source maps and record the output"
		       : "; use the very code that ran, or record again");
	return most_fit;
}

static void report_lost_originals(struct tml_script *script, const struct tml_script_map *mapping)
{
	const char *url = tml_script_map_lost_original(mapping);
	if (url)
		report_of_map(script,
			      tml_error_new(TML_ERROR_MISSING, "%s: its source %s is not here",
					    script->path, url),
			      "; functions go by the compiled file until the sources are where "
			      "its map says");
}

static struct tml_error *read_compiled(struct tml_script *script, const struct tml_locator *locator)
{
	TML_AUTO(source_deinit) struct source source = { 0 };
	TML_AUTO(tml_script_map_deinit)
	struct tml_script_map mapping = { locator, script->path, .paths = &script->arena };
	TML_TRY(load(&source, script->path));
	TML_TRY(parse_where_wanted(script, &source));
	if (!check_fit(script, &source))
		return NULL;
	report_of_map(script, tml_script_map_open(&mapping, source.document.text),
		      "; functions go by the compiled file until it is built again");
	for (size_t i = 0; i < script->query_count; i++) {
		struct tml_script_query *query = &script->queries[i];
		const struct tml_part *part = find_function(&source, query);
		if (!part)
			continue;
		query->identifier =
			tml_structure_identifier(&source.structure, part, &script->arena);
		if (!query->identifier)
			return tml_error_nomem();
		if (mapping.originals)
			TML_TRY(follow_map(&mapping, &source, part, query));
	}
	TML_TRY(TML_TAKE(mapping.mishap));
	report_lost_originals(script, &mapping);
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
	uint64_t content_hash = tml_hash_source(source.document.text);
	for (size_t i = 0; i < script->query_count; i++) {
		const struct tml_script_query *query = &script->queries[i];
		if ((query->content_hash && query->content_hash != content_hash) ||
		    offset_of(&source, query->original_position) == NO_OFFSET)
			return tml_error_new(TML_ERROR_DAMAGED,
					     "%s: it has changed since %s was built from it",
					     script->path, query->path);
	}
	TML_TRY(parse(script, &source, NULL));
	const struct tml_structure *structure = &source.structure;
	for (size_t i = 0; i < script->query_count; i++) {
		struct tml_script_query *query = &script->queries[i];
		const struct tml_part *part =
			tml_script_query_is_top_level(query)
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
