/** The tables that `xctrace export --xpath` writes: nodes, each with a schema and rows. */
#pragma once

#include "read/xctrace/toc.h"

#define TML_XCTRACE_TABLE_ROOT "trace-query-result"

/** What a first recording is most likely to need, quoted for a shell. */
#define TML_XCTRACE_XPATH "'/trace-toc/run[@number=\"1\"]/data/table[@schema=\"time-profile\"]'"

/** Adds the samples of all its tables to @p profile. @p toc may be NULL. */
struct tml_error *tml_xctrace_table_read(const struct tml_content *content,
					 const struct tml_options *options,
					 const struct tml_xctrace_toc *toc,
					 struct tml_profile *profile);
