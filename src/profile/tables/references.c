#include "profile/tables/common.h"

const struct tml_table tml_references_table = { .name = "references", .doc = "" };
