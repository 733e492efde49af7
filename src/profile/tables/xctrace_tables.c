#include "profile/tables/common.h"

const struct tml_table tml_xctrace_tables_table = { .name = "xctrace-tables", .doc = "" };
