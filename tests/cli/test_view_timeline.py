"""The timeline's routes, through the real server."""

import json
import random

from energy_logs import MS, collection
from kernel_schedule import CPUS, Schedule
from program import EXAMPLE, ROOT
from span_trace import SpanCase
from viewer import Viewer

QUIET = {"blocked", "unknown"}


class Timeline(Viewer):
    def __init__(self, case, *args):
        super().__init__(case, *args, "--no-open")
        self.duration = self.get("source")["duration"]

    def rows(self, parent=None, **params):
        below = {"parent": parent["id"]} if parent else {}
        return self.get("rows", limit=1000, **below, **params)["rows"]

    def labels(self, parent=None, **params):
        return [row["label"] for row in self.rows(parent, **params)]

    def row(self, *labels):
        found = None
        for label in labels:
            found = next(row for row in self.rows(found) if row["label"] == label)
        return found

    def draw(self, row, begin=0, end=None, pixels=None):
        """By default, all of the trace with a pixel for each nanosecond."""
        end = end or self.duration
        view = {"begin": begin, "end": end, "pixels": pixels or end - begin}
        return self.get("timeline", rows=row["id"], **view)

    def runs(self, row, *view):
        """For each lane: the sides, the name or else the style, and the fill of each run."""
        reply = self.draw(row, *view)
        return [
            [
                (x0, x1, reply["styles"][style] if name < 0 else reply["names"][name], fill)
                for x0, x1, style, name, fill in zip(*[iter(lane)] * 5, strict=True)
            ]
            for lane in reply["rows"][row["id"]]["lanes"]
        ]

    def lanes(self, row):
        return [[run[:3] for run in lane] for lane in self.runs(row)]

    def points(self, row, *view):
        points = self.draw(row, *view)["rows"][row["id"]]["points"]
        return list(zip(*[iter(points)] * 4, strict=True))

    def detail(self, row, time, lane=0):
        return self.get("detail", row=row["id"], lane=lane, begin=time, end=time + 1)


class TimelineCase(SpanCase):
    def open(self, *flags):
        return Timeline(self, self.trace, *flags)


def spread(runs):
    return {x: word for x0, x1, word, *_ in runs for x in range(x0, x1)}


class Kernel(TimelineCase):
    SCRIPT = """
        0 cpu0 switch 0 7;  0 cpu1 switch 0 8;  10 cpu0 enter read;  20 cpu0 switch 7 0 S
        30 cpu1 waking 7;  40 cpu0 switch 0 7;  50 cpu0 leave read;  60 cpu0 softirq 1
        64 cpu0 irq 9 disk;  68 cpu0 irq_end 9;  72 cpu0 softirq_end 1;  80 cpu1 switch 8 0 S
        84 cpu0 irq 9 disk;  86 cpu0 waking 8;  88 cpu0 irq_end 9;  92 cpu1 switch 0 8
        100 cpu0 tick"""

    def test_rows_and_lanes(self):
        self.given(self.SCRIPT)
        view = self.open()
        self.assertEqual(view.labels(), ["CPUs", "Interrupts", "Events", "Processes", "Threads"])
        disk = [(64, 68, "irq 9 disk"), (84, 88, "irq 9 disk")]
        self.assertEqual(
            view.lanes(view.row("CPUs", "CPU 0")),
            [[(0, 20, "t7 7"), (40, 100, "t7 7")], disk, [(60, 72, "softirq TIMER")]],
        )
        self.assertEqual(view.lanes(view.row("Interrupts", "irq 9 disk")), [disk])
        thread = view.row("Threads", "t7 7")
        self.assertEqual((thread["lanes"], thread["busy_ns"]), (2, 80))
        states, calls = view.lanes(thread)
        self.assertEqual(calls, [(10, 50, "read")])
        self.assertEqual(
            states[:5],
            [
                (0, 10, "user"),
                (10, 20, "syscall"),
                (20, 30, "blocked"),
                (30, 40, "runnable"),
                (40, 50, "syscall"),
            ],
        )
        self.assertEqual(view.runs(thread, 18, 22, 400)[0][1], (200, 400, "blocked", 0))

    def test_details_are_whole_intervals(self):
        self.given(self.SCRIPT)
        view = self.open()
        cpu, thread = view.row("CPUs", "CPU 0"), view.row("Threads", "t7 7")
        self.assertEqual(
            view.detail(thread, 25),
            {
                **{"start": 20, "end": 30, "style": "blocked", "name": "blocked", "tid": 7},
                **{"is_wait": True, "is_span": False},
                "fields": [["system call", "read"], ["woken by", "t8 8"]],
            },
        )
        for row, time, lane, expected in [
            (thread, 45, 1, {"start": 10, "end": 50, "name": "read", "is_wait": False}),
            (view.row("Threads", "t8 8"), 5, 0, {"end": 80, "name": "user", "cpu": 1}),
            (cpu, 99, 0, {"start": 40, "name": "t7 7", "tid": 7, "cpu": 0}),
            (cpu, 65, 2, {"start": 60, "end": 72, "style": "softirq"}),
        ]:
            self.assertLessEqual(expected.items(), view.detail(row, time, lane).items())
        self.assertIsNone(view.detail(cpu, 30))
        self.assertIsNone(view.detail(cpu, 5, lane=9))

    def test_an_interrupt_that_lacks_an_event_is_a_tick(self):
        self.given("""
            0 cpu0 switch 0 7;  10 cpu0 irq 9 disk;  20 cpu0 irq 9 disk;  25 cpu0 irq_end 9
            30 cpu0 irq_end 9;  40 cpu0 irq 9 disk;  50 cpu0 tick""")
        view = self.open()
        row = view.row("Interrupts", "irq 9 disk")
        runs = [(x0, x1, name.removeprefix("irq 9 disk")) for x0, x1, name in view.lanes(row)[0]]
        self.assertEqual(
            runs,
            [(10, 11, " (no end)"), (20, 25, ""), (30, 31, " (no begin)"), (40, 41, " (no end)")],
        )
        self.assertEqual(row["busy_ns"], 5)

    def test_a_search_lists_cpus_by_number_and_threads_by_time(self):
        self.given("0 cpu0 switch 0 7;  0 cpu1 switch 0 8;  5 cpu0 switch 7 0 S;  50 cpu0 tick")
        view = self.open()
        self.assertEqual(view.labels(search=" "), ["CPU 0", "CPU 1", "t8 8", "t7 7"])
        self.assertEqual(view.labels(search="cpu", sort="busy"), ["CPU 1", "CPU 0"])

    def test_arrows_go_both_ways(self):
        self.given(self.SCRIPT)
        view = self.open()
        sent = {"time": 30, "end": 40, "from_tid": 8, "from_cpu": 1, "from_label": "t8 8"}
        sent["to_tid"] = 7
        got = {"time": 86, "end": 92, "from_cpu": 0, "from_label": "irq 9 disk", "to_tid": 8}
        for tid, begin, arrows in (7, 0, [sent]), (8, 35, [got, sent]), (8, 40, [got]), (5, 0, []):
            reply = view.get("arrows", tid=tid, begin=begin, end=100)
            self.assertEqual(reply, {"arrows": arrows, "omitted": 0})

    def test_arrows_are_bounded_and_the_rest_counted(self):
        turn = "{} cpu0 switch 7 0 S;  {} cpu1 waking 7;  {} cpu0 switch 0 7"
        turns = (turn.format(time, time + 1, time + 2) for time in range(10, 15010, 10))
        self.given(";".join(["0 cpu0 switch 0 7;  0 cpu1 switch 0 8", *turns]))
        reply = self.open().get("arrows", tid=8, begin=1005, end=14005)
        self.assertEqual((len(reply["arrows"]), reply["omitted"]), (200, 1100))

    def test_the_process_tree(self):
        self.given("""
            0 cpu0 switch 0 5;  1 cpu0 fork 5 9 5;  2 cpu0 fork 9 7;  3 cpu0 fork 5 6
            4 cpu0 switch 5 7 S;  30 cpu0 exec 7 /bin/Zsh;  40 cpu0 switch 7 6 X prev_comm=Zsh
            41 cpu0 free 7;  50 cpu0 fork 6 7;  60 cpu0 tick""")
        view = self.open()
        top = view.row("Processes", "t5 5")
        self.assertEqual(view.labels(top), ["t6 6", "Zsh 7", "t9 9"])
        self.assertEqual(view.labels(top, sort="busy"), ["Zsh 7", "t6 6", "t9 9"])
        self.assertEqual(view.labels(view.row("Threads"))[:3], ["Zsh 7", "t6 6", "t5 5"])
        self.assertEqual(view.labels(search="zs"), ["Zsh 7"])
        page = view.get("rows", parent=top["id"], offset=1, limit=1)
        self.assertEqual((page["total"], len(page["rows"])), (3, 1))
        (first,), (second,) = view.rows(tid=7, at=10), view.rows(tid=7, at=55)
        self.assertEqual((first["label"], first["place"]), ("Zsh 7", [2, 0, 1]))
        ancestors = view.labels(ids=",".join([*second["path"], "99999"]))
        self.assertEqual(ancestors, ["Processes", "t5 5", "t6 6"])

    def test_parents_that_form_a_ring_are_still_a_tree(self):
        self.given("0 cpu0 dump 5 5 ppid=6;  1 cpu0 dump 6 5 ppid=5;  2 cpu0 switch 0 5")
        view = self.open()
        self.assertEqual(view.labels(view.row("Processes", "t6 6")), ["t5 5"])

    def test_a_long_line_of_descent_stays_within_reach(self):
        forks = (f"{n} cpu0 fork {n} {n + 1}" for n in range(1, 200))
        self.given(";".join(["0 cpu0 switch 0 1", *forks]))
        view = self.open()
        for tid in 61, 62, 200:
            self.assertEqual(view.rows(tid=tid)[0]["path"][0], view.row("Processes")["id"])

    def test_losses(self):
        self.given("""
            0 cpu0 switch 0 7;  0 cpu1 switch 0 8;  20 cpu1 tick;  20 cpu1 discard 5
            50 cpu1 switch 9 8;  100 cpu0 tick""")
        view = self.open()
        self.assertEqual(view.draw(view.row("CPUs", "CPU 0"))["losses"], [[20, 50, -1]])
        cpu = view.row("CPUs", "CPU 1")
        self.assertEqual(view.draw(cpu)["losses"], [[20, 50, -1], [20, 50, 1]])
        self.assertEqual(view.lanes(cpu)[0][1], (20, 50, "unknown"))
        self.assertEqual(view.detail(view.row("Losses"), 30)["cpu"], 1)
        self.assertIn("5 events discarded", str(self.open().reply("rows")["warnings"]))

    def test_pixels_agree_with_what_a_toy_kernel_did(self):
        for seed in range(4):
            schedule = Schedule(seed, 3000)
            self.given(schedule.script())
            view, moments = self.open(), schedule.moments
            for cpu in range(CPUS):
                threads = ((time, moment.cpus[cpu][1]) for time, moment in enumerate(moments))
                truth = {time: f"t{each.tid} {each.tid}" for time, each in threads if each}
                row = view.row("CPUs", f"CPU {cpu}")
                self.assertEqual(spread(view.lanes(row)[0]), truth)
                self.check_zoomed_out(view, row, truth)
            threads = list(dict.fromkeys(each for moment in moments for each in moment.threads))
            for thread in random.Random(seed).sample(threads, 10):
                states = ((time, each.threads.get(thread)) for time, each in enumerate(moments))
                truth = {time: word for time, word in states if word}
                (row,) = view.rows(tid=thread.tid, at=thread.born)
                self.assertEqual(spread(view.lanes(row)[0]), truth)
                self.check_zoomed_out(view, row, truth)

    def check_zoomed_out(self, view, row, truth):
        """A pixel shows something that is in it, and no activity goes unmarked."""
        for width in 16, 256:
            pixels = view.duration // width + 1
            shown = spread(view.runs(row, 0, pixels * width, pixels)[0])
            for x, word in shown.items():
                self.assertIn(word, map(truth.get, range(x * width, (x + 1) * width)))
            for time, word in truth.items():
                x = time // width
                if word not in QUIET and shown.get(x, "blocked") in QUIET:
                    self.assertIn(word, (shown.get(x - 1), shown.get(x + 1)))


class Spans(TimelineCase):
    USER = """
        0 cpu0 r_begin @7 id=1;  10 cpu0 q_begin @7;  20 cpu0 q_end @7;  20 cpu0 q_begin @7
        30 cpu0 q_end @7;  40 cpu0 r_end @7 id=1;  50 cpu1 q_begin @8;  50 cpu1 q_end @8
        63 cpu1 r_begin @8 id=2;  64 cpu0 note"""

    def test_a_trace_of_user_space_alone(self):
        self.given_both(self.USER)
        view = self.open()
        self.assertEqual(view.labels(), ["Spans", "Events"])
        row = view.row("Spans", "thread 7")
        self.assertEqual(view.lanes(row), [[(0, 40, "r")], [(10, 20, "q"), (20, 30, "q")]])
        self.assertEqual(
            view.lanes(view.row("Spans", "thread 8")), [[(50, 51, "q"), (63, 64, "r (no end)")]]
        )
        detail = view.detail(row, 5)
        self.assertEqual((detail["is_span"], detail["fields"]), (True, [["key", "id=1"]]))
        self.assertEqual([each["id"] for each in view.rows(tid=7)], [row["id"]])
        # Two events in the first 32 ns, and one in the next.
        self.assertEqual(
            view.points(view.row("Events", "q_begin"), 0, 64, 2),
            [(0, 1, 62_500_000, 62_500_000), (1, 2, 31_250_000, 31_250_000)],
        )

    def test_those_that_lack_an_event_are_drawn_as_far_as_is_known(self):
        self.given_both("0 cpu0 note;  5 cpu0 r_end @7;  10 cpu0 r_begin @7;  90 cpu0 note")
        view = self.open()
        row = view.row("Spans", "thread 7")
        self.assertEqual(view.lanes(row), [[(5, 6, "r (no begin)"), (10, 90, "r (no end)")]])
        fields = view.detail(row, 50)["fields"]
        self.assertEqual(fields, [["unpaired", "the trace has only its begin"]])
        self.assertEqual(view.labels(search="thread", begin=4, end=7), ["thread 7"])

    def test_those_that_never_end_crowd_out_no_others(self):
        words = ["r_begin"] * 50 + ["q_begin", "q_end", "r_end", "note"]
        self.given_both(";".join(f"{time} cpu0 {word} @7" for time, word in enumerate(words)))
        view = self.open()
        lanes = view.lanes(view.row("Spans", "thread 7"))
        self.assertEqual((lanes[7], lanes[9:]), ([(7, 53, "r (no end)")], [[(50, 51, "q")]]))

    def test_other_rules_make_another_index(self):
        self.given_both(self.USER)
        self.open().rows()
        view = self.open("--span-rule", "whole=r_begin,r_end")
        self.assertEqual(view.lanes(view.row("Spans", "thread 7"))[0], [(0, 40, "whole")])

    def test_those_beyond_the_last_lane_are_counted(self):
        words = ["r_begin"] * 35 + ["r_end"] * 35
        self.given_both(";".join(f"{time} cpu0 {word} @7" for time, word in enumerate(words)))
        view = self.open()
        for route in "rows", "source":  # a reload asks for the second
            self.assertIn("leaves out 3 spans", str(view.reply(route)["warnings"]))
        self.assertEqual(view.row("Spans", "thread 7")["lanes"], 32)

    def test_events_with_nothing_else_to_show_have_a_timeline(self):
        self.given_both("0 cpu0 note;  9 cpu0 note")
        view = self.open()
        self.assertTrue(view.get("source")["has_timeline"])
        self.assertEqual(len(view.points(view.row("Events", "note"), 0, 10)), 2)


class Plots(TimelineCase):
    def test_frequency_and_counters(self):
        self.given("""
            0 cpu0 switch 0 7 ctx_perf_cpu_cycles=0;  10 cpu0 power_cpu_frequency state=8 cpu_id=0
            30 cpu0 tick ctx_perf_cpu_cycles=1;  40 cpu0 power_cpu_frequency state=20 cpu_id=0
            64 cpu0 tick ctx_perf_cpu_cycles=18""")
        view = self.open()
        row = view.row("Counters", "frequency", "frequency, CPU 0")
        self.assertEqual((row["kind"], row["unit"]), ("plot", "Hz"))
        self.assertEqual(view.points(row), [(10, 40, 8000, 8000), (40, 64, 20000, 20000)])
        self.assertEqual(view.points(row, 0, 64, 1), [(0, 1, 8000, 20000)])
        self.assertEqual(view.detail(row, 50)["fields"], [["value", "20000 Hz"]])
        row = view.row("Counters", "perf_cpu_cycles", "perf_cpu_cycles, CPU 0")
        self.assertEqual(view.points(row), [(0, 30, 33333300, 33333300), (30, 64, 5e8, 5e8)])

    def test_a_pixel_has_the_rate_over_its_own_time(self):
        self.given("""
            0 cpu0 switch 0 7 ctx_perf_cpu_cycles=0;  30 cpu0 tick ctx_perf_cpu_cycles=0
            31 cpu0 tick ctx_perf_cpu_cycles=31;  64 cpu0 tick ctx_perf_cpu_cycles=64""")
        view = self.open()
        row = view.row("Counters", "perf_cpu_cycles", "perf_cpu_cycles, CPU 0")
        self.assertEqual(view.points(row, 0, 64, 2), [(0, 2, 1e9, 1e9)])
        fields = dict(view.get("detail", row=row["id"], begin=0, end=32)["fields"])
        self.assertEqual(float(fields["mean here"].removesuffix("/s")), 1e9)

    def test_a_cpu_that_is_awake_has_no_idle_state(self):
        self.given("""
            0 cpu0 power_cpu_idle state=2 cpu_id=0
            10 cpu0 power_cpu_idle state=4294967295 cpu_id=0
            30 cpu0 power_cpu_idle state=0 cpu_id=0;  40 cpu0 tick""")
        view = self.open()
        row = view.row("Counters", "idle state", "idle state, CPU 0")
        self.assertEqual(view.points(row), [(0, 10, 2, 2), (30, 40, 0, 0)])

    def test_energy_follows_its_log(self):
        self.given(f"{MS} cpu0 switch 0 7;  {5 * MS} cpu0 tick")
        for joules in 2, 30:
            log = collection((4, 1000 * joules, 0), start_ms=1)
            (self.folder / "log").write_text(json.dumps(log))
            view = self.open("--energy", "log")
            row = view.row("Counters", "cpu_energy")
            self.assertEqual(row["unit"], "W")
            self.assertEqual(view.points(row, 0, 4 * MS, 1), [(0, 1, 250 * joules, 250 * joules)])


class Real(TimelineCase):
    def test_the_slowest_request_is_found_from_its_pixel(self):
        view = Timeline(self, ROOT / "examples" / "kernel-ust.tar.xz")
        (span,) = view.records("spans", sort="duration_ns", limit=1)
        start = int(span["start_ns"]) - int(view.get("source")["origin"])
        _, row = view.rows(tid=span["tid"], at=start)
        middle = start + span["duration_ns"] // 2
        detail = view.get("detail", row=row["id"], begin=middle, end=middle + view.duration // 2000)
        self.assertEqual((detail["start"], detail["end"]), (start, start + span["duration_ns"]))
        self.assertEqual(detail["fields"], [["key", f"id={span['id']}"]])

    def test_the_index_is_the_same_at_any_jobs_and_is_mended(self):
        def picture(*flags):
            view = Timeline(self, EXAMPLE, *flags)
            ids = ",".join(row["id"] for row in view.rows(search=" ")[:500])
            return view.reply("timeline", rows=ids, begin=0, end=view.duration, pixels=9000)

        first = picture("--jobs", 1)
        self.assertEqual(picture("--jobs", 3, "--no-cache"), first)
        (file,) = (self.folder / ".cache" / "tracemill").glob("*.tmlh")
        with file.open("r+b") as index:
            index.seek(1000)
            index.write(bytes(file.stat().st_size // 2))
        again = picture()
        self.assertEqual(again["result"], first["result"])
        self.assertIn("is being built again", str(again["warnings"]))

    def test_wrong_requests(self):
        view = Timeline(self, EXAMPLE)
        whole = {"begin": 0, "end": 9}
        for route, params, words in [
            ("timeline", {"rows": 2, "end": 9}, "begin"),
            ("timeline", {"rows": 2, "begin": 9, "end": 9}, "empty"),
            ("timeline", {"rows": 2, "begin": 0, "end": 2**62}, "end"),
            ("timeline", {"rows": 2, "pixels": 0, **whole}, "pixels"),
            ("timeline", {"rows": "-1", **whole}, "no row '-1'"),
            ("timeline", {"rows": ",".join("2" * 501), **whole}, "rows"),
            ("detail", {"row": 10**30, **whole}, "no row"),
            ("arrows", whole, "tid"),
            ("rows", {"parent": "cpus"}, "no row 'cpus'"),
            ("rows", {"sort": "size"}, "id, name or busy"),
        ]:
            self.assertIn(words, view.error(route, **params))
        cpu, widest = view.row("CPUs", "CPU 0"), {"begin": -(2**61), "end": 2**61}
        self.assertEqual(len(view.runs(cpu, *widest.values(), 3)[0]), 1)
        self.assertIsNotNone(view.get("detail", row=cpu["id"], **widest))
