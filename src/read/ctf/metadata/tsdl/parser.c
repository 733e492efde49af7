#include "read/ctf/metadata/tsdl/parser.h"

enum {
	MAX_QUOTED = 40 // bytes of a token in a message
};

static const char *const space_names[TML_TSDL_SPACE_COUNT] = {
	"type", "struct", "variant", "enum", "field", "option",
};

int tml_tsdl_peek(const struct tml_tsdl *parser)
{
	struct tml_tsdl_lexer ahead = parser->lexer;
	tml_tsdl_advance(&ahead);
	return ahead.token;
}

static bool at_end(const struct tml_tsdl *parser)
{
	const struct tml_tsdl_lexer *lexer = &parser->lexer;
	// A last character may be the start of a longer token.
	return lexer->end - lexer->text.data <= (lexer->token == '.' ? 2 : 1);
}

static struct tml_error *ends_early(const struct tml_tsdl *parser)
{
	return tml_document_error(&parser->draft->document, tml_tsdl_offset(parser),
				  TML_ERROR_DAMAGED,
				  "the metadata ends early" TML_CTF_REMEDY_UNFLUSHED);
}

struct tml_error *tml_tsdl_unexpected(const struct tml_tsdl *parser, const char *wanted)
{
	const struct tml_tsdl_lexer *lexer = &parser->lexer;
	size_t offset = tml_tsdl_offset(parser);
	int size = (int)TML_MIN(lexer->text.size, MAX_QUOTED);
	if (at_end(parser))
		return ends_early(parser);
	if (lexer->token == TML_TSDL_BAD_NUMBER)
		return tml_ctf_invalid(parser->draft, offset,
				       "'%.*s' is not an integer of at most 64 bits", size,
				       lexer->text.data);
	if (lexer->token < ' ' || (lexer->token > '~' && lexer->token < TML_TSDL_END))
		return tml_ctf_invalid(parser->draft, offset, "expected %s, found the byte 0x%02x",
				       wanted, lexer->token);
	return tml_ctf_invalid(parser->draft, offset, "expected %s, found '%.*s'", wanted, size,
			       lexer->text.data);
}

struct tml_error *tml_tsdl_expect(struct tml_tsdl *parser, int token)
{
	if (tml_tsdl_accept(parser, token))
		return NULL;
	char quoted[] = { '\'', (char)token, '\'', '\0' };
	return tml_tsdl_unexpected(parser, token == TML_TSDL_BIND ? "':='" : quoted);
}

static struct tml_error *take_word(struct tml_tsdl *parser, struct tml_text *ret)
{
	*ret = parser->lexer.text;
	return tml_tsdl_accept(parser, TML_TSDL_WORD) ? NULL
						      : tml_tsdl_unexpected(parser, "a name");
}

struct tml_error *tml_tsdl_read_word(struct tml_tsdl *parser, uint32_t *ret)
{
	struct tml_text word;
	TML_TRY(take_word(parser, &word));
	return tml_ctf_intern(parser->draft, word, ret);
}

struct tml_error *tml_tsdl_read_dotted(struct tml_tsdl *parser, struct tml_text *ret)
{
	TML_TRY(take_word(parser, ret));
	if (parser->lexer.token != '.')
		return NULL;
	struct tml_buf *joined = &parser->scratch;
	joined->size = 0;
	tml_buf_put(joined, ret->data, ret->size);
	while (tml_tsdl_accept(parser, '.')) {
		struct tml_text word;
		TML_TRY(take_word(parser, &word));
		tml_buf_putc(joined, '.');
		tml_buf_put(joined, word.data, word.size);
	}
	TML_TRY(tml_buf_check(joined));
	uint32_t name;
	TML_TRY(tml_ctf_intern(parser->draft, tml_buf_text(joined), &name));
	*ret = tml_intern_text(&parser->draft->names, name);
	return NULL;
}

struct tml_error *tml_tsdl_read_integer(struct tml_tsdl *parser, struct tml_integer *ret)
{
	bool minus = !tml_tsdl_accept(parser, '+') && tml_tsdl_accept(parser, '-');
	if (parser->lexer.token != TML_TSDL_NUMBER ||
	    !tml_integer_make(minus, parser->lexer.number, ret))
		return tml_tsdl_unexpected(parser, "an integer of at most 64 bits");
	tml_tsdl_advance(&parser->lexer);
	return NULL;
}

struct tml_error *tml_tsdl_read_string(struct tml_tsdl *parser, struct tml_text *ret)
{
	char *text = tml_arena_alloc(tml_ctf_arena(parser->draft), parser->lexer.text.size - 1);
	if (!text)
		return tml_error_nomem();
	*ret = (struct tml_text){ text, strnlen(text, tml_tsdl_unquote(parser->lexer.text, text)) };
	tml_tsdl_advance(&parser->lexer);
	return NULL;
}

struct tml_error *tml_tsdl_declare(struct tml_tsdl *parser, enum tml_tsdl_space space,
				   uint32_t name, struct tml_ctf_node *node)
{
	if (tml_tsdl_is_local(&parser->symbols, space, name))
		return tml_ctf_invalid(parser->draft, tml_tsdl_offset(parser),
				       "the %s '%s' is declared twice", space_names[space],
				       tml_ctf_name(parser->draft, name));
	if (node)
		node->shared = true;
	return tml_tsdl_bind(&parser->symbols, space, name, node) ? NULL : tml_error_nomem();
}

struct tml_error *tml_tsdl_look_up(const struct tml_tsdl *parser, enum tml_tsdl_space space,
				   uint32_t name, struct tml_ctf_node **ret)
{
	const struct tml_tsdl_symbol *symbol = tml_tsdl_find(&parser->symbols, space, name);
	if (symbol) {
		*ret = symbol->node;
		return NULL;
	}
	int next = tml_tsdl_peek(parser);
	if (next == TML_TSDL_END || next == TML_TSDL_CUT_OFF) // the name may have had more words
		return ends_early(parser);
	return tml_ctf_invalid(parser->draft, tml_tsdl_offset(parser),
			       "the %s '%s' is not declared", space_names[space],
			       tml_ctf_name(parser->draft, name));
}

static void parser_deinit(struct tml_tsdl *parser)
{
	tml_tsdl_symbols_deinit(&parser->symbols);
	tml_buf_deinit(&parser->scratch);
	tml_vec_deinit(&parser->members);
	tml_map_deinit(&parser->scalars);
	tml_map_deinit(&parser->lengths);
	tml_vec_deinit(&parser->numbers);
	tml_vec_deinit(&parser->env_lengths);
}

struct tml_error *tml_tsdl_parse(struct tml_ctf_draft *draft)
{
	struct tml_text text = draft->document.text;
	TML_AUTO(parser_deinit)
	struct tml_tsdl parser = {
		.draft = draft,
		.lexer = { .text = { text.data, 0 }, .end = text.data + text.size },
	};
	tml_tsdl_advance(&parser.lexer);
	while (parser.lexer.token != TML_TSDL_END) {
		if (tml_tsdl_at_declaration(&parser))
			TML_TRY(tml_tsdl_read_declaration(&parser));
		else if (parser.lexer.token != ';')
			TML_TRY(tml_tsdl_read_block(&parser));
		TML_TRY(tml_tsdl_expect(&parser, ';'));
	}
	if (!parser.has_trace)
		return tml_document_error(
			&draft->document, text.size, TML_ERROR_DAMAGED,
			"the metadata ends early, with no trace block" TML_CTF_REMEDY_UNFLUSHED);
	return tml_tsdl_interpret(&parser);
}
