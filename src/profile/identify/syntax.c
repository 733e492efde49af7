#include "profile/identify/syntax.h"

#include "base/clock.h"
#include "profile/identify/grammar.h"
#include "profile/identify/paths.h"
#include "profile/identify/tree_memory.h"
#include "profile/identify/walk.h"

// Of a thread's CPU time. Code takes a twentieth of it, but recovery from errors may never end.
enum {
	PATIENCE_MS = 2000,
	PATIENCE_MS_PER_KIB = 5,
};

const bool tml_has_syntax = true;

static void drop_tree(TSTree **tree)
{
	ts_tree_delete(*tree);
}

static const char *read_text(void *context, uint32_t offset, TSPoint point, uint32_t *ret)
{
	(void)point;
	struct tml_text text = *(const struct tml_text *)context;
	size_t start = TML_MIN(offset, text.size);
	*ret = (uint32_t)(text.size - start);
	return text.data + start;
}

static int64_t cpu_time_ms(void)
{
	return tml_clock_ns(CLOCK_THREAD_CPUTIME_ID) / 1000000;
}

static bool is_overdue(TSParseState *state)
{
	return cpu_time_ms() > *(const int64_t *)state->payload;
}

/** NULL if it takes too long. */
static TSTree *parse(const TSLanguage *language, struct tml_text text)
{
	int64_t deadline_ms =
		cpu_time_ms() + PATIENCE_MS + (int64_t)(text.size >> 10) * PATIENCE_MS_PER_KIB;
	TSParser *parser = ts_parser_new();
	ts_parser_set_language(parser, language);
	TSTree *tree = ts_parser_parse_with_options(
		parser, NULL, (TSInput){ .payload = &text, .read = read_text },
		(TSParseOptions){ &deadline_ms, is_overdue });
	ts_parser_delete(parser);
	return tree;
}

static bool is_clean(const TSTree *tree)
{
	return tree && !ts_node_has_error(ts_tree_root_node(tree));
}

/** Parses the whole of @p source. Only TypeScript's own extensions rule JSX in or out. */
static TSTree *parse_whole(const struct tml_document *source, bool has_types)
{
	if (tml_has_suffix(source->path, ".jsx") || tml_has_suffix(source->path, ".tsx"))
		return parse(tree_sitter_tsx(), source->text);
	TML_AUTO(drop_tree) TSTree *plain = parse(tree_sitter_typescript(), source->text);
	if (has_types || !plain || is_clean(plain))
		return TML_TAKE(plain);
	TML_AUTO(drop_tree) TSTree *with_jsx = parse(tree_sitter_tsx(), source->text);
	return is_clean(with_jsx) ? TML_TAKE(with_jsx) : TML_TAKE(plain);
}

struct parsing {
	const struct tml_document *source;
	bool has_types, is_abridged, is_overdue;
	struct tml_abridged abridged;
	struct tml_structure *structure;
};

/** The last tree is left to the pool. */
static void parse_and_walk(void *context)
{
	struct parsing *job = context;
	TSTree *tree = NULL;
	if (job->is_abridged)
		tree = parse(tree_sitter_typescript(), tml_buf_text(&job->abridged.text));
	if (!is_clean(tree)) {
		job->abridged.cuts.count = 0;
		ts_tree_delete(tree);
		tree = parse_whole(job->source, job->has_types);
	}
	job->is_overdue = !tree;
	if (tree)
		tml_walk_syntax(tree, &(struct tml_parsed){ job->source->text, &job->abridged },
				job->structure);
}

struct tml_error *tml_syntax_parse(const struct tml_document *source,
				   const struct tml_offsets *wanted, struct tml_structure *ret)
{
	struct parsing job = { source, tml_path_has_types(source->path), .structure = ret };
	job.is_abridged =
		wanted && !job.has_types && tml_abridge(source->text, *wanted, &job.abridged);
	if (!tml_tree_memory_run(parse_and_walk, &job))
		ret->failed = true;
	tml_abridged_deinit(&job.abridged);
	if (job.is_overdue)
		return tml_error_new(TML_ERROR_FORMAT,
				     "%s: parsing it takes far too long, as if it were no script",
				     source->path);
	if (ret->failed)
		return tml_error_nomem();
	const struct tml_part *last = &ret->parts.data[ret->parts.count - 1];
	if (last->depth > TML_STRUCTURE_MAX_DEPTH)
		return tml_document_error(source, last->begin, TML_ERROR_FORMAT,
					  "functions and scopes nest deeper than %d levels",
					  TML_STRUCTURE_MAX_DEPTH);
	return NULL;
}
