#include "export/export.h"

const struct tml_exporter tml_oak_exporter = { .name = "oak" };
