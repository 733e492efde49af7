/** The tables that any source of events has. */
#pragma once

#include "model/table.h"

extern const struct tml_table tml_overview_table;
extern const struct tml_table tml_info_table;
extern const struct tml_table tml_events_table;
extern const struct tml_table tml_event_counts_table;
extern const struct tml_table tml_losses_table;
