/** The names of system calls, for tracers that record only their numbers. */
#pragma once

#include "base/text.h"

/** The list for an architecture as `uname -m` prints it. NULL if there is none, or for NULL. */
const char *tml_call_names_of(const char *arch);

/** Searches the list @p names, which may be NULL. The name is empty if it is not known. */
struct tml_text tml_call_name(const char *names, int64_t number);
