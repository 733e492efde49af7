/** Commands that a message offers, for the user to paste into a shell. */
#pragma once

#include "base/buf.h"

/** Writes a space, then @p path as a word that a shell and a program would read back. */
void tml_shell_put_path(struct tml_buf *buf, const char *path);
