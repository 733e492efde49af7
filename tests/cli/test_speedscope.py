"""speedscope's JSON."""

import json

from json_profiles import JsonCase, backwards

SCHEMA = "https://www.speedscope.app/file-format-schema.json"
FRAMES = [{"name": "a", "file": "a.py", "line": 3, "col": None}, {"name": "b"}, {"name": "c"}]


def document(*profiles, **members):
    return {"$schema": SCHEMA, "shared": {"frames": FRAMES}, "profiles": list(profiles), **members}


def sampled(samples=([0], [0, 1]), weights=(1, 2), **changes):
    head = {"type": "sampled", "name": "main", "unit": "nanoseconds", "startValue": 100}
    return {**head, "endValue": 999, "samples": samples, "weights": weights, **changes}


def evented(script, **changes):
    """In SCRIPT, "Oa5" opens frame a at 5."""
    events = [{"type": w[0], "frame": "abc".index(w[1]), "at": int(w[2:])} for w in script.split()]
    head = {"type": "evented", "name": "main", "unit": "nanoseconds", "startValue": 0}
    return {**head, "endValue": 999, "events": events, **changes}


class Reading(JsonCase):
    def test_samples_lie_end_to_end(self):
        profile = document(sampled([[0], [0, 1], [], [0, 1]], [1, 2, 4, 8]))
        for form in (profile, backwards(profile)):
            self.assertEqual(self.stacks(form), {"a": 1, "a;b": 10, "[no stack]": 4})
        self.assertEqual(self.weights(profile, "--begin", 101, "--end", 103), {"b": 2})
        self.assertEqual(self.info(profile)["format"], "speedscope")
        places = {row["function"]: (row["file"], row["line"]) for row in self.top(profile)}
        self.assertEqual(places["a"], ("a.py", 3))

    def test_events_count_only_while_a_frame_is_open(self):
        profile = document(evented("Oa10 Ob10 Ob12 Cb15 Cb16 Ca20 Oc50 Cc57"))
        for form in (profile, backwards(profile)):
            self.assertEqual(self.stacks(form), {"a;b": 3, "a;b;b": 3, "a": 4, "c": 7})
        info = self.info(profile)
        self.assertEqual((int(info["samples"]), int(info["first_ns"])), (5, 10))

    def test_units(self):
        cases = {
            "microseconds": ("ns", 100, 2_007_000),
            "milliseconds": ("ns", 100_000, 2_007_000_000),
            "seconds": ("ns", 100_000_000, 2_007_000_000_000),
            "bytes": ("bytes", 0.1, 2007),
            "none": ("count", 0.1, 2007),
        }
        for unit, (shown, a, b) in cases.items():
            profile = document(sampled(weights=[0.1, 2007], unit=unit))
            self.assertEqual(self.weights(profile), {"a": a, "b": b})
            self.assertEqual(self.info(profile)["unit"], shown)

    def test_times_are_exact_far_from_zero(self):
        text = json.dumps(document(evented("Oa111 Ca222", unit="seconds")))
        text = text.replace("111", "1700000000.000000001").replace("222", "1700000000.000000004")
        self.assertEqual(self.weights(text), {"a": 3})

    def test_profiles_add_up_by_measure(self):
        profiles = (
            sampled(),
            evented("Oc1 Cc2", unit="microseconds", name="io"),
            sampled(unit="bytes"),
        )
        self.assertEqual(self.weights(document(*profiles)), {"a": 1, "b": 2, "c": 1000})
        self.assertEqual(self.weights(document(*profiles), "--comm", "io"), {"c": 1000})
        self.assertEqual(self.weights(document(*profiles), "--measure", "bytes"), {"a": 1, "b": 2})
        self.assertEqual(self.info(document(*profiles, activeProfileIndex=2))["unit"], "bytes")

    def test_what_writers_do_beside_the_schema(self):
        profile = document(sampled(startValue="1E+02"), **{"$schema": SCHEMA.replace("www.", "")})
        self.assertEqual(self.weights(profile, "--begin", 101), {"b": 2})
        del profile["$schema"]
        for form in (profile, backwards(profile), json.dumps(profile).encode("utf-16")):
            self.assertEqual(self.weights(form), {"a": 1, "b": 2})

    def test_deep_stacks(self):
        depth = 100_000
        want = {";".join("b" * depth): 5}
        self.assertEqual(self.stacks(document(sampled([[1] * depth], [5]))), want)
        self.assertEqual(self.stacks(document(evented("Ob1 " * depth + "Cb6 " * depth))), want)


class Damage(JsonCase):
    def test_samples(self):
        cases = [
            (sampled([[0], [0, 3]]), "index of no frame", {"a": 1, "[unknown]": 2}),
            (sampled([[0], [-1, 1]]), "index of no frame", {"a": 1, "b": 2}),
            (sampled([[0]]), "1, but 'weights' of 2", {"a": 1, "[unknown]": 2}),
            (sampled(weights=[1]), "2, but 'weights' of 1", {"a": 1}),
            (sampled(weights=[1, -2]), "negative", {"a": 1}),
            (sampled(weights=[1, 1e30]), "out of range", {"a": 1}),
            (sampled(unit=None), "no 'unit'", {}),
        ]
        for profile, pattern, salvaged in cases:
            with self.subTest(pattern):
                whole = sampled([[2]], [7])
                self.assert_damaged(document(profile, whole), pattern, {**salvaged, "c": 7})

    def test_events(self):
        cases = [
            ("Oa0 Cb1 Ca3", "frame 1 closes, but is not open", {"a": 3}),
            ("Oa0 Ob1 Ca3 Oc4 Cc8", "frame 0 closes before frame 1", {"a": 1, "b": 2, "c": 4}),
            ("Oa0 Ob1 Cb3", "ends while frame 0 is open", {"a": 1, "b": 2}),
            ("Oa5 Ob3 Cb7 Ca8", "earlier than", {"b": 2, "a": 1}),
        ]
        for script, pattern, salvaged in cases:
            with self.subTest(pattern):
                self.assert_damaged(document(evented(script)), pattern, salvaged)

    def test_truncation(self):
        text = json.dumps(document(sampled(weights=[1, 23])))
        self.assert_damaged(text[: text.index("23") + 1], "ends early", {"a": 1})

    def test_what_a_later_version_may_bring(self):
        later = document(sampled(), **{"$schema": SCHEMA.replace("schema", "schema-2")})
        self.assert_refused(later, "version of the schema")
        self.assert_refused(document(sampled(type="tree")), "type of profile 'tree'")
        self.assert_refused(document(sampled(unit="watts")), "unit 'watts'")
        self.assert_refused(document(), "no profile")
