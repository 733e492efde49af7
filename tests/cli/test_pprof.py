"""pprof's profiles: sample types, locations, labels, and the ways to encode them."""

import gzip

from pprof_file import DEFAULT_TYPE, FUNCTION, LOCATION, SAMPLE, Profile, field, varint
from stacks_case import StacksCase

HEAP = ["alloc_objects/count", "alloc_space/bytes", "inuse_objects/count", "inuse_space/bytes"]


class Pprof(StacksCase):
    def save(self, profile):
        return self.write(bytes(profile))

    def weight(self, *args):
        info = self.info(*args)
        return info["measure"], info["total_weight"], info["unit"]


class Measures(Pprof):
    def test_the_last_type_is_the_default(self):
        path = self.save(Profile(*HEAP).sample(["a"], 1, 2, 3, 4).sample(["b"], 10, 20, 30, 40))
        self.assertEqual(self.weight(path), ("inuse_space", 44, "bytes"))
        self.assertEqual([self.info(path)[key] for key in ["format", "samples"]], ["pprof", 2])
        for name in ["alloc_objects", "alloc_objects/count"]:
            self.assertEqual(self.weight(path, "--measure", name), ("alloc_objects", 11, "count"))

    def test_the_default_type_is_a_name_and_no_position(self):
        for name, expected in [("inuse_objects", 3), ("alloc_objects", 1), ("absent", 4)]:
            profile = Profile(*HEAP).sample(["a"], 1, 2, 3, 4)
            profile.add(DEFAULT_TYPE, profile.string(name))
            self.assertEqual(self.weight(self.save(profile))[1], expected)

    def test_units(self):
        cases = {
            "nanoseconds": (3, "ns"),
            "microseconds": (3000, "ns"),
            "Millisecond": (3 * 10**6, "ns"),
            "s": (3 * 10**9, "ns"),
            "hours": (3 * 3600 * 10**9, "ns"),
            "millijoules": (0.003, "J"),
            "millicount": (0.003, "count"),
            "": (3, "count"),
            "frames": (3, "frames"),
        }
        for unit, expected in cases.items():
            path = self.save(Profile(f"cost/{unit}").sample(["a"], 3))
            self.assertEqual(self.weight(path)[1:], expected)

    def test_types_of_one_name_stay_apart(self):
        path = self.save(Profile("cpu/count", "cpu/nanoseconds", "/bytes").sample(["a"], 1, 2, 3))
        rows = self.rows("report", "measures", path)
        self.assertEqual(
            {row["measure"]: row["total"] for row in rows}, {"cpu": 1, "cpu_1": 2, "value": 3}
        )
        self.assertEqual(self.weight(path, "--measure", "time"), ("cpu_1", 2, "ns"))

    def test_a_difference_has_negative_values(self):
        path = self.save(Profile().sample(["a", "b"], -5).sample(["a"], 2))
        self.assertEqual(self.top(path), {"a": (2, -3), "b": (-5, -5)})

    def test_samples_add_up_with_folded_stacks(self):
        paths = [self.save(Profile().sample(["a", "b"], 2)), self.write("a;b 0.5\n", "folded")]
        for first, second in [paths, reversed(paths)]:
            self.assertEqual(self.folded(first, "--with", second), "a;b 2.5\n")

    def test_no_samples(self):
        self.assertEqual(self.info(self.save(Profile(*HEAP)))["samples"], 0)


class Frames(Pprof):
    def inlined(self):
        profile = Profile()
        app = profile.mapping("/bin/app")
        main, helper = profile.function("main", "m.go", 10), profile.function("helper", "h.go", 3)
        profile.sample([profile.location((helper, 4), (main, 12), mapping=app)], 5)
        return self.save(profile.sample([profile.location((main, 15), mapping=app)], 2))

    def test_inlined_lines_are_frames(self):
        path = self.inlined()
        self.assertEqual(self.folded(path), "main 2\nmain;helper 5\n")
        self.assertEqual(self.folded(path, "--no-inline"), "main 7\n")

    def test_places(self):
        path = self.inlined()
        self.assertEqual(
            [(row["module"], row["file"], row["line"]) for row in self.rows("top", path)],
            [("/bin/app", "h.go", 3), ("/bin/app", "m.go", 10)],
        )
        self.assertEqual(
            self.top(path, "--by", "line", key="line"), {4: (5, 5), 15: (2, 2), 12: (0, 5)}
        )

    def test_the_system_name_stands_in(self):
        profile = Profile()
        functions = [profile.function(name, system_name="_Z1fv") for name in ["f()", ""]]
        profile.sample([profile.location((function, 0)) for function in functions], 1)
        self.assertEqual(self.folded(self.save(profile)), "f();_Z1fv 1\n")

    def test_a_location_with_no_symbol_is_module_and_offset(self):
        profile = Profile()
        library = profile.mapping("/lib/libz.so", start=0x7000, offset=0x200)
        stack = [profile.location(), profile.location(address=0xABC)]
        stack.append(profile.location(mapping=library, address=0x7010))
        profile.location(address=0xDEF)  # no sample has it
        path = self.save(profile.sample(stack, 1).sample(stack, 1))
        self.assertEqual(self.folded(path), "[unknown];0xabc;libz.so+0x210 2\n")
        self.assertRegex(self.warnings(path), "no symbol for 3 locations.*pprof -proto")
        self.assertEqual(self.info(path)["unknown_frames"], 3)

    def test_a_sample_with_no_locations(self):
        self.assertEqual(self.folded(self.save(Profile().sample([], 2))), "[no stack] 2\n")

    def test_a_deep_stack(self):
        path = self.save(Profile().sample(["main", *["f"] * 100_000, "leaf"], 3))
        self.assertEqual(self.top(path), {"leaf": (3, 3), "f": (0, 3), "main": (0, 3)})

    def test_a_byte_that_is_not_utf8_costs_no_sample(self):
        self.assertEqual(self.top(self.save(Profile().sample(["a\udcff"], 2))), {"a\ufffd": (2, 2)})


class Labels(Pprof):
    def test_threads_and_cpus(self):
        profile = Profile()
        profile.sample(["a"], 1, labels={"pid": 5, "tid": 6, "thread": "io", "comm": "app"})
        profile.sample(["b"], 1, labels={"process_id": "5", "Thread ID": "7", "cpu": 0})
        profile.sample(["c"], 1, labels={"thread": 8, "comm": "app", "cpu": "2"})
        profile.sample(["d"], 1, labels={"tid": "unknown", "bytes": 6})
        path = self.save(profile)
        cases = [("--pid", 5, "ab"), ("--tid", "6-8", "abc"), ("--tid", 6, "a"), ("--cpu", 0, "b")]
        cases += [("--cpu", 2, "c"), ("--comm", "io", "a"), ("--comm", "app", "c")]
        for flag, value, expected in cases:
            self.assertEqual("".join(sorted(self.top(path, flag, value))), expected, flag)


class Encoding(Pprof):
    EXPECTED = "a;b 2\na;c 3\n"

    def profile(self):
        return Profile().sample(["a", "b"], 2).sample(["a", "c"], 3)

    def test_compressed_or_not_and_on_standard_input(self):
        plain = bytes(self.profile())
        for form in [plain, gzip.compress(plain)]:
            self.assertEqual(self.folded(self.write(form)), self.EXPECTED)
            self.assertEqual(self.folded("-", stdin=form), self.EXPECTED)

    def test_fields_come_in_any_order(self):
        profile = self.profile()
        backwards = b"".join(reversed(profile.fields))
        for form in [backwards + profile.table(), profile.table() + backwards]:
            self.assertEqual(self.folded(self.write(form)), self.EXPECTED)

    def test_the_sample_types_may_come_late(self):
        profile = self.profile()
        for n in range(2000):
            profile.function(f"{n:050}")
        profile.fields.reverse()
        self.assertEqual(
            self.folded(self.write(profile.table() + b"".join(profile.fields))), self.EXPECTED
        )

    def test_numbers_need_not_be_packed(self):
        profile = Profile("x/count", "y/count")
        a, b, c = map(profile.place, "abc")
        profile.add(SAMPLE, field(1, c) + field(2, 1) + field(1, [b, a]) + field(2, 4))
        self.assertEqual(self.folded(self.save(profile)), "a;b;c 4\n")

    def test_ids_are_any_numbers(self):
        profile = Profile()
        profile.add(FUNCTION, {1: 2**63, 2: profile.string("f")})
        profile.add(LOCATION, {1: 2**64 - 1, 4: {1: 2**63}})
        self.assertEqual(self.folded(self.save(profile.sample([2**64 - 1], 1))), "f 1\n")

    def test_unknown_fields_are_passed_over(self):
        unknown = field(20, 1) + field(21, b"x") + varint(22 << 3 | 1) + bytes(8)
        profile = self.profile()
        profile.add(SAMPLE, field(1, [profile.place("d")]) + unknown + field(2, [1]))
        self.assertEqual(self.folded(self.write(unknown + bytes(profile))), self.EXPECTED + "d 1\n")

    def test_it_is_found_among_other_files(self):
        self.write(b"\x7fELF" + bytes(60), "app")
        self.write("\n\nnotes\n", "README")
        self.write(gzip.compress(bytes(self.profile())))
        self.assertEqual(self.folded("."), self.EXPECTED)
