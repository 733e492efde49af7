"""Folded stacks, as profilers write them and as people save them."""

import gzip
import lzma
import random
from collections import Counter

from stacks_case import StacksCase

STACKS = "main;draw 5\nmain;parse;größe 3\n"


class Reading(StacksCase):
    def test_a_line_is_a_sample(self):
        path = self.write("a;b 2\na 1\na;b 4\n")
        info = self.info(path)
        self.assertEqual(
            [info[key] for key in ["format", "samples", "measure", "total_weight", "unit"]],
            ["folded", 3, "samples", 7, "count"],
        )
        self.assertEqual(self.top(path), {"b": (6, 6), "a": (1, 7)})
        self.assertEqual(self.warnings(path), "")

    def test_recursion_counts_once(self):
        self.assertEqual(self.top(self.write("main;fac;fac;fac 10\n"))["fac"], (10, 10))

    def test_names_keep_their_spaces_and_brackets(self):
        name = "<Vec<T> as Extend<T, I>>::extend(int, char) [clone 2]"
        self.assertEqual(self.top(self.write(f"a;{name} 3\n")), {name: (3, 3), "a": (0, 3)})

    def test_an_empty_frame_is_unknown(self):
        self.assertEqual(
            self.folded(self.write(";a;;b; 1\n")), "[unknown];a;[unknown];b;[unknown] 1\n"
        )

    def test_weights_are_exact(self):
        path = self.write("a;b 0.1\n" * 3 + f"a;c {2**63 + 1}\na;d -2.5e-1\na;e 6e-13\n")
        self.assertEqual(
            self.folded(path), f"a;b 0.3\na;c {2**63 + 1}\na;d -0.25\na;e 0.000000000001\n"
        )

    def test_kernel_frames_belong_to_the_runtime(self):
        rows = self.rows("report", "attribution", self.write("main;read_[k] 2\n"))
        self.assertEqual([row["self"] for row in rows if row["scope"] == "lang_internal"], [2])

    def test_lines_that_start_alike(self):
        chance = random.Random(1)
        names = ["f", "fo", "foo", "foo bar", "foo barbarian"]
        lines = [
            (";".join(chance.choices(names, k=chance.randint(1, 5))), chance.randint(1, 9))
            for _ in range(3000)
        ]
        sums = Counter()
        for stack, weight in lines:
            sums[stack] += weight
        expected = "".join(sorted(f"{stack} {weight}\n" for stack, weight in sums.items()))
        for order in [lines, sorted(lines), sorted(lines, reverse=True)]:
            text = "".join(f"{stack} {weight}\n" for stack, weight in order)
            self.assertEqual(self.folded(self.write(text)), expected)

    def test_deep_stacks(self):
        for depth in [30_000, 100_000]:
            path = self.write("main;" + "f;" * depth + "leaf 3\n")
            self.assertEqual(self.top(path), {"leaf": (3, 3), "f": (0, 3), "main": (0, 3)})


class Saving(StacksCase):
    def test_every_form_gives_the_same(self):
        windows = "\ufeff" + STACKS.replace("\n", "\r\n")
        forms = {
            "CRLF": STACKS.replace("\n", "\r\n"),
            "CR": STACKS.replace("\n", "\r"),
            "no last line end": STACKS.rstrip(),
            "blank lines and spaces": "\n" + STACKS.replace("\n", " \t\n\n  "),
            "tabs": STACKS.replace(" ", "\t"),
            "comments": f"# interval: 100\n{STACKS}# duration: 7",
            "UTF-8 with a mark": windows,
            "UTF-16LE": windows.encode("utf-16-le"),
            "UTF-16BE": windows.encode("utf-16-be"),
            "marked files, joined": "".join("\ufeff" + s for s in STACKS.splitlines(True)),
            "gzip": gzip.compress(STACKS.encode()),
            "xz of UTF-16": lzma.compress(windows.encode("utf-16-le")),
        }
        for name, form in forms.items():
            with self.subTest(name):
                done = self.run_program("export", self.write(form), "--to", "folded")
                self.assertEqual((done.stdout, done.stderr), (STACKS, ""))
                self.assertEqual(self.folded("-", stdin=form), STACKS)

    def test_a_byte_that_is_not_utf8_costs_no_sample(self):
        path = self.write(b"main;a\xffb 2\nmain;nul\0 1\n")
        self.assertEqual(self.top(path)["a\ufffdb"], (2, 2))
        self.assertEqual(self.folded(path), "main;a\\xffb 2\nmain;nul\\x00 1\n")

    def test_it_is_found_among_other_text(self):
        self.write("2024-05-06 07:08:09 retry;attempt 3\n", "run.log")
        self.write("threads 4\ndepth 9\n", "settings")
        self.write(STACKS)
        self.assertEqual(self.folded("."), STACKS)


class BadInput(StacksCase):
    def test_other_lines_are_skipped_with_a_warning(self):
        for end in ["\n", ""]:
            path = self.write(f"# fine\nStarted\n{STACKS}Done{end}")
            self.assertRegex(self.warnings(path), "p: skipped 2 lines .* the first at line 2;")
            self.assertEqual(self.folded(path), STACKS)

    def test_text_with_no_stack_is_refused(self):
        for text in ["# interval: 100\n", "main;work\n", "1 2\n3 4\n"]:
            self.assertIn("p: this file is no trace or profile", self.refusal(self.write(text)))

    def test_a_last_line_that_is_cut_short(self):
        for rest in ["ma", "main;", "other;dra", "main;draw ", "\0" * 9]:
            with self.subTest(rest):
                path = self.write(STACKS + rest)
                self.assertRegex(self.refusal(path), "p: line 3: .*middle of a stack.*--salvage")
                self.assertEqual(self.folded(path, "--salvage"), STACKS)

    def test_a_bad_weight_is_not_guessed_at(self):
        cases = {"1,234": "'1,234' is no plain", "9" * 99: "36 digits", str(2**64): r"of 2\^64"}
        for weight, cause in cases.items():
            with self.subTest(weight):
                path = self.write(f"main;x {weight}\n{STACKS}")
                self.assertRegex(self.refusal(path), f"p: line 1: .*{cause}.*--salvage")
                self.assertEqual(self.folded(path, "--salvage"), STACKS)

    def test_a_total_beyond_the_limit(self):
        self.assertIn("limit of 2^64", self.refusal(self.write(f"a;b {2**63}\n" * 2)))

    def test_a_differential_file_is_pointed_out(self):
        self.assertIn("two numbers", self.warnings(self.write("a;b 10 20\na;c 0 6\n")))
        self.assertEqual(self.warnings(self.write("a;worker 1 20\na;c 6\n")), "")
