/** Commands that a message offers, for the user to paste into a shell. */
#pragma once

#include "base/buf.h"

/** Writes a space, then @p word so that a shell would read it back. */
void tml_shell_put_word(struct tml_buf *buf, const char *word);

/** The same, so that a program would not take it for a flag. "-" stays standard input. */
void tml_shell_put_path(struct tml_buf *buf, const char *path);
