/** The only list of tables. */
#pragma once

#include "model/table.h"

/** In the order in which people meet them, with NULL after the last. */
extern const struct tml_table *const tml_tables[];

/** An unknown name is TML_ERROR_USAGE, with a suggestion. */
struct tml_error *tml_table_find(const char *name, const struct tml_table **ret);
