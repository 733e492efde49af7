#include "export/export.h"

const struct tml_exporter tml_folded_exporter = { .name = "folded" };
