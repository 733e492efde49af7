/** What the files of the TOML parser share. Nobody else needs it. */
#pragma once

#include "base/buf.h"
#include "base/vec.h"
#include "codec/toml.h"

/** A text whose variables have been replaced. A zeroed one is empty. */
struct tml_toml_expansion {
	struct tml_buf text;
	/** Offsets of the line breaks that came from variables, and so are not the file's. */
	TML_VEC(size_t) added_breaks;
};

/** Replaces variables as tml_toml_parse() says, and drops comments. */
struct tml_error *tml_toml_expand(const struct tml_document *document, char *const *environment,
				  struct tml_toml_expansion *ret);
void tml_toml_expansion_deinit(struct tml_toml_expansion *expansion);

struct tml_toml_scanner {
	const char *path;
	const char *begin, *pos, *end;
	const size_t *added_breaks; /**< Those that are still ahead. */
	size_t added_break_count;
	size_t line; /**< Of `pos`. */
	struct tml_arena *arena;
	struct tml_buf scratch;
};

#define tml_toml_fail(scanner, ...) tml_toml_error((scanner)->path, (scanner)->line, __VA_ARGS__)

/** The next byte, or -1 at the end. */
static inline int tml_toml_peek(const struct tml_toml_scanner *scanner)
{
	return scanner->pos < scanner->end ? (uint8_t)*scanner->pos : -1;
}

/** Moves past @p token, if it is next. */
static inline bool tml_toml_skip(struct tml_toml_scanner *scanner, const char *token)
{
	size_t size = strlen(token);
	if (size > (size_t)(scanner->end - scanner->pos) || memcmp(scanner->pos, token, size) != 0)
		return false;
	scanner->pos += size;
	return true;
}

static inline void tml_toml_skip_blanks(struct tml_toml_scanner *scanner)
{
	while (tml_toml_skip(scanner, " ") || tml_toml_skip(scanner, "\t"))
		continue;
}

/** Moves past a line break, if one is next, and counts it. */
bool tml_toml_skip_break(struct tml_toml_scanner *scanner);

/** Moves past blanks and a comment, up to the end of the line. */
struct tml_error *tml_toml_skip_comment(struct tml_toml_scanner *scanner);

/** Says that the next character is out of place, and then @p remedy. */
TML_NEW_ERROR struct tml_error *tml_toml_unexpected(const struct tml_toml_scanner *scanner,
						    const char *remedy);

/** Reads one part of a key, bare or quoted. It lives until the scanner next moves. */
struct tml_error *tml_toml_read_key(struct tml_toml_scanner *scanner, struct tml_text *ret);

/** Reads any value but an array or a table, and sets the kind and the content of @p ret. */
struct tml_error *tml_toml_read_scalar(struct tml_toml_scanner *scanner, struct tml_toml *ret);

/** Whether all of @p word is a boolean, a number or a date. It sets @p ret, but for its text. */
bool tml_toml_read_word(struct tml_text word, struct tml_toml *ret);
