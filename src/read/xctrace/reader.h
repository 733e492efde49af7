/** What `xctrace export` writes of a recording by Instruments: a table of contents, or tables. */
#pragma once

#include "model/format.h"

extern const struct tml_profile_format tml_xctrace_format;

/** If that operand is or holds a `.trace` bundle, returns an error with the commands that export
 * it. */
struct tml_error *tml_xctrace_refuse_bundle(const struct tml_input *input, size_t operand,
					    const char *path);
