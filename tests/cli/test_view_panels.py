"""The routes of the viewer's panels: explanations, flame graphs and SQL."""

import json
import random
from collections import Counter

from program import EXAMPLE, ROOT
from viewer import ViewCase

REQUESTS = ROOT / "examples" / "kernel-ust.tar.xz"


def records(table):
    names = [column["name"] for column in table["columns"]]
    return [dict(zip(names, row, strict=True)) for row in table["rows"]]


def by_stack(reply):
    """The width and the weights of each box, by the names from the top down to it."""
    stack, boxes = (), {}
    for depth, _, width, name, _, weights, _ in reply["boxes"][1:]:
        stack = (*stack[: depth - 1], name)
        boxes[stack] = width, weights
    return boxes


class Why(ViewCase):
    def test_a_span_is_explained_as_by_the_command(self):
        viewer = self.view(REQUESTS)
        origin = int(viewer.get("source")["origin"])
        [span] = viewer.records("spans", where=["name=app:request", "id=24"])
        begin, end = int(span["start_ns"]) - origin, int(span["end_ns"]) - origin
        reply = viewer.get("why", tid=span["tid"], begin=begin, end=end)
        text = self.run_program("why", REQUESTS, "--span", "request").stdout
        self.assertIn(f"The median of all 120 is {reply['typical']['span']},", text)
        states = Counter()
        for row in self.rows("why", REQUESTS, "--span", "request"):
            states[row["state"]] += int(row["duration_ns"])
        self.assertEqual(Counter(reply["subject"]["states"]), states)
        for line in records(reply["subject"]["chain"]):
            self.assertIn(f"%  {line['chain']}\n", text)
            self.assertTrue(0 < int(line["end_ns"]) - int(line["start_ns"]) <= line["duration_ns"])

        part = viewer.get("why", tid=span["tid"], begin=begin, end=end - 1)
        self.assertEqual((part["subject"]["span"], "typical" in part), (None, False))

    def test_wrong_requests(self):
        viewer = self.view(EXAMPLE)
        self.assertIn("'tid' is missing", viewer.error("why"))
        self.assertIn("999999", viewer.error("why", 422, tid=999999))
        self.assertIn("no sampled stacks", viewer.error("flame", 422))
        self.assert_fails(["view", EXAMPLE, "--baseline", EXAMPLE], "--baseline", status=2)


class Flames(ViewCase):
    def folded(self, name, weights):
        lines = [f"{';'.join(stack)} {weight}\n" for stack, weight in weights.items()]
        (self.folder / name).write_text("".join(lines))
        return name

    def test_inverted_it_has_the_widest_ends_of_stacks(self):
        chance = random.Random(7)
        for count in 30, 5000:
            weights = {
                tuple(chance.choices("abcd", k=chance.randint(1, 16))): chance.randint(1, 999)
                for _ in range(count)
            }
            ends = Counter()
            for stack, weight in weights.items():
                for depth in range(len(stack)):
                    ends[stack[::-1][: depth + 1]] += weight
            reply = self.view(self.folded(f"{count}.folded", weights)).get("flame", inverted=1)
            whole = sum(weights.values())
            shown = {stack: round(width * whole) for stack, (width, _) in by_stack(reply).items()}
            self.assertEqual(shown, {stack: ends[stack] for stack in shown})
            self.assertEqual(sorted(shown.values()), sorted(ends.values())[-10000:])
            self.assertEqual(reply["is_partial"], count == 5000)

    def test_a_stack_too_deep_to_invert_keeps_its_weight(self):
        weights = {tuple(f"f{i}" for i in range(1200)): 3, ("g",): 1}
        reply = self.view(self.folded("deep.folded", weights)).get("flame", inverted=1)
        boxes = by_stack(reply)
        self.assertEqual((len(boxes), boxes[("f1199",)][0]), (1001, 0.75))
        self.assertTrue(reply["is_partial"])

    def test_a_range_is_compared_with_the_rest_at_its_own_scale(self):
        nodes = [
            {"id": i + 1, "callFrame": {"functionName": name}}
            for i, name in enumerate(["(root)", "a", "b"])
        ]
        nodes[0]["children"] = [2, 3]
        samples = [2, 2, 2, 3] + [2, 2, 3, 3, 3, 3, 3, 3]
        profile = {"nodes": nodes, "startTime": 0, "endTime": 13000, "samples": samples}
        text = json.dumps({**profile, "timeDeltas": [1000] * len(samples)})
        (self.folder / "p.cpuprofile").write_text(text)
        viewer = self.view("p.cpuprofile")
        boxes = by_stack(viewer.get("flame", begin=0, end=4_000_000, against="rest"))
        self.assertIn("total 1.00 ms → 3.00 ms (+200.0%)", boxes["(root)", "a"][1])
        self.assertIn("total 3.00 ms → 1.00 ms (-66.7%)", boxes["(root)", "b"][1])
        self.assertIn("outside the range", viewer.error("flame", 422, against="rest"))
        self.assertIn("--baseline", viewer.error("flame", against="baseline"))
        self.assertIn("rest or baseline", viewer.error("flame", against="x"))

    def test_a_baseline_must_have_stacks(self):
        new = self.folded("new.folded", {("a",): 1})
        self.assert_fails(["view", new, "--baseline", "absent"], "absent")
        self.assert_fails(["view", new, "--baseline", EXAMPLE], "no sampled stacks")


class Sql(ViewCase):
    def test_the_last_result_is_paged_and_nothing_is_kept(self):
        viewer = self.view(EXAMPLE)
        query = "SELECT 0; CREATE TABLE t(n); INSERT INTO t VALUES (1), (2), (3); SELECT n FROM t"
        for _ in range(2):
            table = viewer.get("sql", query=query, offset=1, limit=1)
            self.assertEqual((table["rows"], table["more"]), ([[2]], True))
        self.assertIsNone(viewer.get("sql", query="CREATE TABLE t(n)"))
        self.assertIn("no such table: t", viewer.error("sql", 422, query="SELECT * FROM t"))
        self.assertIn("not allowed", viewer.error("sql", 422, query="ATTACH 'other' AS other"))

    def test_a_huge_cell_is_cut_short(self):
        table = self.view(EXAMPLE).get("sql", query="SELECT hex(zeroblob(1000000))")
        self.assertLess(len(json.dumps(table)), 20000)

    def test_the_tables_are_those_that_the_input_has(self):
        names = self.view(EXAMPLE).get("sql-tables")
        self.assertLessEqual({"threads", "syscall_log", "sched_switch"}, set(names))
        self.assertNotIn("top", names)
