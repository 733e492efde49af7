"""Makes machines for the tests in C, beside the header that says where they are."""

import json
import shutil
import sys
from pathlib import Path

from made_machine import hybrid, server

header = Path(sys.argv[1]).resolve()
shutil.rmtree(header.with_suffix(""), ignore_errors=True)
lines = ["enum { SERVER, HYBRID };", "static const struct tml_platform_opts machines[] = {"]
for make in (server, hybrid):
    machine = make(header.with_suffix("") / make.__name__)
    machine.write("kernel/tracing/events/sched/sched_switch/id", 7)
    for family in ("iio", "iio_free_running", "pcu"):
        machine.add_boxes(family, [0])
    members = {"sysfs": machine.sysfs, "perfmon": machine.perfmon, "cpuid": machine.cpuid}
    texts = (f".{name} = {json.dumps(str(value))}" for name, value in members.items())
    lines.append(f"\t{{ {', '.join(texts)} }},")
header.write_text("\n".join([*lines, "};\n"]))
