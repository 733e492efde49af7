#include "export/export.h"

const struct tml_exporter tml_oak_json_exporter = { .name = "oak-json" };
