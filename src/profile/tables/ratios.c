#include "profile/tables/common.h"

const struct tml_table tml_ratios_table = { .name = "ratios", .doc = "" };
