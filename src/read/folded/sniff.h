#pragma once

#include "model/format.h"

/** The `sniff` of tml_folded_format. */
enum tml_match tml_folded_sniff(struct tml_text head);
