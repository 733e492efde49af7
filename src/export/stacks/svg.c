#include "export/export.h"

const struct tml_exporter tml_svg_exporter = { .name = "svg" };
