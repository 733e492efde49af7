"""export --to pprof, read back without the program's own reader."""

import gzip
import random
import shutil
import subprocess
import unittest

from pprof_file import DEFAULT_TYPE, Decoded, Profile
from stacks_case import StacksCase

SCHEMA = """
syntax = "proto3";
message Type { int64 name = 1; int64 unit = 2; }
message Sample { repeated uint64 location = 1; repeated int64 value = 2; }
message Line { uint64 function = 1; }
message Location { uint64 id = 1; repeated Line line = 4; }
message Function { uint64 id = 1; int64 name = 2; }
message Profile {
    repeated Type type = 1; repeated Sample sample = 2; repeated Location location = 4;
    repeated Function function = 5; repeated string text = 6; int64 default_type = 14;
}
"""


class Pprof(StacksCase):
    def decoded(self, *args, stdin=None):
        return Decoded(self.export("pprof", *args, stdin=stdin))

    def values(self, *args, stdin=None):
        decoded = self.decoded(*args, stdin=stdin)
        return decoded.types, {stack: values for stack, values, _ in decoded.samples}

    @unittest.skipUnless(shutil.which("protoc"), "protoc is missing")
    def test_protoc_reads_it(self):
        done = subprocess.run(
            ["protoc", "--decode=Profile", self.write(SCHEMA, "schema.proto")],
            input=gzip.decompress(self.export("pprof", "-", stdin=b"main;\xff 300\nmain -2\n")),
            capture_output=True,
            cwd=self.folder,
            check=True,
        )
        expected = r"""
            type { name: 1 unit: 2 }
            sample { location: 2 location: 1 value: 300 }
            sample { location: 1 value: -2 }
            location { id: 2 line { function: 2 } }
            location { id: 1 line { function: 1 } }
            function { id: 2 name: 3 }
            function { id: 1 name: 4 }
            text: "" text: "samples" text: "count" text: "\\xff" text: "main"
            default_type: 1
        """
        self.assertEqual(done.stdout.decode().split(), expected.split())

    def test_every_measure_is_kept_unless_one_is_named(self):
        profile = Profile("objects/count", "wall/milliseconds", "space/bytes")
        profile.add(DEFAULT_TYPE, profile.string("wall"))
        profile.sample(["a", "b"], 1, 2, 0).sample(["a"], 0, 0, 4).sample(["a", "b"], 10, 0, 0)
        path = self.write(bytes(profile))
        types = ["objects/count", "wall/nanoseconds", "space/bytes"]
        self.assertEqual(self.values(path), (types, {"a;b": [11, 2 * 10**6, 0], "a": [0, 0, 4]}))
        self.assertEqual(self.decoded(path).default_type, "wall")
        self.assertEqual(self.values(path, "--measure", "space"), (types[2:], {"a": [4]}))

    def test_places_and_threads_are_kept(self):
        profile = Profile()
        main, helper = profile.function("main", "m.c", 10), profile.function("helper", "h.h", 3)
        stack = [profile.location((helper, 4), (main, 12), mapping=profile.mapping("/bin/app"))]
        threads = [{"pid": 5, "tid": 6, "thread": "io"}, {"pid": 5, "tid": 0}, {}]
        for labels in threads * 2:
            profile.sample(stack, 1, labels=labels)
        path = self.write(bytes(profile))
        decoded = self.decoded(path)
        self.assertEqual(
            set(decoded.frames.values()),
            {("main", "/bin/app", "m.c", 12), ("helper", "/bin/app", "h.h", 4)},
        )
        self.assertEqual(decoded.samples, [("main;helper", [2], labels) for labels in threads])
        copy = self.write(self.export("pprof", path), "copy")
        for by in ["function", "line", "module", "thread"]:
            expected = [
                row | {"hits": row["hits"] // 2} for row in self.rows("top", path, "--by", by)
            ]
            self.assertEqual(self.rows("top", copy, "--by", by), expected)

    def test_a_count_is_as_fine_as_it_needs(self):
        cases = {"2": ("count", 2), "0.25": ("millicount", 250), "1e-12": ("picocount", 1)}
        for weight, (unit, value) in cases.items():
            self.assertEqual(
                self.values("-", stdin=f"a {weight}\n"), ([f"samples/{unit}"], {"a": [value]})
            )

    def test_rounding_keeps_the_total(self):
        text = f"a {2**62}\n" + "".join(f"f{n} 0.4\n" for n in range(10))
        types, values = self.values("-", stdin=text)
        self.assertEqual(
            (types, sum(n for (n,) in values.values())), (["samples/count"], 2**62 + 4)
        )

    def test_a_total_that_does_not_fit_is_refused(self):
        done = self.run_program("export", self.write(f"a {2**63}\n"), "--to", "pprof", status=1)
        self.assertIn("pprof's limit of 2^63", done.stderr)
        self.assertEqual(done.stdout, "")

    def test_a_recording_keeps_its_time_and_energy(self):
        profile, log = self.recording()
        original = [profile, "--energy", log]
        copy = self.write(self.export("pprof", *original))
        decoded = Decoded((self.folder / copy).read_bytes())
        self.assertEqual(decoded.types[:2], ["time/nanoseconds", "cpu_energy/picojoules"])
        self.assertEqual(decoded.duration, self.info(profile)["duration_ns"])
        for measure in ["time", "cpu_energy"]:
            flags = ["--measure", measure]
            self.assertEqual(self.folded(copy, *flags), self.folded(*original, *flags))

    def test_an_empty_selection_is_still_a_profile(self):
        data = self.export("pprof", "-", stdin="a;b 0\n")
        self.assertEqual((Decoded(data).samples, self.info("-", stdin=data)["samples"]), ([], 0))

    def test_more_than_a_buffer_that_does_not_compress(self):
        chance = random.Random(3)
        names = [chance.randbytes(size).hex() for size in [200_000, *[100] * 2000]]
        profile = Profile()
        for name in names:
            profile.sample([name], 1)
        self.assertTrue(list(self.values(self.write(bytes(profile)))[1]) == names)

    def test_a_deep_stack(self):
        stack = "main;" + "f;" * 100_000 + "leaf"
        self.assertTrue(self.values("-", stdin=f"{stack} 3\n")[1] == {stack: [3]})
