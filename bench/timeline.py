"""The viewer's timeline: one view of a large trace, beside the same view of a small one."""

import http.client
import json
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

import made_trace
import traces
from measure import Bench, run

PIXELS = 2000
ROWS = 50
REPEATS = 15
RUN_NUMBERS = 5
ZOOM_STEP = 4
NARROWEST_NS = 10_000


class Viewer:
    def __init__(self, url: str, pid: int) -> None:
        self.root, self.pid = urlsplit(url).path, pid
        self.link = http.client.HTTPConnection(urlsplit(url).netloc)
        start = time.perf_counter()
        self.groups = {row["label"]: row["id"] for row in self.get("rows")["rows"]}
        self.first_seconds, self.first_megabytes = time.perf_counter() - start, self.megabytes()
        self.duration: int = self.get("source")["duration"]

    def megabytes(self) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024

    def fetch(self, route: str, **params: object) -> bytes:
        self.link.request("GET", f"{self.root}api/{route}?{urlencode(params)}")
        response = self.link.getresponse()
        body = response.read()
        if response.status != http.HTTPStatus.OK:
            raise SystemExit(f"api/{route} failed: {body.decode()}")
        return body

    def get(self, route: str, **params: object) -> Any:
        return json.loads(self.fetch(route, **params))["result"]

    def busiest_rows(self, begin: int, end: int) -> list[str]:
        """Some CPUs, and the threads that switch most in that time."""
        cpus = self.get("rows", parent=self.groups["CPUs"], limit=ROWS // 2)["rows"]
        ranking = {"sort": "switches_in,cpu_ns", "columns": "tid", "limit": ROWS - len(cpus)}
        tids = self.get("table", name="threads", begin=begin, end=end, **ranking)["rows"]
        threads = [self.get("rows", tid=tid, at=end)["rows"][0] for (tid,) in tids]
        return [row["id"] for row in cpus + threads]

    def view(self, width: int) -> dict[str, object]:
        """Of the middle of the trace, or else of all of it."""
        begin = max(0, (self.duration - width) // 2)
        end = min(self.duration, begin + width)
        rows = ",".join(self.busiest_rows(begin, end))
        return {"rows": rows, "begin": begin, "end": end, "pixels": PIXELS}

    def run_count(self, view: dict[str, object]) -> int:
        """How many runs of like pixels the page is given to draw."""
        rows = self.get("timeline", **view)["rows"].values()
        return sum(len(lane) for row in rows for lane in row["lanes"]) // RUN_NUMBERS

    def draw(self, view: dict[str, object]) -> tuple[float, int]:
        """The seconds that the reply takes, and its size."""
        start = time.perf_counter()
        size = len(self.fetch("timeline", **view))
        return time.perf_counter() - start, size


@contextmanager
def serve(bench: Bench, path: Path) -> Iterator[Viewer]:
    command = [str(bench.program), "view", str(path), "--no-open", "--no-cache"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            viewer = Viewer(server.stdout.readline().strip(), server.pid)
            with closing(viewer.link):
                yield viewer
        finally:
            server.terminate()


def compare(title: str, large: Viewer, small: Viewer, pass_seconds: float) -> None:
    print(f"\n{title}: {ROWS} rows of {PIXELS} pixels, and a pass of babeltrace2 over the first")
    print(f"The first reply took {large.first_seconds:.1f} s and {large.first_megabytes:.0f} MB.")
    print(
        f"The second lasts {small.duration / 1e6:.0f} ms: a wider view is set beside all of it.\n"
        f"Times are the least of {REPEATS}, over HTTP. `runs` is the ratio of what is drawn."
    )
    print(
        f"{'view ms':>12}{'ms':>8}{'kB':>7}{'small ms':>10}{'kB':>7}"
        f"{'ratio':>7}{'runs':>7}{'of a pass':>11}"
    )
    width = large.duration
    while width >= NARROWEST_NS:
        views = large.view(width), small.view(width)
        turns = [(large.draw(views[0]), small.draw(views[1])) for _ in range(REPEATS)]
        seconds, size = min(turn[0] for turn in turns)
        small_seconds, small_size = min(turn[1] for turn in turns)
        runs = large.run_count(views[0]) / max(1, small.run_count(views[1]))
        print(
            f"{width / 1e6:>12.2f}{seconds * 1000:>8.2f}{size / 1000:>7.0f}"
            f"{small_seconds * 1000:>10.2f}{small_size / 1000:>7.0f}"
            f"{seconds / small_seconds:>7.1f}{runs:>7.1f}{f'1/{pass_seconds / seconds:.0f}':>11}",
            flush=True,
        )
        width //= ZOOM_STEP


def measure(bench: Bench) -> None:
    def made(name: str, size: str, cpus: int, threads: int) -> Path:
        return made_trace.make(bench.scratch / name, traces.EVENTS[size], cpus, threads)

    small = traces.trace(bench, "small")
    pairs = {
        "`large` beside `small`": (traces.trace(bench, "large"), small),
        # The worst case: zoomed out, every lane is busy in nearly every pixel.
        "A long made-up trace beside a short one": (
            made("long", "large", 4, 20),
            made("short", "medium", 4, 20),
        ),
        "256 CPUs and 128,000 threads beside `small`": (made("crowded", "large", 256, 500), small),
    }
    for title, paths in pairs.items():
        decode = run(["babeltrace2", paths[0], "--component", "sink.utils.dummy"])
        with serve(bench, paths[0]) as first, serve(bench, paths[1]) as second:
            compare(title, first, second, decode.seconds)
