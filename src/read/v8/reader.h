#pragma once

#include "model/format.h"

extern const struct tml_profile_format tml_cpuprofile_format, tml_chrome_trace_format;
