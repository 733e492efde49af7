#include <ctype.h>
#include <math.h>

#include "base/intern.h"
#include "model/number.h"
#include "pmu/metrics/step.h"

enum {
	MAX_BOX = 9999,
	MAX_QUOTED = 20,
};

enum binding {
	BINDS_AS_OR,
	BINDS_AS_AND,
	BINDS_AS_COMPARISON,
	BINDS_AS_SUM,
	BINDS_AS_PRODUCT,
	BINDS_AS_OPERAND,
};

// Unlike in Python, & and | bind looser than comparisons: Intel writes "a > 70 | b > 10".
static const struct infix {
	const char *symbol; // before any that it starts with
	enum binding binding;
	enum tml_operation operation;
} infixes[] = {
	{ "||", BINDS_AS_OR, TML_STEP_OR },
	{ "|", BINDS_AS_OR, TML_STEP_OR },
	{ "&&", BINDS_AS_AND, TML_STEP_AND },
	{ "&", BINDS_AS_AND, TML_STEP_AND },
	{ "<=", BINDS_AS_COMPARISON, TML_STEP_AT_MOST },
	{ "<", BINDS_AS_COMPARISON, TML_STEP_LESS },
	{ ">=", BINDS_AS_COMPARISON, TML_STEP_AT_LEAST },
	{ ">", BINDS_AS_COMPARISON, TML_STEP_GREATER },
	{ "==", BINDS_AS_COMPARISON, TML_STEP_EQUAL },
	{ "!=", BINDS_AS_COMPARISON, TML_STEP_UNEQUAL },
	{ "+", BINDS_AS_SUM, TML_STEP_ADD },
	{ "-", BINDS_AS_SUM, TML_STEP_SUBTRACT },
	{ "*", BINDS_AS_PRODUCT, TML_STEP_MULTIPLY },
	{ "/", BINDS_AS_PRODUCT, TML_STEP_DIVIDE },
};

/** Each parse_ function leaves its result in the last step. */
struct parser {
	struct tml_text text;
	size_t pos;
	unsigned depth;
	struct tml_formula *formula;
	struct tml_intern names, variables;
};

static void parser_deinit(struct parser *parser)
{
	tml_intern_deinit(&parser->names);
	tml_intern_deinit(&parser->variables);
}

/** NUL at the end. */
static unsigned char current(const struct parser *parser)
{
	return parser->pos < parser->text.size ? (unsigned char)parser->text.data[parser->pos] : 0;
}

static unsigned char skip_spaces(struct parser *parser)
{
	while (isspace(current(parser)))
		parser->pos++;
	return current(parser);
}

static struct tml_error *located(const struct parser *parser, struct tml_error *err)
{
	return tml_error_prefix(err, "character %zu: ", parser->pos + 1);
}

static struct tml_error *refuse(const struct parser *parser, const char *cause)
{
	return located(parser, tml_error_new(TML_ERROR_FORMAT, "%s", cause));
}

static struct tml_error *expected(struct parser *parser, const char *what)
{
	skip_spaces(parser);
	size_t left = parser->text.size - parser->pos;
	if (!left)
		return located(parser,
			       tml_error_new(TML_ERROR_FORMAT, "expected %s, but it ends", what));
	return located(parser, tml_error_new(TML_ERROR_FORMAT, "expected %s before '%.*s'", what,
					     (int)TML_MIN(left, (size_t)MAX_QUOTED),
					     parser->text.data + parser->pos));
}

/** Spaces may split @p symbol: some of Intel's files write "> =". */
static bool take_symbol(struct parser *parser, const char *symbol)
{
	skip_spaces(parser);
	size_t start = parser->pos;
	for (; *symbol && skip_spaces(parser) == (unsigned char)*symbol; symbol++)
		parser->pos++;
	if (*symbol)
		parser->pos = start;
	return !*symbol;
}

static bool is_in_word(unsigned char c)
{
	return isalnum(c) || c == '_' || c == '.' || c == '#';
}

/** The name or number that comes next. It is empty if there is none. */
static struct tml_text peek_word(struct parser *parser)
{
	unsigned char first = skip_spaces(parser), previous = 0;
	bool is_number = isdigit(first) || first == '.';
	size_t start = parser->pos;
	for (unsigned char c; (c = current(parser)); previous = c, parser->pos++) {
		bool signs_exponent = is_number && tolower(previous) == 'e' && strchr("+-", c);
		if (!is_in_word(c) && !signs_exponent)
			break;
	}
	struct tml_text word = { parser->text.data + start, parser->pos - start };
	parser->pos = start;
	return word;
}

static bool take_word(struct parser *parser, const char *string)
{
	if (!tml_text_is(peek_word(parser), string))
		return false;
	parser->pos += strlen(string);
	return true;
}

static bool take_number(struct parser *parser, double *ret)
{
	struct tml_text word = peek_word(parser);
	char copy[64] = "";
	struct tml_number number;
	if (!word.size || word.size >= sizeof(copy))
		return false;
	memcpy(copy, word.data, word.size);
	if (!tml_number_parse(copy, &number) || number.has_unit)
		return false;
	*ret = tml_number_to_real(number);
	if (!isfinite(*ret))
		return false;
	parser->pos += word.size;
	return true;
}

static uint32_t last_step(const struct parser *parser)
{
	return (uint32_t)parser->formula->steps.count - 1;
}

static struct tml_error *emit(struct parser *parser, struct tml_step step)
{
	return tml_vec_push(&parser->formula->steps, step) ? NULL : tml_error_nomem();
}

static struct tml_error *emit_constant(struct parser *parser, struct tml_figure figure)
{
	return emit(parser, (struct tml_step){ TML_STEP_CONSTANT, .figure = figure });
}

/** The right operand is the last step. */
static struct tml_error *emit_binary(struct parser *parser, enum tml_operation operation,
				     uint32_t left)
{
	return emit(parser, (struct tml_step){ operation, left, .right = last_step(parser) });
}

static struct tml_error *parse_box(struct parser *parser, int *ret)
{
	double box = 0;
	if (!take_number(parser, &box) || box > MAX_BOX || box != floor(box))
		return expected(parser, "the number of a box");
	*ret = (int)box;
	return take_symbol(parser, "]") ? NULL : expected(parser, "']'");
}

static struct tml_error *parse_variable(struct parser *parser, struct tml_text name)
{
	struct tml_formula *formula = parser->formula;
	struct tml_variable variable = { name, TML_ALL_BOXES };
	if (take_symbol(parser, "["))
		TML_TRY(parse_box(parser, &variable.box));
	uint32_t key[] = { tml_intern_add(&parser->names, name), (uint32_t)variable.box };
	uint32_t id = key[0] ? tml_intern_add(&parser->variables, TML_BYTES_OF(key)) : 0;
	if (!id || (id > formula->variables.count && !tml_vec_push(&formula->variables, variable)))
		return tml_error_nomem();
	return emit(parser, (struct tml_step){ TML_STEP_VARIABLE, .variable = id - 1 });
}

static struct tml_error *parse_expression(struct parser *parser);

/** After the opening parenthesis. */
static struct tml_error *parse_arguments(struct parser *parser, enum tml_operation operation)
{
	TML_TRY(parse_expression(parser));
	if (!take_symbol(parser, ","))
		return expected(parser, "','");
	do {
		uint32_t left = last_step(parser);
		TML_TRY(parse_expression(parser));
		TML_TRY(emit_binary(parser, operation, left));
	} while (take_symbol(parser, ","));
	return take_symbol(parser, ")") ? NULL : expected(parser, "')'");
}

static struct tml_error *parse_name(struct parser *parser, struct tml_text name)
{
	size_t start = parser->pos;
	parser->pos += name.size;
	if (!take_symbol(parser, "("))
		return parse_variable(parser, name);
	if (tml_text_is(name, "min") || tml_text_is(name, "max"))
		return parse_arguments(parser,
				       tml_text_is(name, "min") ? TML_STEP_MIN : TML_STEP_MAX);
	parser->pos = start;
	return refuse(parser, "the only functions are min and max");
}

static struct tml_error *parse_unsigned(struct parser *parser)
{
	double number = 0;
	if (take_number(parser, &number))
		return emit_constant(parser, (struct tml_figure){ .number = number });
	if (take_word(parser, "#NA"))
		return emit_constant(parser, (struct tml_figure){ .gap = TML_GAP_NOT_APPLICABLE });
	if (take_symbol(parser, "(")) {
		TML_TRY(parse_expression(parser));
		return take_symbol(parser, ")") ? NULL : expected(parser, "an operator or ')'");
	}
	struct tml_text word = peek_word(parser);
	bool is_name = isalpha(current(parser)) || current(parser) == '_';
	if (!is_name || tml_text_is(word, "if") || tml_text_is(word, "else"))
		return expected(parser, "a number, a name or '('");
	return parse_name(parser, word);
}

static struct tml_error *parse_operand(struct parser *parser)
{
	if (!take_symbol(parser, "-"))
		return parse_unsigned(parser);
	TML_TRY(emit_constant(parser, (struct tml_figure){ .number = 0 }));
	uint32_t zero = last_step(parser);
	TML_TRY(parse_unsigned(parser));
	return emit_binary(parser, TML_STEP_SUBTRACT, zero);
}

static const struct infix *take_infix(struct parser *parser, enum binding binding)
{
	for (size_t i = 0; i < TML_COUNT(infixes); i++) {
		if (infixes[i].binding == binding && take_symbol(parser, infixes[i].symbol))
			return &infixes[i];
	}
	return NULL;
}

static struct tml_error *parse_chain(struct parser *parser, enum binding binding)
{
	if (binding == BINDS_AS_OPERAND)
		return parse_operand(parser);
	TML_TRY(parse_chain(parser, binding + 1));
	const struct infix *infix;
	for (size_t count = 0; (infix = take_infix(parser, binding)); count++) {
		// Python and C read "a < b < c" differently.
		if (count && binding == BINDS_AS_COMPARISON)
			return refuse(parser, "two comparisons need '&' between them");
		uint32_t left = last_step(parser);
		TML_TRY(parse_chain(parser, binding + 1));
		TML_TRY(emit_binary(parser, infix->operation, left));
	}
	return NULL;
}

static struct tml_error *parse_choice(struct parser *parser)
{
	TML_TRY(parse_chain(parser, BINDS_AS_OR));
	if (!take_word(parser, "if"))
		return NULL;
	struct tml_step step = { TML_STEP_CHOOSE, .left = last_step(parser) };
	TML_TRY(parse_chain(parser, BINDS_AS_OR));
	step.condition = last_step(parser);
	if (!take_word(parser, "else"))
		return expected(parser, "'else'");
	TML_TRY(parse_expression(parser));
	step.right = last_step(parser);
	return emit(parser, step);
}

static struct tml_error *parse_expression(struct parser *parser)
{
	if (parser->depth > TML_FORMULA_MAX_DEPTH)
		return located(parser, tml_error_new(TML_ERROR_FORMAT, "it nests more than %d deep",
						     TML_FORMULA_MAX_DEPTH));
	parser->depth++;
	struct tml_error *err = parse_choice(parser);
	parser->depth--;
	return err;
}

struct tml_error *tml_formula_parse(struct tml_text text, struct tml_formula *ret)
{
	TML_AUTO(parser_deinit) struct parser parser = { .text = text, .formula = ret };
	TML_TRY(parse_expression(&parser));
	skip_spaces(&parser);
	return parser.pos == text.size ? NULL : expected(&parser, "an operator");
}

void tml_formula_deinit(struct tml_formula *formula)
{
	tml_vec_deinit(&formula->variables);
	tml_vec_deinit(&formula->steps);
}
