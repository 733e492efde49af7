/** Sample types as measures. */
#pragma once

#include "read/pprof/file.h"

struct tml_pprof_measure {
	uint32_t measure;
	int64_t factor; /**< From a value to an amount. */
};

/** @param[out] ret One for each of the file's types, of which there is at least one. */
struct tml_error *tml_pprof_add_measures(struct tml_pprof_file *file,
					 struct tml_pprof_measure *ret);
