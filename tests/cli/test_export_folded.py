"""export --to folded"""

import random
from collections import Counter
from decimal import Decimal

from pprof_file import Profile
from stacks_case import StacksCase


def weights(text):
    return {stack: Decimal(n) for stack, n in (s.rsplit(" ", 1) for s in text.splitlines())}


class Folded(StacksCase):
    def test_stacks_are_summed_and_sorted_bytewise(self):
        path = self.write("a;b 1\na 2\na!;b 3\na 0;b 4\na;b 5\nB 6\né 7\nzero 0\na;c 1\na;c -1\n")
        self.assertEqual(self.folded(path), "B 6\na 0;b 4\na 2\na!;b 3\na;b 6\né 7\n")

    def test_no_name_can_split_hide_or_forge_a_line(self):
        cases = {
            "[T; 4]": "[T: 4]",
            "a 1\nb": "a 1\\nb",
            "\x1b[2J\r": "\\x1b[2J\\r",
            "#private": "\\#private",
            " indented ": "\\ indented",
            "\ufeffmarked": "\\ufeffmarked",
            "\udcff": "\\xff",
            " ": "[unknown]",
        }
        for name, written in cases.items():
            with self.subTest(name):
                text = self.folded(self.write(bytes(Profile().sample([name, "#leaf"], 2))))
                self.assertEqual(text, f"{written};#leaf 2\n")
                self.assertEqual(self.folded("-", stdin=text), text)

    def test_functions_that_are_written_alike_share_a_line(self):
        profile = Profile().sample(["a;b"], 1).sample(["a:b"], 2)
        profile.sample([profile.location((profile.function("a:b", "other.c"), 0))], 4)
        self.assertEqual(self.folded(self.write(bytes(profile))), "a:b 7\n")

    def test_the_measure_and_the_filters_choose(self):
        profile = Profile("samples/count", "cpu/microseconds")
        profile.sample(["a", "b"], 1, 10, labels={"tid": 1})
        path = self.write(bytes(profile.sample(["a", "c"], 2, 20, labels={"tid": 2})))
        self.assertEqual(self.folded(path), "a;b 10000\na;c 20000\n")
        self.assertEqual(self.folded(path, "--measure", "samples", "--tid", 2), "a;c 2\n")
        self.assertEqual(self.folded(path, "--function", "b"), "a;b 10000\n")

    def test_a_recording_keeps_each_function_and_all_its_energy(self):
        profile, log = self.recording()
        expected = Counter()
        for row in self.rows("top", profile):
            expected[row["function"].replace(";", ":")] += row["self"]
        exported = self.top(self.write(self.folded(profile)))
        self.assertEqual(+Counter({name: own for name, (own, _) in exported.items()}), +expected)

        args = [profile, "--energy", log, "--measure", "cpu_energy"]
        joules = weights(self.folded(*args))
        self.assertIn("[unattributed]", joules)
        self.assertEqual(float(sum(joules.values())), self.info(*args)["total_weight"])

    def test_a_round_trip_through_pprof(self):
        chance = random.Random(2)
        names = ["main", "f(int, char)", "worker 7", "größe", "<a as b>::c", "x_[k]"]
        stacks = {";".join(chance.choices(names, k=chance.randint(1, 8))) for _ in range(500)}
        amounts = [1, -3, 10**9, "0.5", "12.000001"]
        text = "".join(sorted(f"{stack} {chance.choice(amounts)}\n" for stack in sorted(stacks)))
        self.assertEqual(self.folded("-", stdin=self.export("pprof", "-", stdin=text)), text)

    def test_a_deep_stack(self):
        text = ";".join(f"f{n}" for n in range(100_000)) + " 4\n"
        self.assertTrue(self.folded("-", stdin=text) == text)
