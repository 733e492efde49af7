/** The two grammars, and the kinds of their nodes that bear on names. */
#pragma once

#include <tree_sitter/api.h>

#include "base/compiler.h"

const TSLanguage *tree_sitter_typescript(void);
const TSLanguage *tree_sitter_tsx(void);

enum tml_node_kind {
	TML_NODE_OTHER,
	TML_NODE_ARGUMENTS,
	TML_NODE_ARROW,
	TML_NODE_ASSIGNMENT,
	TML_NODE_BLOCK,
	TML_NODE_CASE,
	TML_NODE_CATCH,
	TML_NODE_CLASS,
	TML_NODE_CLASS_BODY,
	TML_NODE_CLASS_EXPRESSION,
	TML_NODE_COMPUTED_KEY,
	TML_NODE_DECLARE,
	TML_NODE_DECORATOR,
	TML_NODE_ELSE,
	TML_NODE_EXPORT,
	TML_NODE_FIELD,
	TML_NODE_FINALLY,
	TML_NODE_FOR,
	TML_NODE_FUNCTION,
	TML_NODE_FUNCTION_EXPRESSION,
	TML_NODE_IF,
	TML_NODE_METHOD,
	TML_NODE_NAMESPACE,
	TML_NODE_OBJECT,
	TML_NODE_OBJECT_PATTERN,
	TML_NODE_PAIR,
	TML_NODE_PAIR_PATTERN,
	TML_NODE_PATTERN, /**< Any other piece of one. */
	TML_NODE_PROGRAM,
	TML_NODE_STATIC_BLOCK,
	TML_NODE_SWITCH,
	TML_NODE_TRY,
	TML_NODE_TYPE_PARAMETERS,
	TML_NODE_VARIABLE,
	TML_NODE_WHILE,
};

/** Returns the enum tml_node_kind of each symbol, for the caller to free; or NULL. */
uint8_t *tml_node_kinds(const TSLanguage *language);
