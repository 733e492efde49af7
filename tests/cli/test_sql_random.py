"""Pushdown, grouping and joins change no result: SQLite gives the same on plain copies."""

import random
import sqlite3

from kernel_schedule import Schedule
from sql_case import SqlCase, results

TABLES = {
    "events": ["time_ns", "cpu", "tid", "name"],
    "sched_switch": ["time_ns", "cpu", "tid", "next_tid", "next_comm"],
    "syscall_log": ["start_ns", "end_ns", "duration_ns", "cpu", "tid", "name"],
    "interrupt_log": ["start_ns", "end_ns", "duration_ns", "cpu", "tid", "kind"],
    "sched_slices": ["start_ns", "end_ns", "duration_ns", "cpu", "tid", "end_state"],
    "wakeups": ["start_ns", "end_ns", "duration_ns", "cpu", "tid"],
    "state": ["start_ns", "end_ns", "duration_ns", "path"],
    "threads": ["tid", "cpu_ns", "name"],
    "cpus": ["cpu", "busy_ns"],
}
TEXTS = {"name", "next_comm", "kind", "end_state", "path"}


def plain(column, cell):
    return int(cell) if cell is not None and column.removesuffix("_2").endswith("_ns") else cell


class Queries:
    """Makes queries whose values are near those in COPY."""

    def __init__(self, seed, copy):
        self.random, self.copy = random.Random(seed), copy
        self.values = {
            (table, column): [row[0] for row in copy.execute(f"select {column} from {table}")]
            for table, columns in TABLES.items()
            for column in columns
        }

    def value(self, table, column):
        value = self.random.choice(self.values[table, column] or [None])
        if value is None:
            return "null"
        if column in TEXTS:
            return f"'{value}'"
        near = [value, value, value - 1, value + 1, f"{value}.5", f"'{value}'", f"({value} + 0)"]
        return self.random.choice(near)

    def condition(self, table, alias):
        column = self.random.choice(TABLES[table])
        a, b = self.value(table, column), self.value(table, column)
        tests = [f"= {a}", f"in ({a}, {b})", f"!= {a}"]
        if column in TEXTS and a != "null":
            cut = self.random.randrange(1, len(a))
            tests += [f"glob {a[:cut]}*'", f"= {a.upper()} collate nocase"]
        else:
            tests += [f"{sign} {a}" for sign in ("<", "<=", ">", ">=")] + [f"between {a} and {b}"]
        return f"{alias}.{column} {self.random.choice(tests)}"

    def where(self, table, alias):
        conditions = [self.condition(table, alias) for _ in range(self.random.randint(1, 3))]
        return "(" + self.random.choice([" and ", " and ", " or "]).join(conditions) + ")"

    def link(self, left, right):
        a, b = TABLES[left], TABLES[right]
        links = [f"a.{each} = b.{each}" for each in a if each in b and each != "cpu"]
        if "start_ns" in a and "start_ns" in b:
            links += ["a.start_ns < b.end_ns and b.start_ns < a.end_ns"] * 4
        if "start_ns" in a and "time_ns" in b:
            links += ["b.time_ns between a.start_ns and a.end_ns"] * 4
        if "time_ns" in a and "start_ns" in b:
            links += ["b.start_ns <= a.time_ns and b.end_ns > a.time_ns"] * 4
        if "cpu" in a and "cpu" in b:
            links = [f"{each} and a.cpu = b.cpu" for each in links] + links or ["a.cpu = b.cpu"]
        chosen = self.random.sample(links or ["0"], min(len(links) or 1, self.random.randint(1, 2)))
        return "(" + self.random.choice([" and ", " or "]).join(chosen) + ")"

    def make(self):
        """Returns a query, and whether it fixes the order of its rows."""
        left, right = self.random.choices(list(TABLES), k=2)
        x, y = self.random.sample(TABLES[left], 2)
        z = self.random.choice(TABLES[right])
        where, link = self.where(left, "a"), self.link(left, right)
        join = self.random.choice(["join", "cross join", "left join", "right join", "full join"])
        first, every = TABLES[left][0], ", ".join(TABLES[left])
        source, other = f"from {left} a", f"{right} b"
        query = self.random.choice(
            [
                f"select {every} {source} where {where}",
                f"select {every} {source} where {where}",
                f"select {first} {source} where {where} order by 1",
                f"select {x}, {y}, count(*) {source} where {where} group by 1, 2 order by 1, 2",
                f"select {x}, count(distinct {y}) {source} where {where} group by 1",
                f"select distinct {x}, {y} {source} where {where}",
                f"select a.{x}, count(*), count(b.{z}) {source} {join} {other} "
                f"on {link} and {self.where(right, 'b')} where {where} group by 1",
                f"select count(*), count(b.{z}) {source} {join} {other} on {link} and {where}",
                f"select {x}, (select count(b.{z}) from {other} where {link}) {source} "
                f"where {where}",
            ]
        )
        return query, "order by" in query


class Random(SqlCase):
    def make_copy(self):
        copy = sqlite3.connect(":memory:")
        self.addCleanup(copy.close)
        for table, columns in TABLES.items():
            if table == "sched_switch":
                listed = self.rows("events", self.trace, "--name", table)
                rows = [{**row["fields"], **row} for row in listed]
            else:
                rows = self.rows("report", table.replace("_", "-"), self.trace)
            typed = [f"{each} {'text' if each in TEXTS else 'integer'}" for each in columns]
            copy.execute(f"create table {table}({', '.join(typed)})")
            copy.executemany(
                f"insert into {table} values ({', '.join('?' * len(columns))})",
                [[plain(each, row[each]) for each in columns] for row in rows],
            )
        return copy

    def compare(self, queries, copy):
        script = ";\n".join(query for query, _ in queries)
        answers = results(
            self.run_program("sql", self.trace, "--format", "json", stdin=script).stdout
        )
        for (query, is_ordered), rows in zip(queries, answers, strict=True):
            got = [tuple(plain(*cell) for cell in row.items()) for row in rows]
            expected = copy.execute(query).fetchall()
            if not is_ordered:
                got, expected = sorted(got, key=repr), sorted(expected, key=repr)
            self.assertTrue(got == expected, f"{query}: {got[:5]} is not {expected[:5]}")

    def test_as_on_plain_tables(self):
        if sqlite3.sqlite_version_info < (3, 39):
            self.skipTest("Python's SQLite has no RIGHT JOIN")
        for seed in range(6):
            with self.subTest(seed=seed):
                schedule = Schedule(seed, 200)
                hole = (0, schedule.now // 3, schedule.now // 2) if seed % 2 else ()
                self.given(schedule.script(*hole), packet_events=7)
                copy = self.make_copy()
                maker = Queries(seed, copy)
                self.compare([maker.make() for _ in range(120)], copy)
