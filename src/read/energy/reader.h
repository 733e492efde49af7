#pragma once

#include "model/format.h"

extern const struct tml_profile_format tml_energy_log_format;
