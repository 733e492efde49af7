/** The tables of counters and energy. */
#pragma once

#include "model/table.h"

extern const struct tml_table tml_costs_table;
extern const struct tml_table tml_span_costs_table;
extern const struct tml_table tml_readings_table;
