/** The tables that any source of events has. */
#pragma once

#include "model/table.h"

extern const struct tml_table tml_overview_table;
extern const struct tml_table tml_info_table;
extern const struct tml_table tml_events_table;
/**
 * The events of the request's `class_name`, with a typed column for each field. It is in no list,
 * as only an open cursor knows its columns. A name that no class has is TML_ERROR_QUERY.
 */
extern const struct tml_table tml_event_class_table;
extern const struct tml_table tml_event_counts_table;
extern const struct tml_table tml_losses_table;
