"""How functions match between profiles, their units, and the differential flame graph."""

from xml.etree import ElementTree

from pprof_file import Profile
from program import EXAMPLE
from stacks_case import StacksCase

SVG = "{http://www.w3.org/2000/svg}"


class ProfilesCase(StacksCase):
    def profile(self, name, *samples, kind="cpu/nanoseconds", binary="/bin/app"):
        """A sample is a weight and its frames, each as "NAME FILE LINE"."""
        profile = Profile(kind)
        mapping = profile.mapping(binary)
        for weight, *frames in samples:
            places = [frame.split() for frame in frames]
            functions = [(profile.function(f, file, int(n)), int(n)) for f, file, n in places]
            profile.sample([profile.location(f, mapping=mapping) for f in functions], weight)
        self.write(bytes(profile), name)

    def diff(self, columns, *words):
        rows = self.rows("diff", *words, "old", "new", "--columns", columns)
        return [tuple(row.values()) for row in rows]


class Functions(ProfilesCase):
    def test_a_function_matches_wherever_it_was_built_and_whatever_its_line(self):
        self.profile("old", (10, "f /v1/a.c 5"), binary="/v1/app-old")
        self.profile("new", (30, "f /v2/b.c 9"), binary="/v2/app-new")
        self.assertEqual(self.diff("function,file,old_self,new_self"), [("f", "/v2/b.c", 10, 30)])

    def test_namesakes_stay_apart_by_as_much_of_their_paths_as_that_takes(self):
        self.profile("old", (1, "f /v1/x/i.c 1"), (20, "f /v1/y/i.c 1"), (300, "f /v1/z.c 1"))
        self.profile("new", (40, "f /v2/y/i.c 1"), (600, "f /v2/z.c 1"))
        expected = [("/v2/z.c", 300, 600), ("/v2/y/i.c", 20, 40), ("/v1/x/i.c", 1, 0)]
        self.assertEqual(self.diff("file,old_self,new_self"), expected)
        self.assertEqual(self.diff("file,old_self,new_self", "--by", "file"), expected)

    def test_namesakes_in_one_file_count_once_in_a_total(self):
        self.profile("old", (10, "cb a.js 1", "cb a.js 2"))
        self.profile("new", (10, "cb a.js 3", "cb a.js 4"), (5, "cb a.js 3"))
        self.assertEqual(self.diff("old_total,new_total"), [(10, 15)])

    def test_a_package_matches_across_versions_and_projects(self):
        for name, version, weight in [("old", "1.0", 10), ("new", "2.0", 30)]:
            own = self.folder / f"{name}-src"
            own.mkdir()
            (own / "a.go").touch()
            library = f"/go/pkg/mod/x.org/lib@v{version}/lib.go"
            self.profile(name, (weight, f"lib.F {library} 1"), (weight + 1, f"g {own}/a.go 1"))
        rows = self.diff("module,old_self,new_self", "--project=new-src", "--old-project=old-src")
        self.assertCountEqual(rows, [("x.org/lib@v2.0", 10, 30), ("{self}", 11, 31)])

    def test_every_table_of_a_profile_and_of_its_report(self):
        profile, _ = self.recording()
        self.run_program("export", profile, "--to", "oak", "-o", "p.oak")
        for path in (profile, "p.oak"):
            for table in ("info", "top", "measures", "attribution", "references", "ratios"):
                with self.subTest(path=path, table=table):
                    flags = ["--operations", "5"] if table == "ratios" else []
                    rows = self.rows("diff", table, path, path, *flags)
                    self.assertEqual({row["status"] for row in rows}, {"same"})
        self.assertIn("attribution:", self.run_program("diff", "p.oak", profile).stdout)

    def test_one_sample_in_each_run_is_no_proof(self):
        for run in range(2):
            self.profile(f"old{run}", (5000, "f a.c 1"))
            self.profile(f"new{run}", (5000, "f a.c 1"), (1000, "g a.c 2"))
        rows = self.rows("diff", "--old", "old?", "--new", "new?", "--where", "function=g")
        self.assertEqual(rows[0]["status"], "noise")


class Units(ProfilesCase):
    def test_other_units_or_other_counts_are_refused(self):
        for old, new in [
            ("cpu/nanoseconds", "space/bytes"),
            ("cycles/count", "instructions/count"),
            ("cost/bytes", "cost/count"),
        ]:
            self.profile("old", (1, "f a.c 1"), kind=old)
            self.profile("new", (1, "f a.c 1"), kind=new)
            for table in ["top", "attribution", "info"] + ["measures"] * old.startswith("cost"):
                with self.subTest(old=old, table=table):
                    done = self.run_program("diff", table, "old", "new", status=1)
                    self.assertRegex(done.stderr, "old measures .* new measures .*cannot be")

    def test_time_is_time_in_any_unit(self):
        self.profile("old", (2, "f a.c 1"), kind="cpu/milliseconds")
        self.profile("new", (3000, "f a.c 1"), kind="cpu/microseconds")
        self.assertEqual(self.diff("self"), [(2_000_000, 3_000_000, 1_000_000, 50)])

    def test_a_profile_and_a_trace_are_refused(self):
        self.profile("old", (1, "f a.c 1"))
        self.assertIn("is a profile", self.run_program("diff", "old", EXAMPLE, status=1).stderr)


class FlameGraph(ProfilesCase):
    def boxes(self, *words, status=0):
        """The colour, the width and the weights of each name."""
        svg = self.run_program("diff", *words, "--to", "svg", status=status).stdout
        boxes = {}
        for box in ElementTree.fromstring(svg).find(f"{SVG}svg"):
            name, weights = box.find(f"{SVG}title").text.split("\n")[:2]
            boxes[name] = (box.get("class").split()[0], box.get("width"), weights)
        return boxes

    def test_what_grew_shrank_came_and_went(self):
        self.write("main;up 20\nmain;down 20\nmain;gone 10\nmain;flat 30\n", "old")
        self.write("main;up 25\nmain;down 19\nmain;<new>& 15\nmain;flat 30\n", "new")
        boxes = self.boxes("old", "new", "--fail-over", "self>1", status=3)
        self.assertEqual(
            {name: box[:2] for name, box in boxes.items()},
            {
                "all": ("more2", "100%"),
                "main": ("more2", "100%"),
                "up": ("more2", "25%"),
                "down": ("less1", "20%"),
                "gone": ("less3", "10%"),
                "<new>&": ("more3", "15%"),
                "flat": ("same", "30%"),
            },
        )
        self.assertEqual(boxes["main"][2], "total 80 → 89 (+11.2%), self 0 → 0")

    def test_functions_match_as_in_the_table(self):
        self.profile("old", (10, "m /v1/a.c 1", "f /v1/a.c 5"))
        self.profile("new", (10, "m /v2/a.c 2", "f /v2/a.c 6"))
        self.assertEqual(self.boxes("old", "new")["f"][:2], ("same", "100%"))

    def test_noise_has_no_colour(self):
        for name, weight in [("old1", 10), ("old2", 90), ("new1", 30), ("new2", 170)]:
            self.write(f"f {weight}\n", name)
        colour, _, weights = self.boxes("--old", "old?", "--new", "new?")["f"]
        self.assertEqual(colour, "same")
        self.assertIn("50 → 100 (+100.0%, within noise)", weights)

    def test_a_file_comes_with_the_table_and_is_no_input(self):
        self.write("f 1\n", "old")
        self.write("f 2\n", "new")
        words = ["diff", "old", "new", "--to", "svg", "-o"]
        self.assertIn("+100.0%", self.run_program(*words, "d.svg").stdout)
        ElementTree.parse(self.folder / "d.svg")
        self.run_program(*words, "new", status=2)
        self.assertEqual((self.folder / "new").read_text(), "f 2\n")
        self.run_program("diff", EXAMPLE, EXAMPLE, "--to", "svg", "-o", "e.svg", status=1)
        self.assertFalse((self.folder / "e.svg").exists())
