/** The names of system calls, for tracers that record only their numbers. */
#pragma once

#include "base/text.h"
#include "model/event.h"

/** The list for the architecture that @p recording names as `uname -m` does, or NULL. */
const char *tml_call_names_of(const struct tml_recording *recording);

/** Searches the list @p names, which may be NULL. The name is empty if it is not known. */
struct tml_text tml_call_name(const char *names, int64_t number);
