/** The tables that are made from a profile. Each is in a file of its name. */
#pragma once

#include "model/whole.h"

extern const struct tml_table tml_top_table, tml_measures_table, tml_attribution_table,
	tml_references_table, tml_ratios_table, tml_samples_table, tml_stacks_table,
	tml_xctrace_tables_table;

/** What loaded samples add to `info` and to `overview`. */
struct tml_error *tml_profile_info(struct tml_source *source, const struct tml_request *request,
				   struct tml_rows *rows);
struct tml_error *tml_profile_findings(struct tml_source *source, const struct tml_request *request,
				       struct tml_rows *rows);
