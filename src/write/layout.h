/** Placing text on a screen. Each function appends to a buffer. */
#pragma once

#include "base/buf.h"

/** Inserts @p count spaces at @p offset, which may be the buffer's size. */
void tml_layout_pad(struct tml_buf *buf, size_t offset, size_t count);

/** Drops trailing spaces, and adds a line feed. */
void tml_layout_end_line(struct tml_buf *buf);

/** Escapes @p text for a terminal, in bold if @p is_bold. Returns its width. */
size_t tml_layout_bold(struct tml_buf *buf, struct tml_text text, bool is_bold);

/**
 * Escapes @p text for a terminal, and breaks it at spaces to lie between the columns @p left and
 * @p right. The line so far must reach @p left. It ends the last line.
 */
void tml_layout_paragraph(struct tml_buf *buf, struct tml_text text, size_t left, size_t right);
