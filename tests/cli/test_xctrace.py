"""Tables that Instruments exported."""

import gzip
import random
from collections import Counter
from xml.etree import ElementTree

from xctrace_export import LAYOUTS, ExportCase, Frame, Row, Writer, document, schema_text, table


class Stacks(ExportCase):
    def test_each_layout_with_frames_gives_whole_stacks(self):
        rows = [Row(("main", "f"), 1), Row(("main", "f", "f"), 2), Row(("main", "f"), 4)]
        for layout in LAYOUTS[1:]:
            with self.subTest(layout):
                path = self.write(table(rows, layout=layout))
                self.assertEqual(self.stacks(path), {"main;f": 5, "main;f;f": 2})
                self.assertEqual(self.run_program("info", path).stderr, "")

    def test_the_old_layout_names_only_the_leaf(self):
        callers = (Frame("main", 0x10), Frame("trap", 2**64 - 16))
        rows = [Row((*callers, Frame("f(int)", 0x30)), 1), Row((*callers, Frame("0x40", 0x40)), 2)]
        path = self.write(table(rows, layout="addresses"))
        self.assertEqual(
            self.stacks(path),
            {"0x10;0xfffffffffffffff0;f(int)": 1, "0x10;0xfffffffffffffff0;0x40": 2},
        )
        self.assertRegex(self.run_program("info", path).stderr, "3 addresses.*14.3 or later")

    def test_a_row_without_a_stack_still_counts(self):
        for schema in ("time-profile", "counters-profile"):  # at the end, and in the middle
            path = self.write(table([Row(None, 1), Row(weight=2)], schema=schema))
            self.assertEqual(self.stacks(path), {"[no stack]": 1, "main": 2})
            self.assertEqual(self.run_program("info", path).stderr, "")

    def test_a_layout_in_which_no_stack_is_found_is_warned_of(self):
        path = self.write(table([Row(), Row()]).replace("backtrace", "call-path"))
        self.assertIn("no row has a stack", self.run_program("info", path).stderr)
        self.assertEqual(self.stacks(path), {"[no stack]": 2000})

    def test_names_are_decoded_once(self):
        names = ("f(A<B>&) const", "open$NOCANCEL", "_Read_Rune", 'é"&amp;', "a::hash_of_something")
        rows = self.rows("top", self.write(table([Row(names)])))
        self.assertCountEqual([row["function"] for row in rows], names)

    def test_rust_is_demangled_after_parsing_and_escaped_again(self):
        fmt = "_$LT$$RF$T$u20$as$u20$Debug$GT$::fmt::h0123456789abcdef"
        closure = "app::run::_$u7b$$u7b$closure$u7d$$u7d$::h71425ebf417dd1d1"
        rows = [Row(("_RNvC3app4main", closure, fmt), 1), Row(("_RNvC3app4main", fmt), 2)]
        path = self.write(table(rows))
        self.assertEqual(
            self.stacks(path),
            {
                "app::main;app::run::{{closure}};<&T as Debug>::fmt": 1,
                "app::main;<&T as Debug>::fmt": 2,
            },
        )
        svg = self.run_program("export", path, "--to", "svg", "-o", "-").stdout
        self.assertIn("<&T as Debug>::fmt", "".join(ElementTree.fromstring(svg).itertext()))
        path = self.write(table([Row((fmt,), 1)], layout="addresses"))
        self.assertEqual(self.stacks(path), {"<&T as Debug>::fmt": 1})

    def test_a_byte_that_is_not_utf8_loses_no_sample(self):
        path = self.write(table([Row(("a#b",), 1), Row(weight=2)]).encode().replace(b"#", b"\xff"))
        self.assertEqual(self.stacks(path), {"a?b": 1, "main": 2})
        self.assertIn("'?' stands for 1 byte", self.run_program("info", path).stderr)

    def test_characters_survive_the_ends_of_chunks(self):
        for shift in range(4):
            name = "a" * shift + "\U0001f600" * 70_000
            self.assertEqual(self.stacks(self.write(table([Row((name,), 1)]))), {name: 1})

    def test_a_function_is_a_name_in_a_binary(self):
        frames = [
            Frame("f", 1, "/bin/a", ("/src/a.c", 10)),
            Frame("f", 2, "/bin/a", ("/src/a.c", 11)),
            Frame("f", 3, "/bin/a"),
            Frame("f", 4, "/bin/b"),
        ]
        path = self.write(table([Row((frame,), 2**i) for i, frame in enumerate(frames)]))
        functions = [(row["module"], row["self"]) for row in self.rows("top", path)]
        self.assertEqual(functions, [("/bin/b", 8), ("/bin/a", 7)])
        lines = self.rows("top", path, "--by", "line", "--where", "file=/src/a.c")
        self.assertEqual([(row["line"], row["self"]) for row in lines], [(11, 2), (10, 1)])

    def test_unknown_symbols_are_counted_once(self):
        stack = ("main", Frame("0x1a", 0x1A), Frame("0x2b", 0x2B, "/bin/a"), "0xor")
        path = self.write(table([Row(stack), Row(stack[:2])]))
        self.assertEqual(self.info(path)["unknown_frames"], 2)
        self.assertRegex(self.run_program("top", path).stderr, "2 addresses.*xctrace symbolicate")

    def test_a_very_deep_stack(self):
        frames = '<frame id="3" name="f"/>' + '<frame ref="3"/>' * 99_999
        row = f'<row><weight id="1">5</weight><backtrace id="2">{frames}</backtrace></row>'
        schema = schema_text("time-profile", ("weight", "stack"))
        path = self.write(document(f"<node>{schema}{row}</node>"))
        self.assertEqual(self.stacks(path), {";".join("f" * 100_000): 5})

    def test_random_tables_keep_every_stack_and_count(self):
        chance = random.Random(1)
        frames = [Frame(f"f{i % 5}", i, f"/lib/{i % 2}", ("a.c", i)) for i in range(20)]
        for layout in LAYOUTS[1:]:
            rows = [
                Row(
                    tuple(chance.choices(frames, k=chance.randint(1, 3))),
                    weight=chance.randint(1, 300),
                    time=chance.randrange(1000),
                    counts=(chance.randint(1, 20), chance.randint(1, 20) << 40),
                )
                for _ in range(1000)
            ]
            path = self.write(table(rows, schema="counters-profile", layout=layout))
            times, counts = Counter(), Counter()
            for row in rows:
                stack = ";".join(frame.name for frame in row.stack)
                times[stack] += row.weight
                counts[stack] += row.counts[1] if row.time >= 500 else 0
            self.assertEqual(self.stacks(path), times)
            self.assertEqual(self.stacks(path, "--measure", "pmc1", "--begin", 500), +counts)


class Samples(ExportCase):
    def test_the_weight_gives_the_default_measure(self):
        cases = [
            ("time-profile", "weight", "time", "ns"),
            ("cpu-profile", "cycle-weight", "cycles", "cycles"),
            ("counters-profile", "weight", "time", "ns"),
            ("counters-profile", "pmc-event", "events", "events"),
        ]
        for schema, tag, measure, unit in cases:
            rows = [Row(weight=3, counts=(1,)), Row(weight=4, counts=(1,))]
            info = self.info(self.write(table(rows, schema=schema, weight_tag=tag)))
            got = [info[key] for key in ("format", "samples", "measure", "total_weight", "unit")]
            self.assertEqual(got, ["xctrace", 2, measure, 7, unit])

    def test_counters_are_summed_by_position(self):
        rows = [Row(counts=(1, 2**63)), Row(None, counts=(10, 20)), Row(counts=(10, 20))]
        path = self.write(table(rows, schema="counters-profile"))
        self.assertEqual(self.totals(path), {"time": 3000, "pmc0": 21, "pmc1": 2**63 + 40})

    def test_a_missing_weight_counts_as_nothing(self):
        path = self.write(table([Row(weight=None), Row(weight=5)]))
        info = self.info(path)
        self.assertEqual((info["samples"], info["total_weight"]), (2, 5))
        self.assertIn("weight is missing from 1 row", self.run_program("top", path).stderr)

    def test_threads_processes_and_cores(self):
        rows = [
            Row(weight=8, thread="Main Thread  0x7 (a.out, pid: 3)"),
            Row(weight=4, thread="GC #4 (old) (0x8) (App (Beta), pid: 4)", tid=8, pid=4, core=5),
            Row(weight=2, thread="0x1f00  0x9 (a.out, pid: 3)", tid=9, core=5),
            Row(weight=1, thread="0xa (a.out, pid: 3)", tid=10),
        ]
        path = self.write(table(rows))
        threads = self.rows("top", path, "--by", "thread")
        self.assertEqual(
            [(row["pid"], row["tid"], row["comm"]) for row in threads],
            [(3, 7, "Main Thread"), (4, 8, "GC #4 (old)"), (3, 9, "0x1f00"), (3, 10, "a.out")],
        )
        self.assertEqual(self.totals(path, "--cpu", 5), {"time": 6})
        self.assertEqual(self.totals(path, "--pid", 3), {"time": 11})

    def test_a_row_without_a_thread_has_its_process(self):
        schema = schema_text("time-profile", ("thread", "process", "weight"))
        row = '<row><sentinel/><process fmt="sh (9)"><pid>9</pid></process><weight>1</weight></row>'
        path = self.write(document(f"<node>{schema}{row}</node>"))
        [thread] = self.rows("top", path, "--by", "thread")
        self.assertEqual((thread["pid"], thread["tid"], thread["comm"]), (9, None, "sh"))

    def test_a_table_may_be_empty(self):
        self.assertEqual(self.info(self.write(table([])))["samples"], 0)


class Nodes(ExportCase):
    def test_later_nodes_refer_to_earlier_ones_and_may_lack_a_schema(self):
        writer = Writer()
        first, second = (writer.node([Row(time=time)]) for time in (1, 2))
        bare = second[: second.index("<schema")] + second.partition("</schema>")[2]
        for node in (second, bare):
            self.assertEqual(self.stacks(self.write(document(first, node))), {"main": 2000})

    def test_a_node_may_start_its_ids_afresh(self):
        nodes = [Writer().node([Row((name,), weight)] * 2) for name, weight in (("a", 1), ("b", 5))]
        self.assertEqual(self.stacks(self.write(document(*nodes))), {"a": 2, "b": 10})

    def test_schemas_keep_their_own_measures(self):
        writer = Writer()
        nodes = writer.node([Row(weight=1)], "cpu-profile"), writer.node([Row(weight=2)])
        path = self.write(document(*nodes))
        self.assertEqual(self.totals(path), {"cycles": 1, "time": 2})
        self.assertEqual(self.info(path)["measure"], "cycles")

    def test_two_instruments_do_not_count_the_same_time_twice(self):
        writer = Writer()
        path = self.write(document(writer.node([Row()]), writer.node([Row()], "counters-profile")))
        self.assertIn("would count twice", self.refusal("top", path))

    def test_other_tables_are_left_out(self):
        writer = Writer()
        path = self.write(document(writer.node([Row()], "time-sample"), writer.node([Row()])))
        self.assertEqual(self.stacks(path), {"main": 1000})
        self.assertIn("'time-sample', are left out", self.run_program("top", path).stderr)

    def test_without_a_profile_it_says_what_to_export(self):
        for text, cause in (table([Row()], schema="kdebug"), "'kdebug'"), (document(), "no table"):
            message = self.refusal("top", self.write(text))
            self.assertIn(cause, message)
            self.assertIn('table[@schema="time-profile"]', message)


class Spellings(ExportCase):
    def test_all_give_the_same_stacks(self):
        text = table([Row(("main", Frame("é", source=("a.c", 1))), counts=(1, 2))] * 2)
        spellings = {
            "indented": text.replace("><", ">\n  <").replace(">1000<", ">\n 1000\n<").encode(),
            "one line": text.replace("\n", "").encode(),
            "no declaration": text.partition("\n")[2].encode(),
            "CRLF and BOM": text.replace("\n", "\r\n").encode("utf-8-sig"),
            "UTF-16": text.replace("?>", ' encoding="UTF-16"?>').encode("utf-16"),
            "gzip": gzip.compress(text.encode()),
        }
        for name, data in spellings.items():
            with self.subTest(name):
                self.assertEqual(self.stacks(self.write(data)), {"main;é": 2000})
                self.assertEqual(self.rows("top", "-", stdin=data)[0]["self"], 2000)
