/** From a syntax tree to a structure. */
#pragma once

#include "profile/identify/keys.h"
#include "profile/identify/structure.h"

/** Fills a zeroed @p ret. It stops after adding a part deeper than TML_STRUCTURE_MAX_DEPTH. */
void tml_walk_syntax(const TSTree *tree, const struct tml_parsed *parsed,
		     struct tml_structure *ret);
