"""What works alike on every profile: top, its filters, and how a file is found and opened."""

import bz2
import gzip
import json
import lzma
import subprocess
import tarfile
import zipfile

from program import EXAMPLE, PROGRAM, Case

STACKS = "main;parse;malloc 3\nmain;draw;malloc 5\nmain;draw;malloc;mmap 2\nmain;draw 1\nmalloc 7\n"


def cpuprofile(samples, deltas, end, start=1000):
    """(root) calls a at line 1 of x.js, and two anonymous functions of y.js."""
    places = [("(root)", "", -1), ("a", "file:///x.js", 0), ("", "file:///y.js", 4)]
    places.append(("", "file:///y.js", 8))
    nodes = [
        {
            "id": id + 1,
            "callFrame": {
                "functionName": name,
                "scriptId": "7" if url else "0",
                "url": url,
                "lineNumber": line,
                "columnNumber": min(line, 0),
            },
            "children": [] if id else [2, 3, 4],
        }
        for id, (name, url, line) in enumerate(places)
    ]
    profile = {"nodes": nodes, "startTime": start, "endTime": start + end}
    return json.dumps({**profile, "samples": samples, "timeDeltas": deltas})


class Profile(Case):
    def top(self, *args, stdin=STACKS, key="function"):
        return [(r[key], r["self"], r["total"]) for r in self.rows("top", "-", *args, stdin=stdin)]


class Top(Profile):
    def test_heaviest_self_first(self):
        self.assertEqual(
            self.top(),
            [("malloc", 15, 17), ("mmap", 2, 2), ("draw", 1, 8), ("main", 0, 11), ("parse", 0, 3)],
        )

    def test_recursion_counts_once(self):
        self.assertEqual(self.top(stdin="main;fac;fac;fac 10\n")[0], ("fac", 10, 10))

    def test_callers(self):
        self.assertEqual(
            self.top("--callers", "malloc"), [(None, 7, 7), ("draw", 5, 7), ("parse", 3, 3)]
        )

    def test_callees(self):
        self.assertEqual(self.top("--callees", "ma?n"), [("draw", 1, 8), ("parse", 0, 3)])

    def test_a_name_is_matched_before_it_is_a_glob(self):
        stacks = "v[];at 2\nop*;a 1\nop*=;b 4\n[jit];c 8\ni;d 16\n"
        self.assertEqual(self.top("--callees", "v[]", stdin=stacks), [("at", 2, 2)])
        self.assertEqual(self.top("--callees", "op*", stdin=stacks), [("a", 1, 1)])
        self.assertEqual(self.top("--callees", "o*", stdin=stacks), [("b", 4, 4), ("a", 1, 1)])
        self.assertEqual(
            self.top("--function", "[jit]", stdin=stacks), [("c", 8, 8), ("[jit]", 0, 8)]
        )

    def test_percentages_of_a_difference_are_of_its_magnitude(self):
        stacks = "a;f 5\na;g -14\nh 1\n"
        for table in ["top", "attribution"]:
            rows = self.rows("report", table, "-", "--where", "self!=0", stdin=stacks)
            self.assertEqual([row["self_percent"] for row in rows], [25, 5, -70])
        rows = self.rows("report", "-", "--where", "topic=Functions", stdin=stacks)
        self.assertEqual(
            [row["finding"] for row in rows],
            ["-70.0%, -14, in g", "25.0%, 5, in f", "5.0%, 1, in h"],
        )

    def test_a_time_is_no_count(self):
        done = self.run_program("top", "-", "--where", "self>1ms", stdin=STACKS, status=2)
        self.assertIn("self holds no time", done.stderr)

    def test_by_line_says_when_there_are_no_lines(self):
        done = self.run_program("top", "-", "--by", "line", stdin=cpuprofile([2], [0], 5))
        self.assertIn("each row is a whole function", done.stderr)

    def test_the_overview_keeps_both_ends_of_a_long_name(self):
        name = "a" + "é" * 200 + "z"
        (row,) = self.rows("report", "-", "--where", "topic=Functions", stdin=f"m;{name} 1\n")
        self.assertRegex(row["finding"], r"in aé{24}\.\.\.é{25}z$")

    def test_the_overview_offers_no_graph_of_nothing(self):
        self.assertIn("flame graph", self.run_program("report", "-", stdin="a;b 1\n").stdout)
        self.assertNotIn("flame graph", self.run_program("report", "-", stdin="a;b 0\n").stdout)

    def test_a_mistyped_function_gets_a_suggestion(self):
        for flag in ["--callers", "--callees", "--function"]:
            done = self.run_program("top", "-", flag, "maloc", stdin=STACKS, status=1)
            self.assertIn("did you mean 'malloc'", done.stderr)

    def test_function_keeps_whole_stacks(self):
        self.assertEqual(
            self.top("--function", "draw"),
            [("malloc", 5, 7), ("mmap", 2, 2), ("draw", 1, 8), ("main", 0, 8)],
        )

    def test_anonymous_functions_stay_apart(self):
        profile = cpuprofile([3, 4, 2], [0, 1, 2], 7)
        rows = self.top("--where", "function=(anonymous)", stdin=profile, key="line")
        self.assertEqual(rows, [(9, 2000, 2000), (5, 1000, 1000)])
        rows = self.top("--by", "file", stdin=profile, key="file")
        self.assertEqual(rows[:2], [("file:///x.js", 4000, 4000), ("file:///y.js", 3000, 3000)])

    def test_a_range_selects_samples_by_their_time(self):
        profile = cpuprofile([3, 2, 4, 2], [0, 1, 2, 4], 15)
        rows = self.top("--begin", "+1us", "--end", "+3us", stdin=profile)
        self.assertEqual(rows, [("a", 2000, 2000), ("(root)", 0, 2000)])

    def test_a_filter_on_what_was_not_recorded_is_refused(self):
        for flag in ["--tid", "--pid", "--cpu", "--comm"]:
            done = self.run_program("top", "-", flag, "1", stdin=STACKS, status=1)
            self.assertIn(f"do not record what {flag}", done.stderr)

    def test_missing_energy_is_not_zero(self):
        done = self.run_program("top", "-", "--measure", "cpu_energy", stdin=STACKS, status=1)
        self.assertIn("no cpu_energy was measured", done.stderr)

    def test_a_deep_stack(self):
        stacks = ";".join(f"f{n % 50_000}" for n in range(100_000)) + " 4\n"
        self.assertEqual(self.top("--limit", "1", stdin=stacks), [("f49999", 4, 4)])
        (row,) = self.rows("report", "attribution", "-", "--limit", "1", stdin=stacks)
        self.assertEqual((row["aggregated"], row["compensated"]), (4, 4))

    def test_names_stay_text_on_a_terminal(self):
        for command in ["top", "report"]:
            self.assertNotIn("\x1b", self.run_program(command, "-", stdin="a\x1b[2J 1\n").stdout)

    def test_traces_and_profiles_have_their_own_tables(self):
        self.assertIn("no sampled stacks", self.run_program("top", EXAMPLE, status=1).stderr)
        for args in [["events"], ["events", "--format", "babeltrace"], ["report", "threads"]]:
            self.assertIn("no events", self.run_program(*args, "-", stdin=STACKS, status=1).stderr)
        self.run_program("info", EXAMPLE, "--measure", "time", status=2)


class Files(Profile):
    PROFILE = cpuprofile([2], [0], 5)

    def weight(self, *args, **named):
        return self.info(*args, **named)["total_weight"]

    def test_as_people_save_them(self):
        plain = self.PROFILE.encode()
        forms = [gzip.compress(plain), bz2.compress(plain), lzma.compress(plain)]
        forms.append(gzip.compress(plain[:9]) + gzip.compress(plain[9:]) + bytes(9))
        forms += [gzip.compress(gzip.compress(plain)), lzma.compress(gzip.compress(plain))]
        for encoding in ["utf-8", "utf-16-le", "utf-16-be"]:
            marked = ("\ufeff" + self.PROFILE).encode(encoding)
            forms += [marked, gzip.compress(marked)]
        for form in forms:
            (self.folder / "p").write_bytes(form)
            self.assertEqual((self.weight("p"), self.weight("-", stdin=form)), (5000, 5000))

    def test_in_a_folder_or_an_archive(self):
        (self.folder / "run").mkdir()
        (self.folder / "run/p.gz").write_bytes(gzip.compress(self.PROFILE.encode()))
        (self.folder / "run/notes.txt").write_text("Recorded on the old machine, in room 12\nOK.\n")
        with tarfile.open(self.folder / "run.tgz", "w:gz") as archive:
            archive.add(self.folder / "run", "run")
        with zipfile.ZipFile(self.folder / "run.zip", "w") as archive:
            archive.writestr("p", self.PROFILE)
        for path in ["run", "run.tgz", "run.zip"]:
            self.assertEqual(self.weight(path), 5000)
        self.assertEqual(self.weight("-", stdin=(self.folder / "run.zip").read_bytes()), 5000)

    def test_several_in_a_folder_are_listed_and_can_be_merged(self):
        for name in "ab":
            (self.folder / name).write_text(self.PROFILE)
        self.assertIn("2 profiles: ./a, ./b", self.run_program("top", ".", status=2).stderr)
        self.assertEqual(self.weight("a", "--with", "b"), 10000)
        self.assertIn("adds no file", self.run_program("top", "a", "--with", "a", status=2).stderr)

    def test_broken_compression_is_damage(self):
        stacks = "".join(f"main;f{n} 1\n" for n in range(100_000)).encode()
        (self.folder / "p.gz").write_bytes(gzip.compress(stacks, 1)[:-4])
        done = self.run_program("info", "p.gz", status=1)
        self.assertRegex(done.stderr, r"p.gz: byte \d+: .*truncated.*--salvage")
        self.assertEqual(self.weight("p.gz", "--salvage"), 100_000)

    def test_layers_of_compression_have_a_limit(self):
        form = self.PROFILE.encode()
        for _ in range(4):
            form = gzip.compress(form)
        self.assertEqual(self.weight("-", stdin=form), 5000)
        done = self.run_program("info", "-", stdin=gzip.compress(form), status=1)
        self.assertIn("limit of 4 layers", done.stderr)

    def test_a_spoilt_start_of_a_gzip_member_is_not_the_end(self):
        member = gzip.compress(b"main;f 1\n" * 100_000)
        for start in [b"\x00", b"\x1e"]:
            (self.folder / "p.gz").write_bytes(member + start + member[1:])
            self.assertIn("other data", self.run_program("info", "p.gz", status=1).stderr)
            self.assertEqual(self.weight("p.gz", "--salvage"), 100_000)

    def test_a_second_operand_is_pointed_to_with(self):
        (self.folder / "a").write_text(self.PROFILE)
        self.assertIn("with --with", self.run_program("top", "a", "a", status=2).stderr)

    def test_an_export_to_dev_stdout_adds_to_the_shell_s_file(self):
        log = self.folder / "log"
        log.write_text("earlier\n")
        with log.open("a") as out:
            command = [PROGRAM, "export", "-", "--to", "folded", "-o", "/dev/stdout"]
            subprocess.run(command, input=b"a;b 1\n", stdout=out, env=self.env, check=True)
        self.assertEqual(log.read_text(), "earlier\na;b 1\n")

    def test_nothing_on_standard_input(self):
        self.assertIn("nothing came", self.run_program("top", "-", status=1).stderr)
