"""A made-up user-space trace, alone or beside a kernel's. Scripts are as in kernel_trace.py."""

import re

from kernel_trace import UUID, KernelCase, write_trace

TIMES = "start_ns,end_ns"


def write_user_trace(folder, script):
    """`@7` is short for the contexts of thread 7, and `@7/5` puts it in process 5."""
    script = re.sub(
        r"@(\d+)(?:/(\d+))?", lambda m: f"ctx_vtid={m[1]} ctx_vpid={m[2] or m[1]}", script
    )
    write_trace(folder, script, domain="ust", tracer_name="lttng-ust")
    for file in folder.iterdir():  # so that it is no chunk of the kernel's trace
        data = file.read_bytes().replace(UUID, UUID[:-1] + b"\xff")
        file.write_bytes(data.replace(b"0d0e0f", b"0d0eff"))


class SpanCase(KernelCase):
    def given_both(self, user, kernel=None, **kernel_options):
        self.trace = self.folder / f"trace{len(list(self.folder.glob('trace*')))}"
        write_user_trace(self.trace / "ust", user)
        if kernel:
            write_trace(self.trace / "kernel", kernel, **kernel_options)
