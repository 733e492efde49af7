/** Telling the user which symbols were not found, and what would find them. */
#pragma once

#include "symbols/module.h"

/** Warns about the recording at @p path. Returns how many distinct addresses have no symbol. */
uint64_t tml_shortfall_warn(const struct tml_modules *modules, const char *path);
