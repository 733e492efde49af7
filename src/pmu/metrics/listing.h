/** What `pmu metrics` prints. */
#pragma once

#include "model/table.h"
#include "pmu/metrics/library.h"

/** Keeps those with @p word in their name, groups or description; or whose name fits a glob. */
void tml_metric_choices_narrow(struct tml_metric_choices *choices, const char *word);

/** It has no source. The request's `subject` is a `struct tml_metric_choices`. */
extern const struct tml_table tml_metrics_table;
