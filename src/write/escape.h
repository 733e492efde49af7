/** Text from an input, made safe for where it goes. Each function appends to a buffer. */
#pragma once

#include "base/buf.h"

/**
 * Writes control characters, changes of direction and bytes that are not UTF-8 as C escapes.
 * Returns the width on screen. Unless LC_CTYPE is a UTF-8 locale, it escapes all but ASCII.
 */
size_t tml_escape_terminal(struct tml_buf *buf, struct tml_text text);

/** The same escapes in any locale, for a file. The result is one line of UTF-8. */
void tml_escape_printable(struct tml_buf *buf, struct tml_text text);

/** Writes only the bytes that are not UTF-8 as C escapes. */
void tml_escape_utf8(struct tml_buf *buf, struct tml_text text);

/** As tml_escape_printable(), for XML's text or an attribute in double quotes. */
void tml_escape_xml(struct tml_buf *buf, struct tml_text text);

/** Writes backslash, tab, CR and LF as C escapes. */
void tml_escape_tsv(struct tml_buf *buf, struct tml_text text);

/** Quotes as RFC 4180 does, and puts an apostrophe before what a spreadsheet would evaluate. */
void tml_escape_csv(struct tml_buf *buf, struct tml_text text);

/** Writes a string, with its quotes. A byte that is not UTF-8 becomes U+FFFD. */
void tml_escape_json(struct tml_buf *buf, struct tml_text text);

/** The same without the quotes. */
void tml_escape_json_content(struct tml_buf *buf, struct tml_text text);

/** Any other byte becomes '?'. For where nothing may be allocated. */
static inline char tml_printable_ascii(char c)
{
	return (char)(c >= ' ' && c <= '~' ? c : '?');
}
