/** The Common Trace Format, versions 1.8 and 2. */
#pragma once

#include "model/source.h"

extern const struct tml_reader tml_ctf_reader;
