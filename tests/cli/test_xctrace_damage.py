"""Exports of Instruments that are broken or beyond a limit, and bundles that were not exported."""

import shlex
import shutil

from xctrace_export import ExportCase, Row, document, schema_text, table, toc, toc_run

ROWS = [Row((f"f{i}",), 10**i, time=i, counts=(i, 70 + i)) for i in range(3)]
TABLE = table(ROWS, schema="counters-profile")
XPATH = '/trace-toc/run[@number="1"]/data/table[@schema="time-profile"]'


def with_second_row(old, new):
    lines = TABLE.split("\n")
    assert old in lines[3]
    lines[3] = lines[3].replace(old, new)
    return "\n".join(lines)


class Damage(ExportCase):
    def test_a_bad_row_is_an_error_or_is_skipped(self):
        cases = [
            ('<thread ref="2"/>', '<thread ref="99"/>', "ref 99, which is the id of nothing"),
            ('<thread ref="2"/>', '<thread ref="1"/>', "id of another kind"),
            ('<thread ref="2"/>', '<thread ref="x"/>', "ref 'x', which is no number"),
            ('<frame id="14"', '<frame ref="13"', "id of nothing"),  # its own backtrace
            ('<frame id="14"', '<frame id="1"', "id 1 is given twice"),
            ('<frame id="14"', '<frame id="13"', "id 13 is given twice"),
            ('<thread ref="2"/>', '<core ref="6"/>', "<core> in its column 'thread'"),
            ("</row>", "<sentinel/></row>", "9 cells, for 8 columns"),
            ('<pmc-events id="16">1 71</pmc-events>', "", "7 cells, for 8 columns"),
            (">10<", ">-10<", "'-10', not a whole number"),
            (">10<", ">1,000<", "'1,000', not a whole number"),
            (">10<", "><", "'', not a whole number"),
            (">10<", f">{2**64}<", "not a whole number"),
            (">1 71<", ">1 7.1<", "'1 7.1', not unsigned"),
            (">1 71<", ">1<", "1 counter, and its table 2"),
            ("weight", "cycle-weight", "in cycles, and its table's in ns"),
        ]
        for old, new, cause in cases:
            with self.subTest(new):
                path = self.write(with_second_row(old, new))
                self.assertRegex(self.refusal("top", path), f"xml: line 4: .*{cause}.*--salvage")
                self.assertEqual(self.stacks(path, "--salvage"), {"f0": 1, "f2": 100})

    def test_a_skipped_row_counts_once_and_still_gives_its_ids(self):
        text = table([Row(time=1), Row(time=2)]).replace(">1</sample-time>", ">x</sample-time>")
        info = self.info(self.write(text), "--salvage")
        self.assertEqual((info["samples"], info["damaged_places"]), (1, 1))

    def test_a_truncated_file_keeps_its_whole_rows(self):
        for end in range(TABLE.index("<row>"), len(TABLE) - 1, 97):
            path = self.write(TABLE[:end])
            self.assertRegex(self.refusal("info", path), r"line \d+: the file is truncated")
            self.assertEqual(self.info(path, "--salvage")["samples"], TABLE[:end].count("</row>"))

    def test_broken_xml_has_its_place(self):
        for old, new in (
            ('name="f1"', 'name="<&T>"'),
            ('name="f1"', 'name="&x;"'),
            ("</row>", "</r>"),
        ):
            path = self.write(with_second_row(old, new))
            self.assertRegex(self.refusal("top", path), r"line 4: the XML is broken at column \d+")


class Limits(ExportCase):
    def assert_refused(self, text, cause):
        self.assertIn(cause, self.refusal("info", self.write(text), "--salvage"))

    def test_no_entity_is_expanded(self):
        self.write("main", "name.txt")
        for text in TABLE, toc(toc_run('<table schema="cpu-profile" note="f1"/>')):
            for entity in '"main"', 'SYSTEM "name.txt"':
                doctype = f"?><!DOCTYPE x [<!ENTITY e {entity}>]>"
                self.assert_refused(text.replace("?>", doctype).replace("f1", "&e;"), "DOCTYPE")

    def test_nesting(self):
        self.assert_refused(with_second_row("</row>", "<a>" * 1000), "limit of 64")

    def test_a_long_name(self):
        self.assert_refused(with_second_row("f1", "f" * (5 << 20)), "limit of 4 MiB")

    def test_counters(self):
        rows = [Row(counts=tuple(range(65)))]
        self.assert_refused(table(rows, schema="counters-profile"), "limit of 64 counters")

    def test_refs_that_multiply_addresses(self):
        lists = f'<text-addresses id="1">{"1 " * 2000}</text-addresses>'
        lists += '<text-addresses ref="1"/>' * 2000
        row = f"<row><weight>1</weight><backtrace>{lists}</backtrace></row>"
        schema = schema_text("time-profile", ("weight", "stack"))
        self.assert_refused(document(f"<node>{schema}{row}</node>"), "lists of addresses")

    def test_a_schema_is_needed(self):
        self.assert_refused(document("<node><row/></node>"), "before any <schema>")
        self.assert_refused(TABLE.replace(">weight<", ">mass<"), "no column 'weight'")


class Bundles(ExportCase):
    def make(self, name):
        self.write("bplist00", f"{name}/form.template")
        self.write("data", f"{name}/corespace/run1/core/table-manager")

    def assert_commands(self, bundle, *args):
        commands = self.refusal("top", *args).partition("run: ")[2].partition(" ; then")[0]
        export = ["xcrun", "xctrace", "export", "--input", bundle]
        self.assertEqual(
            shlex.split(commands),
            [*export, "--toc", "--output", "toc.xml", "&&"]
            + [*export, "--output", "table.xml", "--xpath", XPATH],
        )

    def test_a_folder_or_its_parent(self):
        name = "out/Ann's $run.trace"
        self.make(name)
        for path in name, name + "/", "out", "out/":
            self.assert_commands(name, path)
        self.assert_commands(name, self.write(TABLE), "--toc", name)

    def test_one_that_is_empty_or_renamed(self):
        (self.folder / "A.TRACE").mkdir()
        self.assert_commands("A.TRACE", "A.TRACE")
        self.make("renamed")
        self.assert_commands("renamed", "renamed")

    def test_an_archive(self):
        self.make("out/my.trace")
        for root, bundle in ("out", "my.trace"), ("out/my.trace", "run.trace"):
            shutil.make_archive(self.folder / "a", "zip", self.folder / root)
            self.assertIn("unpack it", self.refusal("top", "a.zip"))
            self.assert_commands(bundle, "a.zip")

    def test_an_export_beside_it_is_read(self):
        self.make("out/my.trace")
        self.write(TABLE, "out/table.xml")
        self.write(toc(toc_run('<table schema="cpu-profile"/>')), "out/toc.xml")
        self.assertEqual(self.info("out")["samples"], 3)
