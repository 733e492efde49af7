#include "profile/identify/syntax.h"

#include "profile/identify/grammar.h"
#include "profile/identify/walk.h"

const bool tml_has_syntax = true;

static void drop_tree(TSTree **tree)
{
	ts_tree_delete(*tree);
}

/** NULL if the library does not take the grammar. */
static TSTree *parse(const TSLanguage *language, struct tml_text text)
{
	TSParser *parser = ts_parser_new();
	TSTree *tree = ts_parser_set_language(parser, language)
			       ? ts_parser_parse_string(parser, NULL, text.data, text.size)
			       : NULL;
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
	if (tml_has_suffix(source->path, "sx"))
		return parse(tree_sitter_tsx(), source->text);
	TML_AUTO(drop_tree) TSTree *plain = parse(tree_sitter_typescript(), source->text);
	if (has_types || is_clean(plain))
		return TML_TAKE(plain);
	TML_AUTO(drop_tree) TSTree *with_jsx = parse(tree_sitter_tsx(), source->text);
	return is_clean(with_jsx) ? TML_TAKE(with_jsx) : TML_TAKE(plain);
}

struct tml_error *tml_syntax_parse(const struct tml_document *source,
				   const struct tml_offsets *wanted, struct tml_structure *ret)
{
	bool has_types = tml_has_suffix(source->path, "ts") || tml_has_suffix(source->path, "tsx");
	TML_AUTO(tml_abridged_deinit) struct tml_abridged abridged = { 0 };
	TML_AUTO(drop_tree) TSTree *tree = NULL;
	if (wanted && !has_types && tml_abridge(source->text, *wanted, &abridged))
		tree = parse(tree_sitter_typescript(), tml_buf_text(&abridged.text));
	if (!is_clean(tree)) {
		abridged.cuts.count = 0;
		ts_tree_delete(tree);
		tree = parse_whole(source, has_types);
	}
	if (!tree)
		return tml_error_new(TML_ERROR_FORMAT,
				     "%s: the installed tree-sitter does not take our grammar; "
				     "install version 0.20.7 or later",
				     source->path);
	tml_walk_syntax(tree, &(struct tml_parsed){ source->text, &abridged }, ret);
	if (ret->failed)
		return tml_error_nomem();
	const struct tml_part *last = &ret->parts.data[ret->parts.count - 1];
	if (last->depth > TML_STRUCTURE_MAX_DEPTH)
		return tml_document_error(source, last->begin, TML_ERROR_FORMAT,
					  "functions and scopes nest deeper than %d levels",
					  TML_STRUCTURE_MAX_DEPTH);
	return NULL;
}
