"""Instruments' table of contents, alone and with a table."""

import gzip

from xctrace_export import (
    START_NS,
    ExportCase,
    Row,
    Writer,
    counters_entry,
    document,
    table,
    toc,
    toc_run,
)

LATER = "2023-08-27T16:30:22.702Z"
LATER_NS = START_NS + 60 * 10**9
ROWS = [Row(weight=5000, time=10, counts=(1, 20)), Row(weight=5000, time=30, counts=(2, 40))]


class Alone(ExportCase):
    def listed(self, text, *args):
        rows = self.rows("report", "xctrace-tables", self.write(text, "toc.xml"), *args)
        return [tuple(row.values()) for row in rows]

    def test_each_run_lists_its_tables_of_samples(self):
        other = counters_entry(["X"]).replace("counters-profile", "kdebug-counters-with-pmi-sample")
        text = toc(
            toc_run(other, counters_entry(["A", "B.C"]), '<table schema="cpu-profile"/>'),
            toc_run(
                '<table schema="time-profile"/>', counters_entry([], "E"), number=3, date=LATER
            ),
        )
        self.assertEqual(
            self.listed(text),
            [
                (1, "counters-profile", "time", None, 1000, "A B.C", str(START_NS)),
                (1, "cpu-profile", None, None, None, None, str(START_NS)),
                (3, "time-profile", None, None, None, None, str(LATER_NS)),
                (3, "counters-profile", "pmi", "E", 5000, "", str(LATER_NS)),
            ],
        )

    def test_quotes_letter_case_and_a_date_are_optional(self):
        entry = 'trigger="PMI" pmi-event="E" pmi-threshold="7" pmc-events=" A  &quot;B&quot;"'
        text = toc(f'<run><data><table schema="counters-profile" {entry}/></data></run>')
        self.assertEqual(self.listed(text), [(1, "counters-profile", "pmi", "E", 7, "A B", None)])

    def test_a_bad_table_is_an_error_or_is_skipped(self):
        entry = counters_entry(["A"], "E")
        cases = [
            ('"pmi"', '"kdebug"', "neither 'time' nor 'pmi'"),
            ("E&quot;", "E", "stray quote"),
            ('"A"', 'A"', "stray quote"),
            ('"5000"', '"5,000"', "not a whole number"),
            *(
                (f"{name}=", "x=", f"no '{name}'")
                for name in ("trigger", "pmi-event", "pmc-events")
            ),
            ('"pmi"', '"time"', "no 'sample-rate-micro-seconds'"),
        ]
        for old, new, cause in cases:
            with self.subTest(cause):
                text = toc(toc_run(entry.replace(old, new), '<table schema="cpu-profile"/>'))
                self.assertEqual(
                    [row[1] for row in self.listed(text, "--salvage")], ["cpu-profile"]
                )
                self.assertRegex(self.refusal("info", "toc.xml"), f"line 3: .*{cause}")

    def test_a_bad_date(self):
        for date in "27/08/2023", "2023-02-30T00:00:00Z", "9999-01-01T00:00:00Z":
            path = self.write(toc(toc_run('<table schema="cpu-profile"/>', date=date)))
            self.assertIn(f"line 2: the start date '{date}'", self.refusal("info", path))

    def test_what_is_missing_is_named(self):
        path = self.write(toc(toc_run('<table schema="kdebug"/>')))
        self.assertIn("'Time Profiler'", self.refusal("info", path))
        path = self.write(toc(toc_run('<table schema="cpu-profile"/>')))
        self.assertIn("it is a table of contents", self.refusal("top", path))
        self.assertIn("--toc", self.refusal("report", "xctrace-tables", self.write(table(ROWS))))


class WithTable(ExportCase):
    def pair(self, *entries, place=(1, 1)):
        text = table(ROWS, schema="counters-profile", weight_tag="pmc-event", place=place)
        return self.write(text), "--toc", self.write(toc(toc_run(*entries)), "toc.xml")

    def test_measures_take_their_names_and_times_the_date(self):
        args = self.pair(counters_entry(["A", "B"], "E"))
        self.assertEqual(self.totals(*args), {"A": 3, "B": 60, "E": 10000})
        info = self.info(*args)
        self.assertEqual((info["measure"], int(info["first_ns"])), ("E", START_NS + 10))
        for alias, name in ("pmc1", "B"), ("events", "E"):
            self.assertEqual(self.info(*args, "--measure", alias)["measure"], name)

    def test_several_tables_share_one(self):
        args = (*self.pair(counters_entry(["A", "B"], "E")), "--with", "copy.xml")
        self.write((self.folder / "table.xml").read_text(), "copy.xml")
        self.assertEqual(self.totals(*args), {"A": 6, "B": 120, "E": 20000})
        self.assertEqual(len(self.rows("report", "xctrace-tables", *args)), 1)

    def test_an_event_that_is_named_twice_does_not_count_twice(self):
        args = self.pair(counters_entry(["A", "A"], "A"))
        self.assertEqual(self.totals(*args), {"A": 3, "pmc1": 60, "A:trigger": 10000})

    def test_each_node_finds_its_own_run_and_table(self):
        writer = Writer()
        nodes = [writer.node(ROWS, "counters-profile", place=place) for place in ((1, 1), (2, 3))]
        later = ('<table schema="tick"/>', counters_entry(["X", "Y"]), counters_entry(["B", "C"]))
        text = toc(toc_run(counters_entry(["A", "B"])), toc_run(*later, number=2, date=LATER))
        self.write(gzip.compress(text.encode()), "toc.xml.gz")
        args = self.write(document(*nodes)), "--toc", "toc.xml.gz"
        self.assertEqual(self.totals(*args), {"A": 3, "B": 63, "C": 60, "time": 20000})
        self.assertEqual(int(self.info(*args)["last_ns"]), LATER_NS + 30)

    def test_one_that_does_not_fit_is_an_error(self):
        fitting = counters_entry(["A", "B"], "E")
        cases = [
            (['<table schema="time-profile"/>'], (1, 1), "lists no counters-profile table"),
            ([fitting], (2, 1), "lists no counters-profile table in run 2"),
            ([fitting, fitting], (1, 9), "lists several"),
            ([counters_entry(["A"], "E")], (1, 1), "names 1 counter, and the table has 2"),
            ([counters_entry(["A", "B"])], (1, 1), "has the trigger 'time'"),
        ]
        for entries, place, cause in cases:
            message = self.refusal("top", *self.pair(*entries, place=place), "--salvage")
            self.assertIn(f"toc.xml: it does not fit table.xml: it {cause}", message)

    def test_it_is_not_ignored_beside_another_format(self):
        args = self.pair(counters_entry(["A", "B"], "E"))[1:]
        done = self.run_program("top", "-", *args, stdin="main;work 3\n", status=2)
        self.assertIn("leave out --toc", done.stderr)

    def test_another_file_is_no_toc(self):
        path = self.write(table(ROWS))
        self.assertIn("no table of contents", self.refusal("top", path, "--toc", path))
