/** The JSON of the speedscope viewer, which many profilers write. */
#pragma once

#include "model/format.h"

extern const struct tml_profile_format tml_speedscope_format;
