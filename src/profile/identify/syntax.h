/** Parses JavaScript and TypeScript, with the parts that Oaklean 0.1.5 gives each construct. */
#pragma once

#include "codec/document.h"
#include "profile/identify/abridge.h"
#include "profile/identify/structure.h"

/** Whether this build has the grammar. If not, tml_syntax_parse() fails. */
extern const bool tml_has_syntax;

#define TML_NO_SYNTAX_MESSAGE                                                                        \
	"this build has no JavaScript grammar, so functions in scripts go by their recorded names; " \
	"install npm, and build again after `meson configure build -Djavascript=enabled`"

/**
 * Fills a zeroed @p ret, which is to be released in any case. A syntax error is no failure: see
 * `has_error`. The path's extension tells the language. Any thread may call this.
 * @param wanted If not NULL, the structure need only be right at these places.
 * @return TML_ERROR_FORMAT if parts nest deeper than TML_STRUCTURE_MAX_DEPTH, or time runs out.
 */
struct tml_error *tml_syntax_parse(const struct tml_document *source,
				   const struct tml_offsets *wanted, struct tml_structure *ret);
