"""`.cpuprofile` files."""

import gzip
import json
import lzma
import random
from collections import Counter

from json_profiles import JsonCase, backwards, node, root

NODES = [root(children=[2]), node(2, "a", children=[3, 4]), node(3, "b"), node(4, "c")]
WEIGHTS = {"a": 1000, "b": 2000, "c": 4000}


def flat(**changes):
    lists = {"samples": [2, 3, 4], "timeDeltas": [10, 1, 2]}
    return {"nodes": NODES, "startTime": 100, "endTime": 117, **lists, **changes}


def old_node(number, name, *children, hits=0):
    frame = {"functionName": name, "url": "a.js", "scriptId": 3, "lineNumber": 4}
    return {**frame, "id": number, "hitCount": hits, "children": list(children)}


def nested(**members):
    head = old_node(1, "(root)", old_node(2, "a", old_node(3, "b", hits=2), hits=1))
    head.update(url="", scriptId=0, lineNumber=0)
    return {"head": head, "startTime": 5, "endTime": 5.00001, **members}


class Times(JsonCase):
    def test_a_sample_lasts_until_the_next(self):
        self.assertEqual(self.weights(flat()), WEIGHTS)
        info = self.info(flat())
        self.assertEqual((info["format"], info["unit"]), ("cpuprofile", "ns"))
        self.assertEqual((int(info["first_ns"]), int(info["samples"])), (110_000, 3))

    def test_a_negative_delta_causes_no_drift(self):
        profile = flat(startTime=0, endTime=40, timeDeltas=[10, -4, 14])
        self.assertEqual(self.weights(profile), {"b": 10_000, "c": 20_000})

    def test_the_last_sample_needs_a_later_end(self):
        for change in ({"endTime": None}, {"endTime": 3}, {"startTime": None}):
            self.assertEqual(self.weights(flat(**change)), {"a": 1000, "b": 2000})

    def test_fractions_are_exact(self):
        text = json.dumps(flat(startTime="S", endTime="E", timeDeltas=[0.001, 1.5, 2e-3]))
        text = text.replace('"S"', "1700000000123456.789").replace('"E"', "1700000000123458.293")
        self.assertEqual(self.weights(text), {"a": 1500, "b": 2, "c": 1})
        self.assertEqual(int(self.info(text)["first_ns"]), 1700000000123456790)

    def test_timestamps_may_mark_the_end(self):
        profile = nested(samples=[2, 3], timestamps=[100, 103, 110])
        for form in (profile, backwards(profile)):
            self.assertEqual(self.stacks(form), {"(root);a": 3000, "(root);a;b": 7000})
        self.assertEqual(self.weights(nested(samples=[2, 3], timestamps=[100, 103])), {"a": 3000})

    def test_times_may_be_given_in_both_forms(self):
        profile = flat(timestamps=[110, 111, 113, 117])
        for form in (profile, backwards(profile)):
            self.assertEqual(self.weights(form), WEIGHTS)

    def test_hit_counts_share_the_duration_if_there_are_no_times(self):
        self.assertEqual(self.weights(nested()), {"a": 3333, "b": 6667})
        self.assertIn("hit counts", self.run_program("info", "p.json").stderr)

    def test_random_trees_in_any_order(self):
        for seed in range(8):
            rng = random.Random(seed)
            ids = rng.sample(range(-5, 10**12 if seed % 2 else 60), 40)
            nodes, paths = {}, {}
            for number in ids:
                name = rng.choice("fgh")
                parent = rng.choice(list(nodes)) if nodes else None
                nodes[number] = node(number, name, children=[])
                paths[number] = name if parent is None else f"{paths[parent]};{name}"
                if parent is not None and rng.random() < 0.5:
                    nodes[number]["parent"] = parent
                elif parent is not None:
                    nodes[parent]["children"].append(number)
            samples = rng.choices(ids, k=200)
            deltas = [rng.randint(-20, 50) for _ in samples]
            times = [max(sum(deltas[: j + 1]) for j in range(i + 1)) for i in range(200)] + [9999]
            want = Counter()
            for i, number in enumerate(samples):
                want[paths[number]] += 1000 * (times[i + 1] - times[i])
            profile = flat(nodes=rng.sample(list(nodes.values()), 40), samples=samples)
            profile.update(startTime=0, endTime=9999, timeDeltas=deltas)
            self.assertEqual(self.stacks(backwards(profile) if seed > 3 else profile), +want)


class Functions(JsonCase):
    def places(self, profile):
        return {(row["function"], row["file"], row["line"]) for row in self.top(profile)}

    def test_names_and_places(self):
        nodes = [
            root(children=[2, 3, 4]),
            node(2, "", line=4),
            node(3, "", "", line=0, script=12),
            node(4, "open", "node:fs", line=8),
        ]
        want = {
            ("(root)", None, None),
            ("(anonymous)", "file:///a.js", 5),
            ("(anonymous)", "<unknown-scripts>/12", 1),
            ("open", "node:fs", 9),
        }
        self.assertEqual(self.places(flat(nodes=nodes)), want)
        for each in nodes:
            each["callFrame"]["lineNumber"] += 1
            each["callFrame"]["columnNumber"] += 1
        self.assertEqual(self.places(flat(nodes=nodes[::-1])), want)

    def test_bytes_that_are_not_utf8(self):
        text = json.dumps(flat()).encode().replace(b'"b"', b'"b\xff"')
        self.assertEqual(sorted(self.weights(text).values()), [1000, 2000, 4000])

    def test_other_savings(self):
        text = json.dumps(flat(), indent=1).replace("\n", "\r\n")
        for form in (text.encode("utf-16"), text.encode("utf-8-sig"), {"profile": flat()}):
            self.assertEqual(self.weights(form), WEIGHTS)
        self.assertEqual(self.weights({"id": 1, "result": {"profile": flat()}}), WEIGHTS)
        self.assertEqual(self.weights({"title": "x" * 200_000, **flat()}), WEIGHTS)

    def test_compressed_or_on_standard_input(self):
        text = json.dumps(flat()).encode()
        for data in (text, gzip.compress(text), lzma.compress(text)):
            self.assertEqual(self.rows("top", "-", stdin=data), self.top(flat()))
        self.assertIn("truncated", self.run_program("top", "-", stdin=data[:-9], status=1).stderr)

    def test_recursion_counts_once(self):
        nodes = [root(), *(node(i, "fac", parent=i - 1) for i in (2, 3, 4))]
        totals = {row["function"]: row["total"] for row in self.top(flat(nodes=nodes))}
        self.assertEqual(totals, {"(root)": 7000, "fac": 7000})

    def test_deep_stacks(self):
        depth = 100_000
        head = "".join(f'{{"functionName":"f","id":{i},"children":[' for i in range(depth))
        old = f'{{"head":{head}{"]}" * depth},"samples":[{depth - 1}],"timestamps":[1,3]}}'
        nodes = [
            {"id": i, "callFrame": {"functionName": "f"}, "parent": i + 1} for i in range(depth)
        ]
        del nodes[-1]["parent"]
        new = flat(nodes=nodes, samples=[0], timeDeltas=[15])
        for profile in (old, new):
            self.assertEqual(self.stacks(profile), {";".join("f" * depth): 2000})


class Damage(JsonCase):
    def test_dangling_references(self):
        profile = flat(samples=[2, 99, 4])
        place = json.dumps(profile).index("99") + 1
        self.assert_damaged(profile, "node 99", {"a": 1000, "[unknown]": 2000, "c": 4000})
        self.assertIn(f"byte {place}:", self.run_program("info", "p.json", status=1).stderr)
        self.assert_damaged(flat(nodes=[root(children=[2, 9]), *NODES[1:]]), "child 9", WEIGHTS)
        orphan = flat(nodes=[root(), {**NODES[1], "parent": 9}, *NODES[2:]])
        self.assert_damaged(orphan, "parent 9", WEIGHTS)
        self.assertEqual(self.stacks(orphan, "--salvage")["[unknown];a;b"], 2000)

    def test_cycles(self):
        ring = [root(), NODES[1], node(3, "b", children=[2]), NODES[3]]
        self.assert_damaged(flat(nodes=ring), "cycle", {"[unknown]": 3000, "c": 4000})
        salvaged = {"[unknown]": 1000, "b": 2000, "c": 4000}
        self.assert_damaged(flat(nodes=[NODES[0], *ring[1:]]), "cycle", salvaged)
        own = [root(), {**NODES[1], "parent": 2}, *NODES[2:]]
        self.assert_damaged(flat(nodes=own), "cycle", salvaged)

    def test_spoilt_nodes(self):
        salvaged = {"a": 1000, "b": 2000, "[unknown]": 4000}
        self.assert_damaged(flat(nodes=[*NODES, node(4, "d")]), "have the id 4", salvaged)
        self.assert_damaged(flat(nodes=[*NODES[:3], {"id": 4}]), "no function", salvaged)

    def test_lists_of_unequal_length(self):
        self.assert_damaged(
            flat(samples=[2, 3]),
            "2, but 'timeDeltas' of 3",
            {"a": 1000, "b": 2000, "[unknown]": 4000},
        )
        self.assert_damaged(
            flat(timeDeltas=[10, 1]), "3, but 'timeDeltas' of 2", {"a": 1000, "[unknown]": 6000}
        )

    def test_truncation(self):
        text = json.dumps(flat(timeDeltas=[10, 1, 23]))
        self.assert_damaged(text[:-3], "ends early", {"a": 1000, "[unknown]": 6000})
        for size in range(1, len(text), 29):
            done = self.run_program("info", self.save(text[:size]), status=1)
            self.assertIn(f"byte {size}: the JSON text ends early", done.stderr)

    def test_a_cut_among_the_nodes_is_one_place(self):
        text = json.dumps(flat())
        info = self.info(text[: text.index('"b"')], "--salvage")
        self.assertEqual((int(info["samples"]), int(info["damaged_places"])), (0, 1))

    def test_values_of_the_wrong_kind(self):
        salvaged = {"a": 1000, "[unknown]": 6000}
        self.assert_damaged(flat(timeDeltas=[10, 1, "2"]), "should be a number", salvaged)
        self.assert_damaged(flat(timeDeltas=[10, 1, 1e30]), "smaller number", salvaged)

    def test_other_files_are_named(self):
        self.assert_refused({"snapshot": {"meta": {}}, "nodes": [1, 2]}, "heap snapshot")
        self.assert_refused({"head": {**root(), "selfSize": 0}, "samples": []}, "heap profile")
        self.assert_refused({"name": "app", "version": "1.0.0"}, "JSON, but no profile")
