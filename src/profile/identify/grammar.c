#include "profile/identify/grammar.h"

static const struct {
	char type[31];
	uint8_t kind;
} types[] = {
	{ "abstract_class_declaration", TML_NODE_CLASS },
	{ "ambient_declaration", TML_NODE_DECLARE },
	{ "arguments", TML_NODE_ARGUMENTS },
	{ "array_pattern", TML_NODE_PATTERN },
	{ "arrow_function", TML_NODE_ARROW },
	{ "assignment_expression", TML_NODE_ASSIGNMENT },
	{ "assignment_pattern", TML_NODE_PATTERN },
	{ "catch_clause", TML_NODE_CATCH },
	{ "class", TML_NODE_CLASS_EXPRESSION },
	{ "class_body", TML_NODE_CLASS_BODY },
	{ "class_declaration", TML_NODE_CLASS },
	{ "class_static_block", TML_NODE_STATIC_BLOCK },
	{ "computed_property_name", TML_NODE_COMPUTED_KEY },
	{ "decorator", TML_NODE_DECORATOR },
	{ "do_statement", TML_NODE_WHILE },
	{ "else_clause", TML_NODE_ELSE },
	{ "export_statement", TML_NODE_EXPORT },
	{ "finally_clause", TML_NODE_FINALLY },
	{ "for_in_statement", TML_NODE_FOR },
	{ "for_statement", TML_NODE_FOR },
	{ "function_declaration", TML_NODE_FUNCTION },
	{ "function_expression", TML_NODE_FUNCTION_EXPRESSION },
	{ "generator_function", TML_NODE_FUNCTION_EXPRESSION },
	{ "generator_function_declaration", TML_NODE_FUNCTION },
	{ "if_statement", TML_NODE_IF },
	{ "internal_module", TML_NODE_NAMESPACE },
	{ "method_definition", TML_NODE_METHOD },
	{ "module", TML_NODE_NAMESPACE },
	{ "object", TML_NODE_OBJECT },
	{ "object_pattern", TML_NODE_OBJECT_PATTERN },
	{ "pair", TML_NODE_PAIR },
	{ "pair_pattern", TML_NODE_PAIR_PATTERN },
	{ "program", TML_NODE_PROGRAM },
	{ "public_field_definition", TML_NODE_FIELD },
	{ "rest_pattern", TML_NODE_PATTERN },
	{ "statement_block", TML_NODE_BLOCK },
	{ "switch_case", TML_NODE_CASE },
	{ "switch_default", TML_NODE_CASE },
	{ "switch_statement", TML_NODE_SWITCH },
	{ "try_statement", TML_NODE_TRY },
	{ "type_parameters", TML_NODE_TYPE_PARAMETERS },
	{ "variable_declarator", TML_NODE_VARIABLE },
	{ "while_statement", TML_NODE_WHILE },
};

static int compare_type(const void *name, const void *entry)
{
	return strcmp(name, entry);
}

uint8_t *tml_node_kinds(const TSLanguage *language)
{
	uint32_t count = ts_language_symbol_count(language);
	uint8_t *kinds = calloc(count, sizeof(*kinds));
	for (uint32_t symbol = 0; kinds && symbol < count; symbol++) {
		if (ts_language_symbol_type(language, symbol) != TSSymbolTypeRegular)
			continue;
		__typeof__(*types) *entry =
			bsearch(ts_language_symbol_name(language, symbol), types, TML_COUNT(types),
				sizeof(*types), compare_type);
		kinds[symbol] = entry ? entry->kind : TML_NODE_OTHER;
	}
	return kinds;
}
