"""pprof's profiles that are cut short, refer to nothing, or lie beyond a limit."""

import gzip

from pprof_file import (
    DEFAULT_TYPE,
    FUNCTION,
    LOCATION,
    MAPPING,
    SAMPLE,
    STRING,
    Profile,
    field,
    varint,
)
from stacks_case import StacksCase

WHOLE = "a;b 2\n"


def whole():
    return Profile().sample(["a", "b"], 2)


class Damage(StacksCase):
    def test_a_bad_record_is_an_error_or_is_skipped(self):
        a = whole().place("a")
        cases = [
            (
                SAMPLE,
                {1: [99, a], 2: [1]},
                "names location 99, which is missing",
                "a;[unknown] 1\n",
            ),
            (SAMPLE, {1: [a], 2: [1, 2]}, "2 values for 1 sample type", ""),
            (SAMPLE, {1: [a]}, "0 values for 1 sample type", ""),
            (SAMPLE, {1: b"\x80", 2: [1]}, "a sample is malformed", ""),
            (SAMPLE, {1: [a], 2: [1], 3: 7}, "a sample is malformed", ""),
            (SAMPLE, {1: [a], 2: [1], 3: {1: 99}}, "string 99, but the table has 5", "a 1\n"),
            (LOCATION, {1: 50, 2: 99}, "names mapping 99, which is missing", ""),
            (LOCATION, {1: 50, 4: {1: 99}}, "names function 99, which is missing", ""),
            (LOCATION, {1: 50, 4: 1}, "a location is malformed", ""),
            (LOCATION, {1: a}, f"a second location has the id {a}", ""),
            (FUNCTION, {1: 50, 2: b"f"}, "a function is malformed", ""),
            (MAPPING, b"\x08", "a mapping is malformed", ""),
            (DEFAULT_TYPE, -1, "names string -1", ""),
        ]
        for number, value, cause, salvaged in cases:
            with self.subTest(cause):
                profile = whole()
                offset = sum(map(len, profile.fields))
                profile.add(number, value)
                path = self.write(bytes(profile))
                self.assertRegex(self.refusal(path), f"p: byte {offset}: .*{cause}.*--salvage")
                self.assertEqual(self.folded(path, "--salvage"), salvaged + WHOLE)
                self.assertEqual(self.info(path, "--salvage")["damaged_places"], 1)

    def test_a_function_with_a_missing_name(self):
        profile = whole()
        profile.add(FUNCTION, {1: 50, 2: 99})
        path = self.write(bytes(profile.sample([profile.location((50, 0), address=16)], 1)))
        self.assertIn("names string 99", self.refusal(path))
        self.assertEqual(self.folded(path, "--salvage"), "0x10 1\n" + WHOLE)

    def test_the_first_string_is_empty(self):
        profile = whole()
        data = b"".join(profile.fields) + field(STRING, b"x") + profile.table()[2:]
        self.assertIn("does not start with an empty string", self.refusal(self.write(data)))

    def test_truncations_are_refused(self):
        plain = bytes(whole())
        for size in range(len(plain) - 1, 0, -3):
            message = self.refusal(self.write(plain[:size]))
            if size >= len(whole().fields[0]):
                self.assertRegex(message, r"p: byte \d+: it (ends|names string).*--salvage")

    def test_truncated_compression(self):
        packed = gzip.compress(bytes(whole()))
        for size in [20, len(packed) - 8, len(packed) - 1]:
            self.assertRegex(self.refusal(self.write(packed[:size])), "p: .*gzip stream ends early")

    def test_what_comes_before_a_broken_field_is_salvaged(self):
        plain = bytes(whole())
        cases = [
            (field(SAMPLE, {2: [1]})[:-1], "it ends in the middle of a field"),
            (b"\x12" + varint(2**64 - 1) + b"\x08\x01", "it ends in the middle of a field"),
            (field(SAMPLE, 1), "no field of a pprof profile starts here"),
            (bytes(100), "no field of a pprof profile starts here"),
        ]
        for rest, cause in cases:
            with self.subTest(rest):
                path = self.write(plain + rest)
                self.assertIn(f"p: byte {len(plain)}: {cause}", self.refusal(path))
                self.assertEqual(self.folded(path, "--salvage"), WHOLE)


class Limits(StacksCase):
    def test_sample_types(self):
        path = self.write(bytes(Profile(*["x/count"] * 4097)))
        self.assertIn("limit of 4096 sample types", self.refusal(path))

    def test_a_total(self):
        path = self.write(bytes(Profile("t/hours").sample(["a"], 2**62)))
        self.assertIn("limit of 2^64", self.refusal(path))

    def test_the_size_of_a_field(self):
        size = (64 << 20) + 1
        path = self.write(bytes(whole()) + b"\x32" + varint(size))
        with open(self.folder / path, "r+b") as file:
            file.truncate(size + 1000)
        self.assertIn("limit of 64 MiB", self.refusal(path))

    def test_inlined_lines_cannot_multiply_a_small_file(self):
        profile = Profile()
        location = profile.location(*[(profile.function("f"), 0)] * 500)
        for _ in range(1000):
            profile.sample([location] * 30, 1)
        path = self.write(bytes(profile))
        self.assertRegex(self.refusal(path), "limit of 32 frames for each byte.*--no-inline")
        self.assertEqual(self.top(path, "--no-inline"), {"f": (1000, 1000)})
