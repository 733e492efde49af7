"""The profiles in Chrome traces."""

import json
import random

from json_profiles import JsonCase, backwards, node, root

NODES = [root(), node(2, "a", parent=1), node(3, "b", parent=2)]


def event(name, ts, data, pid=10, tid=11, number="0x1"):
    envelope = {"name": name, "ph": "P", "pid": pid, "tid": tid, "ts": ts, "id": number}
    return {**envelope, "args": {"data": data}}


def start(ts, **envelope):
    return event("Profile", ts, {"startTime": ts}, **envelope)


def chunk(ts, samples, deltas, nodes=(), lines=None, **envelope):
    data = {"cpuProfile": {"nodes": list(nodes), "samples": samples}, "timeDeltas": deltas}
    return event("ProfileChunk", ts, {**data, "lines": lines}, tid=99, **envelope)


def label(kind, name, pid, tid):
    return {"name": f"{kind}_name", "ph": "M", "pid": pid, "tid": tid, "args": {"name": name}}


EVENTS = [
    start(1000),
    chunk(7000, [2, 3], [5000, 100], NODES),
    chunk(8000, [2], [20]),
    event("ProfileChunk", 9000, {"endTime": 6123}),
]
WEIGHTS = {"a": 103_000, "b": 20_000}


class Reading(JsonCase):
    def test_the_first_delta_is_no_weight_and_chunks_are_sorted(self):
        for seed in range(6):
            events = random.Random(seed).sample(EVENTS, len(EVENTS))
            trace = {"traceEvents": events, "metadata": {}} if seed % 2 else events
            self.assertEqual(self.weights(backwards(trace) if seed > 2 else trace), WEIGHTS)
        info = self.info(EVENTS)
        self.assertEqual((info["format"], int(info["first_ns"])), ("chrome-trace", 6_000_000))

    def test_an_array_may_stay_open(self):
        for ending in ("", ",", ",\n"):
            self.assertEqual(self.weights(json.dumps(EVENTS)[:-1] + ending), WEIGHTS)
            self.assertIn("not closed", self.run_program("info", "p.json").stderr)
        self.assertEqual(self.run_program("info", self.save(EVENTS)).stderr, "")

    def test_a_chunk_without_data_is_warned_of(self):
        stripped = {**event("ProfileChunk", 7500, None), "args": {}}
        self.assertEqual(self.weights([stripped, *EVENTS]), WEIGHTS)
        self.assertIn("missing from 1 ProfileChunk", self.run_program("info", "p.json").stderr)

    def test_other_events_may_hold_anything(self):
        others = [
            {"name": 3, "ph": "X", "pid": "gpu", "ts": "1", "args": "__stripped__"},
            {"name": "Paint", "ph": "X", "args": {"data": {"samples": "x" * 300_000}}},
            {**event("Profile", 7500, {"startTime": 1.5}), "cat": "blink.user_timing"},
            {},
        ]
        self.assertEqual(self.weights(others + EVENTS), WEIGHTS)
        trace = {"metadata": {"sourceMaps": "x" * 100_000}, "traceEvents": EVENTS}
        self.assertEqual(self.weights(trace), WEIGHTS)

    def test_profiles_add_up_and_keep_their_threads(self):
        whole = {"nodes": NODES, "startTime": 0, "endTime": 8, "samples": [3], "timeDeltas": [1]}
        events = [
            *EVENTS,
            start(1000, pid=20, tid=21),
            chunk(7000, [2, 2], [1, 5], [root(), node(2, "w", parent=1)], pid=20),
            event("CpuProfile", 5, {"cpuProfile": whole}, pid=30, tid=31),
            label("thread", "CrRendererMain", 10, 11),
            label("process", "Renderer", 10, 0),
            label("process", "node", 20, 0),
        ]
        self.assertEqual(self.weights(events), {"a": 103_000, "b": 27_000, "w": 5000})
        self.assertEqual(self.weights(events, "--comm", "CrRendererMain"), WEIGHTS)
        self.assertEqual(self.weights(events, "--tid", 11), WEIGHTS)
        self.assertEqual(self.weights(events, "--comm", "node"), {"w": 5000})
        self.assertEqual(self.weights(events, "--pid", 30), {"b": 7000})

    def test_an_id_may_be_used_again(self):
        again = [start(20_000), chunk(21_000, [2, 2], [1, 5], [root(), node(2, "w", parent=1)])]
        self.assertEqual(self.weights(again + EVENTS), {**WEIGHTS, "w": 5000})
        self.assertEqual(self.run_program("info", "p.json").stderr, "")

    def test_two_profilers_of_one_thread_are_told_apart(self):
        second = [start(2000, number="0x0"), chunk(7000, [2, 2], [1, 5], NODES, number="0x0")]
        events = [*second, *EVENTS, label("thread", "main", 10, 11)]
        threads = {row["comm"]: row["self"] for row in self.top(events, "--by", "thread")}
        self.assertEqual(threads, {"main": 123_000, "main, profile 0x0": 5000})
        self.assertEqual(self.weights(events, "--comm", "main"), WEIGHTS)
        self.assertIn("thread 11 at once", self.run_program("info", "p.json").stderr)

    def test_lines_divide_a_function(self):
        events = [start(0), chunk(9, [2, 2, 2, 3], [1, 2, 3, 4], NODES, lines=[7, 8, 7, 0])]
        rows = self.top(events, "--by", "line")
        self.assertEqual(
            {row["line"]: row["self"] for row in rows if row["self"]}, {7: 6000, 8: 3000}
        )
        self.assertEqual(self.weights(events), {"a": 9000})


class Damage(JsonCase):
    def test_a_cut_event_is_dropped(self):
        for trace in (EVENTS, {"traceEvents": EVENTS}):
            self.assert_damaged(json.dumps(trace)[:-9], "ends early", {"a": 100_000, "b": 20_000})

    def test_chunks_without_their_start(self):
        self.assert_damaged(EVENTS[1:], "no Profile event", {"a": 100_000, "b": 20_000})

    def test_a_short_list_does_not_shift_later_chunks(self):
        events = [EVENTS[0], chunk(7000, [2], [5000, 100], NODES), *EVENTS[2:]]
        self.assert_damaged(events, "'timeDeltas' of 2", {"a": 103_000, "[unknown]": 20_000})
        events[1] = chunk(7000, [2, 3], [5000, 100], NODES, lines=[1, 2, 3])
        self.assert_damaged(events, "'lines' of 3", WEIGHTS)

    def test_a_missing_node(self):
        events = [*EVENTS[:2], chunk(8000, [8], [20]), EVENTS[3]]
        self.assert_damaged(events, "node 8", {"a": 100_000, "b": 20_000, "[unknown]": 3000})

    def test_a_trace_with_no_profile(self):
        for trace in ([label("thread", "main", 1, 1)], {"traceEvents": []}):
            self.assert_refused(trace, "Chrome trace with no CPU profile")
