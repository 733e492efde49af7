/** What the parts of the TSDL parser share. They descend recursively, with one token in view. */
#pragma once

#include "base/buf.h"
#include "read/ctf/metadata/node.h"
#include "read/ctf/metadata/tsdl/lexer.h"
#include "read/ctf/metadata/tsdl/symbols.h"

/** An array whose length is an entry of the environment, which may come later in the text. */
struct tml_tsdl_env_length {
	struct tml_ctf_node *array;
	uint32_t name;
};

struct tml_tsdl {
	struct tml_ctf_draft *draft;
	struct tml_tsdl_lexer lexer;
	struct tml_tsdl_symbols symbols;
	unsigned depth; /**< Of the types being parsed. */
	struct tml_buf scratch;
	/** Of all open structures and variants, the innermost's last. */
	TML_VEC(struct tml_ctf_draft_member) members;
	struct tml_map scalars; /**< By the text of their declaration. */
	struct tml_map lengths; /**< By name: each env entry that could be a length, plus 1. */
	bool has_trace, big_endian;

	// What only the whole text can settle.
	TML_VEC(struct tml_ctf_node *) numbers;
	TML_VEC(struct tml_tsdl_env_length) env_lengths;
};

// parser.c: tokens and names

static inline size_t tml_tsdl_offset(const struct tml_tsdl *parser)
{
	return (size_t)(parser->lexer.text.data - parser->draft->document.text.data);
}

static inline bool tml_tsdl_at_word(const struct tml_tsdl *parser, const char *word)
{
	return tml_text_is(parser->lexer.text, word);
}

/** Passes the token if it is of this kind. */
static inline bool tml_tsdl_accept(struct tml_tsdl *parser, int token)
{
	if (parser->lexer.token != token)
		return false;
	tml_tsdl_advance(&parser->lexer);
	return true;
}

static inline bool tml_tsdl_accept_word(struct tml_tsdl *parser, const char *word)
{
	return tml_tsdl_at_word(parser, word) && tml_tsdl_accept(parser, TML_TSDL_WORD);
}

/** The kind of the token after the one in view. */
int tml_tsdl_peek(const struct tml_tsdl *parser);

/** Says that @p wanted should stand where the token does, or else that the text is cut off. */
TML_NEW_ERROR struct tml_error *tml_tsdl_unexpected(const struct tml_tsdl *parser,
						    const char *wanted);

/** Passes a token of punctuation, which must be there. */
struct tml_error *tml_tsdl_expect(struct tml_tsdl *parser, int token);

struct tml_error *tml_tsdl_read_word(struct tml_tsdl *parser, uint32_t *ret);

/** Reads words with dots between them. The text lives as long as the parser. */
struct tml_error *tml_tsdl_read_dotted(struct tml_tsdl *parser, struct tml_text *ret);

/** Reads a number, with any sign. */
struct tml_error *tml_tsdl_read_integer(struct tml_tsdl *parser, struct tml_integer *ret);

/** Reads a string into the schema's arena. The text has no NUL, but one follows it. */
struct tml_error *tml_tsdl_read_string(struct tml_tsdl *parser, struct tml_text *ret);

/** Declares @p name in the innermost scope, where it must be new. @p node becomes shared; fields
 * have none. */
struct tml_error *tml_tsdl_declare(struct tml_tsdl *parser, enum tml_tsdl_space space,
				   uint32_t name, struct tml_ctf_node *node);

/** Finds the type of a name, which must be declared. */
struct tml_error *tml_tsdl_look_up(const struct tml_tsdl *parser, enum tml_tsdl_space space,
				   uint32_t name, struct tml_ctf_node **ret);

// scalars.c. Each starts at the type's keyword.

struct tml_error *tml_tsdl_read_scalar(struct tml_tsdl *parser, enum tml_type_kind kind,
				       struct tml_ctf_node **ret);

/** Reads the labels in braces, and makes an enumeration of @p container. */
struct tml_error *tml_tsdl_read_labels(struct tml_tsdl *parser, struct tml_ctf_node *container,
				       struct tml_ctf_node **ret);

// arrays.c

/** Reads any `[length]` that follow, and makes @p type an array for each. */
struct tml_error *tml_tsdl_read_dimensions(struct tml_tsdl *parser, struct tml_ctf_node **type);

struct tml_error *tml_tsdl_read_location(struct tml_tsdl *parser,
					 const struct tml_ctf_location **ret);

// types.c

/** Reads a type that no field's name follows. */
struct tml_error *tml_tsdl_read_type(struct tml_tsdl *parser, struct tml_ctf_node **ret);

/** Whether a declaration of types starts here, where no field could. */
bool tml_tsdl_at_declaration(const struct tml_tsdl *parser);
struct tml_error *tml_tsdl_read_declaration(struct tml_tsdl *parser);

/** Whether TSDL keeps @p word for building types. */
bool tml_tsdl_is_type_keyword(struct tml_text word);

// blocks.c

/** Whether @p word opens a block at the top level. */
bool tml_tsdl_is_block_keyword(struct tml_text word);
struct tml_error *tml_tsdl_read_block(struct tml_tsdl *parser);

// meaning.c

/** Once all is read: settles what was left open, and gives roles and clocks by name. */
struct tml_error *tml_tsdl_interpret(struct tml_tsdl *parser);
