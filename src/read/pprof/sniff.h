#pragma once

#include "model/format.h"

/** The `sniff` of tml_pprof_format. */
enum tml_match tml_pprof_sniff(struct tml_text head);
