/** The `{ name = value; name := type; }` of blocks and of scalar types. */
#pragma once

#include "read/ctf/metadata/tsdl/parser.h"

/** What a value is. An integer may be both SIGNED and UNSIGNED. */
enum {
	TML_TSDL_UNSIGNED = 1 << 0,
	TML_TSDL_SIGNED = 1 << 1,
	TML_TSDL_NAME = 1 << 2,
	TML_TSDL_QUOTED = 1 << 3,
	TML_TSDL_TYPE = 1 << 4,
	TML_TSDL_TEXT = TML_TSDL_NAME | TML_TSDL_QUOTED,
	TML_TSDL_CHOICE = TML_TSDL_TEXT | TML_TSDL_UNSIGNED,
	TML_TSDL_REQUIRED = 1 << 5, /**< Only in rules. */
};

/** All zero if the attribute is absent. */
struct tml_tsdl_attribute {
	unsigned forms;
	uint32_t offset;
	struct tml_text name;
	struct tml_text text; /**< Of a number, its first token. */
	struct tml_integer integer;
	struct tml_ctf_node *type;
};

/** A known attribute, and the forms that its value may have. */
struct tml_tsdl_rule {
	const char *name;
	unsigned forms;
};

/** One way to write a value. A table of them ends with a NULL text. */
struct tml_tsdl_spelling {
	const char *text;
	int value;
};

enum tml_tsdl_byte_order {
	TML_TSDL_NATIVE,
	TML_TSDL_LITTLE,
	TML_TSDL_BIG,
};

extern const struct tml_tsdl_spelling tml_tsdl_booleans[], tml_tsdl_byte_orders[];

/** Reads one attribute, with its semicolon. */
struct tml_error *tml_tsdl_read_attribute(struct tml_tsdl *parser, struct tml_tsdl_attribute *ret);

/**
 * Reads attributes in braces, and skips those that have no rule.
 * @param[out] ret One for each of the @p count rules.
 */
struct tml_error *tml_tsdl_read_attributes(struct tml_tsdl *parser,
					   const struct tml_tsdl_rule *rules, size_t count,
					   struct tml_tsdl_attribute *ret);

/** Gives the value of the attribute's spelling; of the first in the table, if it is absent. */
struct tml_error *tml_tsdl_choose(const struct tml_tsdl *parser,
				  const struct tml_tsdl_attribute *attribute,
				  const struct tml_tsdl_spelling *spellings, int *ret);

/** Says that the attribute should be @p wanted. */
TML_NEW_ERROR struct tml_error *tml_tsdl_bad_value(const struct tml_tsdl *parser,
						   const struct tml_tsdl_attribute *attribute,
						   const char *wanted);
