"""The tables, types, functions and scripts of `sql`."""

import gzip
import json
import math
import random
import struct

import ctf_trace
from program import EXAMPLE
from sql_case import SqlCase, results

SCHEDULE = """
    10 cpu0 switch 0 7;  20 cpu0 enter read;  30 cpu0 waking 8;  40 cpu0 switch 7 8 S
    45 cpu1 switch 0 9;  60 cpu0 waking 7;  70 cpu0 switch 8 7;  80 cpu0 leave read;  100 cpu0 tick
"""
STACKS = "main;parse 3\nmain;parse;read 2\nmain 1\n"
MOST = 2**64 - 1


class Tables(SqlCase):
    def setUp(self):
        super().setUp()
        self.given(SCHEDULE)

    def test_every_table_is_as_report_prints_it(self):
        self.trace = EXAMPLE.with_name("kernel-ust.tar.xz")
        listed = self.rows("tables", self.trace, "--where", "available=yes")
        names = sorted({row["table"] for row in listed} - {"critical-path", "events"})
        self.assertGreater(len(names), 20)
        flags = ["--end", "+1s"]
        script = "".join(f"select * from {name.replace('-', '_')};" for name in names)
        printed = self.run_program("sql", self.trace, script, "--format", "json", *flags).stdout
        for name, rows in zip(names, results(printed), strict=True):
            with self.subTest(name):
                self.assertTrue(rows == self.rows("report", name, self.trace, *flags))

    def test_fields_are_columns(self):
        self.assertEqual(
            self.ask("select time_ns, cpu, tid, next_comm from sched_switch where next_tid = 7"),
            [["10", "0", "0", "t7"], ["70", "0", "8", "t7"]],
        )

    def test_a_field_keeps_its_name(self):
        self.assertEqual(self.one("select tid, emitter_tid from sched_waking limit 1"), "8 7")

    def test_classes_of_one_name_share_a_table(self):
        self.given("1 cpu0 a:b x=1 ctx_n=5;  2 cpu0 a:b y=two x=one;  3 cpu0 a:b list=[1,2]")
        self.assertEqual(
            self.ask("select x, y, ctx_n, list ->> 1 from a_b"),
            [["1", "", "5", ""], ["one", "two", "", ""], ["", "", "", "2"]],
        )

    def test_fields_of_events_are_json(self):
        query = "select fields ->> 'next_tid' from events where name = 'sched_switch'"
        self.assertEqual(self.column(query), ["7", "8", "9", "7"])

    def test_groupings(self):
        query = "select cpu, count from {} where name = 'sched_switch' order by 1"
        expected = [["0", "3"], ["1", "1"]]
        self.assertEqual(self.ask(query.format("event_counts_by_cpu")), expected)
        self.assertEqual(self.ask(query.format("event_counts"), "--by", "cpu"), expected)
        self.assertIn("grouped by 'cup'", self.refused("select 1", "--by", "cup", status=2))

    def test_arguments(self):
        self.assertEqual(self.one("select cpu_ns from threads(20, 75) where tid = 7"), "25")
        self.assertEqual(self.one("select cpu_ns from threads('+10ns', 75, 7)"), "25")
        self.assertEqual(self.one("select count(*) from events where arg_cpu = 1"), "1")
        self.assertEqual(self.ask("select * from threads(null)"), [])
        self.assertIn("takes an integer", self.refused("select * from threads(1, 99, 'x')"))

    def test_arguments_from_another_table(self):
        query = """select s.start_ns, sum(t.cpu_ns) from sched_slices s, threads(s.start_ns, 100) t
                   where t.tid = 7 and s.cpu = 0 group by 1"""
        self.assertEqual(self.ask(query), [["10", "60"], ["40", "30"], ["70", "30"]])

    def test_critical_path(self):
        expected = self.rows("why", self.trace, "--tid", 7, "--begin", 20, "--end", 80)
        self.assertEqual(
            self.rows("sql", self.trace, "select * from critical_path(7, 20, 80)"), expected
        )

    def test_flags_narrow_the_tables_and_shape_the_result(self):
        query = "select time_ns, next_tid from sched_switch"
        self.assertEqual(self.column(query, "--begin", 40, "--cpu", 0), ["40", "70"])
        flags = ["--where", "time_ns>10", "--sort", "next_tid", "--limit", 2]
        self.assertEqual(self.column(query, *flags, "--columns", "next_tid"), ["7", "8"])

    def test_a_range_does_not_shorten_the_last_slice(self):
        self.assertEqual(self.one("select end_ns from sched_slices where start_ns = 70"), "100")
        self.assertEqual(self.table("sched-slices", "end_ns", "--begin", 70, "--end", 71), [(100,)])

    def test_a_condition_of_an_outer_join_drops_no_row(self):
        query = "select count(*) from events e left join cpus on e.name glob 'x*' and cpus.cpu = 0"
        self.assertEqual(self.one(query), "9")

    def test_a_missing_table_says_what_to_record(self):
        self.assertIn("block_rq_issue", self.refused("select * from block_io"))

    def test_losses_are_warned_of(self):
        self.given("1 cpu0 tick;  2 cpu0 discard 5;  3 cpu0 tick")
        for table in "events", "kmem_kfree", "event_counts":
            done = self.run_program("sql", self.trace, f"select count(*) from {table}")
            self.assertIn("5 events discarded", done.stderr)

    def test_only_the_range_is_read(self):
        late = ctf_trace.packet([ctf_trace.record(9000, b"", event_id=9)], sequence=100)
        packets = [range(i * 10, i * 10 + 5) for i in range(100)]
        self.trace = self.folder / "spoilt"
        ctf_trace.write_trace(self.trace, s=ctf_trace.stream(*packets) + late)
        self.assertIn("--salvage", self.refused("select count(*) from tick"))
        query = f"select count(*) from tick where time_ns < {ctf_trace.ORIGIN + 20}"
        self.assertEqual(self.one(query), "10")

    def test_events_out_of_order_are_not_passed_off_as_sorted(self):
        self.trace = self.folder / "trace.txt"
        line = "  a-1  [000] .....  {}.000000: tracing_mark_write: x\n"
        self.trace.write_text("# tracer: nop\n" + "".join(map(line.format, [1, 3, 2])))
        query = "select time_ns / 1000000000 from events order by {}"
        self.assertIn("+time_ns", self.refused(query.format("time_ns")))
        self.assertEqual(self.column(query.format("+time_ns")), ["1", "2", "3"])

    def test_samples_and_stacks(self):
        self.trace = self.folder / "a.folded"
        self.trace.write_text(STACKS)
        query = """select s.function, weight, depth, c.function
                   from samples s join stacks k using (stack)
                   left join (select stack id, function from stacks) c on c.id = k.caller"""
        self.assertCountEqual(
            self.ask(query),
            [["parse", "3", "1", "main"], ["read", "2", "2", "parse"], ["main", "1", "0", ""]],
        )
        self.assertEqual(self.one("select function from top where arg_callers = 'read'"), "parse")
        self.assertIn("samples", self.refused("select * from top('joules')"))

    def test_many_groups_and_long_results(self):
        count = 20000
        self.given("\n".join(f"{i} cpu0 e k={i * 7919 % 9001} s=x{i % 3}" for i in range(count)))
        keys = [(i * 7919 % 9001, f"x{i % 3}") for i in range(count)]
        rows = self.ask("select k, s, count(*) from e group by 1, 2")
        self.assertEqual([(int(k), s) for k, s, _ in rows], sorted(set(keys)))
        self.assertEqual(sum(int(row[2]) for row in rows), count)
        rows = self.rows("sql", self.trace, "select time_ns, s from e")
        self.assertEqual(rows[-1], {"time_ns": "19999", "s": "x1"})


class Types(SqlCase):
    VALUES = (MOST, 5, 2**63, 10**19, 2**63 - 1, MOST - 1)

    def setUp(self):
        super().setUp()
        text = """event { name = "e"; id = 0; fields := struct {
            u64 n; integer { size = 64; align = 8; base = 16; } at; f64 half; }; };"""
        records = [
            ctf_trace.record(i, struct.pack("<QQd", n, n, i / 2)) for i, n in enumerate(self.VALUES)
        ]
        self.trace = self.folder / "trace"
        ctf_trace.write_trace(self.trace, ctf_trace.metadata(text), s=ctf_trace.packet(records))

    def numbers(self, query):
        return [int(cell) for cell in self.column(query)]

    def test_unsigned_values_survive(self):
        ordered = sorted(self.VALUES)
        self.assertEqual(self.numbers("select n from e"), list(self.VALUES))
        for query in (
            "select n from e order by n",
            "select n from e group by n",
            "create table t as select * from e; select n from t order by 1",
            "select coalesce(n, 0) from e union select n from e order by 1",
            "select b.n from e a join e b on a.n = b.at order by 1",
        ):
            self.assertEqual(self.numbers(query), ordered, query)
        self.assertEqual(self.one("select max(n), median(n) from e"), f"{MOST} {2**63}")

    def test_unsigned_literals(self):
        self.assertEqual(self.numbers(f"select n from e where n = {MOST - 1}"), [MOST - 1])
        self.assertEqual(self.numbers("select n from e where at = 0xFFFFffffFFFFffff"), [MOST])
        self.assertEqual(self.one(f"select count(*) from e where n >= {2**63}"), "4")
        self.assertEqual(self.one(f"select -{2**63}, '{2**63}'"), f"-{2**63} {2**63}")

    def test_arithmetic_on_unsigned_values(self):
        done = self.run_program("sql", self.trace, "select n - 1 from e")
        self.assertIn("write signed(n)", done.stderr)
        query = "select unsigned(signed(n) & 0xFFFFFFFFFFFFFF00) from e limit 1"
        self.assertEqual(self.numbers(query), [MOST - 255])
        self.assertEqual(self.run_program("sql", self.trace, query).stderr, "")

    def test_an_unsigned_literal_beside_a_signed_result_is_warned_of(self):
        top = "0xFFFFFFFFFFFFFF00"
        count = sum(value >= MOST - 255 for value in self.VALUES)
        for condition, warns in [
            (f"signed(n) & {top} = {top}", True),
            (f"signed(n) in (1, {top})", True),
            (f"signed(n) & {top} = signed({top})", False),
            (f"unsigned(signed(n) & {top}) = {top}", False),
            (f"n >= {top}", False),
        ]:
            query = f"select count(*) from e where {condition}"
            said = self.run_program("sql", self.trace, query).stderr
            self.assertEqual(f"write signed({top})" in said, warns, query)
            self.assertEqual(self.numbers(query), [0 if warns else count], query)

    def test_unsigned_values_come_out_of_json_whole(self):
        for field in "fields -> 'n'", "fields ->> 'at'":
            query = f"select unsigned({field}) from events where name = 'e'"
            self.assertEqual(self.numbers(query), list(self.VALUES), query)
        for text in "1.0", "1ms", "0x", "", MOST + 1:
            self.assertIn("takes integers", self.refused(f"select unsigned('{text}')"))

    def test_json(self):
        query = "select time_ns, n, at, half, min(time_ns) first_ns, null none, n from e"
        time = str(ctf_trace.ORIGIN)
        self.assertEqual(
            self.rows("sql", self.trace, query),
            [
                {"time_ns": time, "n": MOST, "at": "0xFFFFFFFFFFFFFFFF", "half": 0}
                | {"first_ns": time, "none": None, "n_2": MOST}
            ],
        )

    def test_text_has_units(self):
        query = "select 2500000 as wait_ns, 2500000 as plain, count(*) * 1.5 r, at from e limit 1"
        self.assertEqual(
            self.run_program("sql", self.trace, query).stdout.splitlines()[1].split(),
            ["2.50", "ms", "2500000", "9", "0xFFFFFFFFFFFFFFFF"],
        )

    def test_a_column_of_several_types(self):
        for values in [1, 2.5, None], [2**60 + 1, 0.5], [-1, MOST], [1, "a"]:
            query = " union all ".join(
                f"select {json.dumps(each)} v".replace('"', "'") for each in values
            )
            self.assertEqual([row["v"] for row in self.rows("sql", self.trace, query)], values)


class Functions(SqlCase):
    def setUp(self):
        super().setUp()
        self.given(SCHEDULE)

    def test_percentiles_go_by_nearest_rank(self):
        rng = random.Random(1)
        values = [rng.choice([rng.randint(-99, 99), rng.random(), 2**62 + i]) for i in range(1000)]
        table = f"(select column1 v from (values (null), {', '.join(f'({v})' for v in values)}))"
        ranks = {0: 1, 0.1: 1, 7: 70, 50: 500, 99.9: 999, 99.95: 1000, 100: 1000}
        columns = ", ".join(f"percentile(v, {percent})" for percent in ranks)
        (row,) = self.rows("sql", self.trace, f"select {columns} from {table}")
        for got, rank in zip(row.values(), ranks.values(), strict=True):
            expected = sorted(values)[rank - 1]
            self.assertTrue(got == expected or (abs(got) < 1 and math.isclose(got, expected)))

    def test_percentile_beyond_memory(self):
        query = """with recursive n(i) as (select 0 union all select i + 1 from n where i < 199999)
                   select percentile(i * 7919 % 200000, 90) from n"""
        self.assertEqual(self.one(query), "179999")

    def test_aggregates_refuse_what_they_cannot_count(self):
        self.assertEqual(self.ask("select median(1), histogram(1) where 0"), [["", ""]])
        self.assertIn("from 0 to 100", self.refused("select percentile(1, 101)"))
        self.assertIn("same in every row", self.refused("select percentile(1, cpu) from events"))
        self.assertIn("takes numbers", self.refused("select median(name) from events"))
        self.assertIn("not -1", self.refused("select histogram(-1)"))

    def test_histogram(self):
        query = "select histogram(column1) from (values (0), (1), (4), (7.5), (null), (8))"
        self.assertEqual(self.one(query), "0:1 1:1 4:2 8:1")

    def test_state_at(self):
        query = "select state_at('Threads/' || tid || '/Status', time_ns - 1) from sched_waking"
        self.assertEqual(self.column(query + " where tid = 7"), ["blocked"])
        asked = ["'CPUs/0/Current_thread', '+30ns'", "'CPUs/*/Current_thread', 40", "'CPUs/0', 40"]
        columns = ", ".join(f"state_at({each})" for each in asked)
        self.assertEqual(self.ask(f"select {columns}", "--no-cache"), [["8", "", ""]])

    def test_overlap(self):
        query = """select s.tid, sum(overlap_ns(s.start_ns, s.end_ns, c.start_ns, c.end_ns))
                   from syscall_log c join sched_slices s
                   on s.start_ns < c.end_ns and c.start_ns < s.end_ns group by 1"""
        self.assertEqual(self.ask(query), [["7", "30"], ["8", "30"], ["9", "35"]])


class Scripts(SqlCase):
    SCRIPT = "-- é;\ncreate view v as\nselect ';' x;;\n\nselect * from v; /* done; */\n"

    def setUp(self):
        super().setUp()
        self.given(SCHEDULE)

    def test_file_as_saved(self):
        for data in (
            self.SCRIPT.encode(),
            self.SCRIPT.replace("\n", "\r\n").encode("utf-8-sig"),
            self.SCRIPT.replace("\n", "\r").encode(),
            self.SCRIPT.encode("utf-16"),
            gzip.compress(self.SCRIPT.encode()),
        ):
            (self.folder / "q.sql").write_bytes(data)
            self.assertEqual(self.rows("sql", self.trace, "--file", "q.sql"), [{"x": ";"}])
            self.assertEqual(self.rows("sql", self.trace, stdin=data), [{"x": ";"}])

    def test_operand_that_starts_with_a_comment(self):
        self.assertEqual(self.one(self.SCRIPT), ";")

    def test_several_results(self):
        done = self.run_program("sql", self.trace, "select 1 a; select 2 b", "--format", "csv")
        self.assertEqual(done.stdout.splitlines(), ["a", "1", "", "b", "2"])

    def test_text_stops_unless_the_query_has_a_limit(self):
        query = "select 1 from events, events b"
        self.assertIn("(61 more rows", self.run_program("sql", self.trace, query).stdout)
        lines = self.run_program("sql", self.trace, query + " limit 30").stdout.splitlines()
        self.assertEqual(len(lines), 31)

    def test_wrong_usage(self):
        (self.folder / "q.sql").write_text("select 1")
        self.assertIn("--file", self.refused("q.sql", status=2))
        self.assertIn("not both", self.refused("select 1", "--file", "q.sql", status=2))
        self.assertIn("no statement", self.refused("/* */;"))
        self.assertIn("NUL", self.run_program("sql", self.trace, stdin="select\0", status=1).stderr)

    def test_an_error_points_at_its_place(self):
        self.assertEqual(
            self.refused("create view v as select 1;\nselect 'é',\tnext_tdi from sched_switch"),
            "tracemill: query: line 2, column 13: no such column: next_tdi; "
            "did you mean 'next_tid'?\n"
            "  select 'é', next_tdi from sched_switch\n"
            "              ^\n",
        )

    def test_suggestions(self):
        for query, part in {
            "select * from sched_swich": "column 15: no such table: sched_swich; did you mean",
            "select e.nme from events e": "'name'",
            "select percentil(1, 2)": "'percentile'",
            "selct 1": "'select'",
            "select * from events wehre cpu = 1": "'where'",
            "select * from event-counts": "write _ for -",
            'select * from events where name = "zzzzzz"': "single quotes",
            "select * from": "column 14: incomplete",
            "select\u00a01": "column 7: near",
            "select \u2018a\u2019": "curly quote",
            "select ?": "parameter",
        }.items():
            self.assertIn(part, self.refused(query))


class Safety(SqlCase):
    def test_nothing_is_changed_or_written(self):
        self.given(SCHEDULE)
        before = {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}
        for query, part in {
            "delete from events": "may not be modified",
            "update sched_switch set cpu = 1": "may not be modified",
            "insert into threads(tid) values (1)": "may not be modified",
            "drop table events": "may not be dropped",
            "attach 'x.db' as x": "not allowed",
            "vacuum into 'x.db'": "not allowed",
            "pragma temp_store_directory = '.'": "not allowed",
            "select load_extension('x')": "not allowed",
            "create virtual table t using dbstat": "not allowed",
            "select writefile('x', 1)": "no such function",
        }.items():
            self.assertIn(part, self.refused(query))
        after = {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}
        self.assertEqual(after, before)

    def test_names_stay_text(self):
        names = ["""x'); attach 'y' as y; --""", "Events", "sqlite_master", "a-b", "a:b"]
        events = "".join(
            f'event {{ name = "{name}"; id = {i}; fields := struct '
            "{ u8 select; u8 time_ns; u8 N; u8 n; u8 arg_tid; }; };"
            for i, name in enumerate(names)
        )
        records = [ctf_trace.record(i, bytes([i, 1, 2, 3, 4]), i) for i in range(len(names))]
        self.trace = self.folder / "trace"
        ctf_trace.write_trace(self.trace, ctf_trace.metadata(events), s=ctf_trace.packet(records))
        tables = ["""x'); attach 'y' as y; __""", "Events_2", "sqlite_master_2", "a_b", "a_b_2"]
        for i, table in enumerate(tables):
            query = f'select "select", time_ns_2, N, n_2, arg_tid from "{table}"'
            self.assertEqual(self.one(query), f"{i} 1 2 3 4")
