"""Logs of energy, and a profile to share them among."""

import json

from json_profiles import node, root
from oak_report import OakCase

START_MS = 5000
MS = 10**6


def cpuprofile(*spans, start_ms=START_MS):
    """Each span is a function's name and its milliseconds. They follow one another."""
    names = list(dict.fromkeys(name for name, _ in spans))
    ids = {name: 2 + i for i, name in enumerate(names)}
    lengths_us = [ms * 1000 for _, ms in spans]
    nodes = [node(ids[name], name, "node:a", script="0") for name in names]
    profile = {
        "nodes": [root(children=list(ids.values())), *nodes],
        "startTime": start_ms * 1000,
        "endTime": start_ms * 1000 + sum(lengths_us),
        "samples": [ids[name] for name, _ in spans],
        "timeDeltas": [0, *lengths_us[:-1]],
    }
    return json.dumps(profile)


def collection(*readings, start_ms=START_MS, kind="PerfTotalSystem"):
    """Each reading is its milliseconds, and the millijoules of the CPU and the RAM."""
    items, end_ms = [], start_ms
    for ms, cpu, ram in readings:
        end_ms += ms
        times = {"elapsed_ns": str(ms * MS), "timestamp": str(end_ms * MS)}
        items.append({"data": times | {"cpu_energy": cpu, "ram_energy": ram}})
    return {"pid": 7, "type": kind, "items": items}


class EnergyCase(OakCase):
    """The profile `p` has `a` for 150 ms, and then `b` for 50 ms."""

    def setUp(self):
        super().setUp()
        self.write(cpuprofile(("a", 150), ("b", 50)))

    def log(self, log, name="log"):
        """LOG is bytes, text or a JSON value."""
        return self.write(log if isinstance(log, bytes | str) else json.dumps(log), name)

    def joules(self, log, *args, measure="cpu_energy"):
        rows = self.rows("top", "p", "--energy", self.log(log), "--measure", measure, *args)
        return {row["function"]: row["self"] for row in rows if row["self"]}

    def said_of(self, log, *args):
        return self.warnings("p", "--energy", self.log(log), *args)

    def refusal_of(self, log, *args):
        return self.refusal("p", "--energy", self.log(log), *args)
