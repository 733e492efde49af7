#include "export/export.h"

const struct tml_exporter tml_pprof_exporter = { .name = "pprof" };
