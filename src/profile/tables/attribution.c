#include "profile/tables/common.h"

const struct tml_table tml_attribution_table = { .name = "attribution", .doc = "" };
