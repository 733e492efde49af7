/** Names that an export gives only inside `fmt`, its text for display. Each borrows from that. */
#pragma once

#include "base/text.h"

/** From "NAME  0xd43ff (a.out, pid: 1512)" or "NAME (0xd43ff) (a.out, pid: 1512)". */
struct tml_text tml_xctrace_thread_name(const char *label);

/** From "NAME (1512)". */
struct tml_text tml_xctrace_process_name(const char *label);

/** From "NAME", or NAME, a leftwards arrow and "(8 other frames)". */
struct tml_text tml_xctrace_leaf_name(const char *label);

/** Returns what follows "0x" and hexadecimal digits, or NULL if @p text does not start so. */
const char *tml_xctrace_after_address(const char *text);
