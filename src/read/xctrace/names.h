/** From what Instruments calls a frame to what people call its function. */
#pragma once

#include "model/stacks.h"

/** Adds @p name to the names of @p stacks, demangled where Instruments has left that undone. */
uint32_t tml_xctrace_add_function_name(struct tml_stacks *stacks, struct tml_text name);
