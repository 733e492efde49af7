/** V8's CPU profiles: alone, as `.cpuprofile`, or within a Chrome trace. */
#pragma once

#include "model/format.h"

extern const struct tml_profile_format tml_cpuprofile_format, tml_chrome_trace_format;
