/** What `pmu list` and `pmu resolve` print. They have no source, but a request's `subject`. */
#pragma once

#include "model/table.h"

/** Of a `struct tml_pmu_names`. */
extern const struct tml_table tml_pmu_names_table;

/** Of a `struct tml_pmu_events`: a row for each instance. */
extern const struct tml_table tml_pmu_encodings_table;
