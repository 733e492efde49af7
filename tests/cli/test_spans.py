"""Events pair into spans, on the threads that the kernel knows, and never by guess."""

import random

from program import ROOT
from span_trace import TIMES, SpanCase

STATES = "cpu_ns,runnable_ns,blocked_ns"


class Pairing(SpanCase):
    def test_contexts_of_user_space_are_no_advice_for_the_kernels_events(self):
        self.given("0 cpu0 switch 0 7;  1 cpu1 enter read;  2 cpu1 leave read")
        rule = "r=syscall_entry_read,syscall_exit_read"
        said = self.run_program("report", "spans", self.trace, "--span-rule", rule).stderr
        self.assertIn("2 events are left unpaired", said)
        self.assertNotIn("--userspace", said)

    def test_each_ending_pairs(self):
        for begin, end in ("begin", "end"), ("start", "end"), ("entry", "exit"), ("enter", "exit"):
            with self.subTest(begin):
                self.given_both(f"1 cpu0 a:x_{begin} @7;  5 cpu1 a:x_{end} @7")
                self.assertEqual(
                    self.table("spans", f"name,tid,{TIMES},duration_ns,{STATES}"),
                    [("a:x", 7, 1, 5, 4, None, None, None)],
                )

    def test_the_kernels_events_do_not(self):
        self.given(
            "0 cpu0 switch 0 7;  1 cpu0 net_rx_entry;  2 cpu0 net_rx_exit;  3 cpu0 timer;"
            "4 cpu0 timer_end"
        )
        self.assertIn("--span-rule NAME=BEGIN,END", self.refusal("spans"))
        self.assertEqual(
            self.table("spans", f"tid,{TIMES}", "--span-rule=rx=net_rx_entry,net_rx_exit"),
            [(7, 1, 2)],
        )

    def test_they_nest_on_each_thread(self):
        self.given_both("""
            1 cpu0 f_entry @7;  2 cpu0 f_entry @8;  3 cpu0 f_entry @7;  4 cpu0 g_entry @7
            5 cpu0 g_exit @7;  6 cpu0 f_exit @7;  7 cpu0 f_exit @8;  8 cpu0 f_exit @7""")
        self.assertEqual(
            self.table("spans", f"name,tid,{TIMES},depth,parent"),
            [
                ("f", 7, 1, 8, 0, None),
                ("f", 8, 2, 7, 0, None),
                ("f", 7, 3, 6, 1, "f"),
                ("g", 7, 4, 5, 2, "f"),
            ],
        )

    def test_an_id_tells_overlapping_ones_apart(self):
        for key in "id", "job_id", "callback":
            with self.subTest(key):
                self.given_both(
                    f"1 cpu0 r_start @7 {key}=1;  2 cpu0 r_start @7 {key}=2;"
                    f"3 cpu0 r_end @7 {key}=1;  9 cpu0 r_end @7 {key}=2"
                )
                self.assertEqual(
                    self.table("spans", f"key,{TIMES}"), [(f"{key}=1", 1, 3), (f"{key}=2", 2, 9)]
                )

    def test_fields_are_columns(self):
        self.given_both("""
            1 cpu0 r_begin @7 id=1 size=5 name=a path=/x;  2 cpu0 r_end @7 id=1 size=6 status=200
            3 cpu0 q_begin @7 path=4;  4 cpu0 q_end @7""")
        self.assertEqual(
            self.table("spans", "name,id,size,end_size,name_field,path,status"),
            [("r", 1, 5, 6, "a", "/x", 200), ("q", None, None, None, None, 4, None)],
        )
        self.assertEqual(self.table("spans", "name", "--where", "id=1"), [("r",)])

    def test_unpaired_events_are_listed(self):
        self.given_both("1 cpu0 r_end @7;  2 cpu0 r_begin @7;  3 cpu0 r_end @8")
        self.assertEqual(
            self.table("spans", f"tid,{TIMES},duration_ns,unpaired"),
            [
                (7, 2, None, None, "no end"),
                (7, None, 1, None, "no begin"),
                (8, None, 3, None, "no begin"),
            ],
        )
        self.assertEqual(self.table("span-latency", "count,incomplete"), [(0, 3)])
        self.assertIn("3 events are left unpaired", self.run_program("report", self.trace).stdout)

    def test_nothing_pairs_across_a_loss_on_any_cpu(self):
        self.given_both("""
            0 cpu1 tick;  1 cpu0 r_begin @7;  2 cpu1 tick;  2 cpu1 discard 2;  3 cpu0 r_begin @8
            5 cpu1 tick;  6 cpu0 r_end @7;  7 cpu0 r_begin @7;  9 cpu0 r_end @7""")
        self.assertEqual(
            self.table("spans", f"{TIMES},unpaired"),
            [(1, None, "loss"), (3, None, "loss"), (7, 9, None), (None, 6, "no begin")],
        )
        self.assertIn("2 spans are left unpaired, as events were lost", self.warnings("spans"))

    def test_with_no_threads_only_a_lone_one_pairs(self):
        self.given_both("""
            1 cpu0 r_begin;  2 cpu1 r_begin;  3 cpu0 r_end;  4 cpu0 r_begin;  5 cpu1 r_end
            6 cpu0 r_end;  7 cpu0 r_begin;  8 cpu0 r_end""")
        self.assertEqual(self.table("spans", TIMES, "--where", "duration_ns>0"), [(7, 8)])
        self.assertRegex(self.warnings("spans"), "6 events are left unpaired.*-t vtid")

    def test_a_range_selects_by_the_start(self):
        self.given_both("1 cpu0 r_begin @7; 4 cpu0 r_end @7; 5 cpu0 r_begin @7; 90 cpu0 r_end @7")
        self.assertEqual(self.table("spans", TIMES, "--begin", 2, "--end", 6), [(5, 90)])

    def test_percentiles_are_exact(self):
        durations = random.Random(1).sample(range(1, 900), 200)
        self.given_both(
            ";".join(
                f"{1000 * i} cpu0 r_begin @7 id={i % 2}; {1000 * i + ns} cpu0 r_end @7 id={i % 2}"
                for i, ns in enumerate(durations)
            )
        )
        ordered = sorted(durations)
        self.assertEqual(
            self.table("span-latency", "count,total_ns,p50_ns,p90_ns,p99_ns"),
            [(200, sum(ordered), ordered[99], ordered[179], ordered[197])],
        )
        self.assertEqual(
            self.table("span-latency", "key,total_ns", "--by", "key", "--sort", "key"),
            [("id=0", sum(durations[::2])), ("id=1", sum(durations[1::2]))],
        )


class Rules(SpanCase):
    def test_a_key_pairs_across_threads_and_prefers_its_process(self):
        self.given_both("""
            1 cpu0 a:put @7/5 n=x;  2 cpu0 a:put @9/6 n=x;  3 cpu0 a:put @7/5 n=y
            4 cpu0 a:got @8/5 n=x;  5 cpu0 a:got @9/6 n=y;  6 cpu0 a:got @9/6 n=x""")
        self.assertEqual(
            self.table("spans", f"{TIMES},tid,end_tid,depth", "--span-rule", "job = put, a:got, n"),
            [(1, 4, 7, 8, None), (2, 6, 9, 9, 0), (3, 5, 7, 9, None)],
        )

    def test_a_key_that_two_share_pairs_neither(self):
        self.given_both(
            "1 cpu0 put @7 n=1; 2 cpu0 put @8 n=1; 3 cpu0 got @9 n=1; 4 cpu0 got @9 n=1"
        )
        self.assertEqual(
            self.table("spans", "unpaired", "--span-rule=j=put,got,n"), [("ambiguous",)] * 4
        )

    def test_one_event_may_end_and_begin(self):
        self.given_both("1 cpu0 frame @7;  4 cpu0 frame @7;  9 cpu0 frame @7")
        self.assertEqual(
            self.table("spans", TIMES, "--span-rule=f=frame,frame", "--where=duration_ns>0"),
            [(1, 4), (4, 9)],
        )

    def test_rules_of_one_name_add_up(self):
        self.given_both("1 cpu0 go @7;  2 cpu0 ok @7;  3 cpu0 go @7;  5 cpu0 failed @7")
        rules = "--span-rule=try=go,ok", "--span-rule=try=go,failed"
        self.assertEqual(self.table("spans", TIMES, *rules), [(1, 2), (3, 5)])

    def test_a_wrong_one_is_refused(self):
        self.given_both("1 cpu0 queued @7 job=1;  2 cpu0 done @7 job=1")
        for rule, status, message in [
            ("j", 2, "is not a span rule"),
            ("j=queued", 2, "is not a span rule"),
            ("=queued,done", 2, "is not a span rule"),
            ("j=queued,done,", 2, "is not a span rule"),
            ("j=queued,done,job,x", 2, "is not a span rule"),
            ("j=queud,done", 1, "did you mean 'queued'?"),
            ("j=queued,done,jobs", 1, "did you mean 'job'?"),
        ]:
            for table in "spans", "overview":
                with self.subTest(rule=rule, table=table):
                    words = "report", table, self.trace, "--span-rule", rule
                    self.assertIn(message, self.run_program(*words, status=status).stderr)


class WithTheKernel(SpanCase):
    USER = "10 cpu0 r_begin @7;  90 cpu1 r_end @7"

    def test_time_is_split_by_state(self):
        self.given_both(
            self.USER,
            """0 cpu0 switch 0 7;  20 cpu0 switch 7 8 R+;  25 cpu0 switch 8 7 S
            30 cpu0 switch 7 0 S;  70 cpu0 waking 7;  78 cpu1 switch 0 7""",
        )
        self.assertEqual(self.table("spans", STATES), [(27, 13, 40)])
        self.assertEqual(self.table("span-latency", STATES), [(27, 13, 40)])

    def test_without_wake_ups_a_sleep_is_not_split(self):
        self.given_both(self.USER, "0 cpu0 switch 0 7;  30 cpu0 switch 7 0 S;  78 cpu1 switch 0 7")
        self.assertEqual(self.table("spans", STATES), [(32, None, None)])

    def test_a_loss_in_the_kernel_leaves_only_the_duration(self):
        self.given_both(
            self.USER,
            """0 cpu0 switch 0 7;  30 cpu0 switch 7 0 S;  30 cpu0 discard 3;  60 cpu0 waking 7
            78 cpu1 switch 0 7""",
        )
        self.assertEqual(self.table("spans", f"duration_ns,{STATES}"), [(80, None, None, None)])

    def test_threads_in_containers_are_found_through_the_scheduler(self):
        self.given_both(
            "10 cpu0 r_begin @1;  11 cpu1 r_begin @1;  20 cpu0 r_end @1;  40 cpu1 r_end @1",
            "0 cpu0 dump 1 5;  0 cpu0 dump 700 2;  1 cpu0 switch 0 700;  1 cpu1 switch 0 800",
        )
        self.assertEqual(
            self.table("spans", "tid,pid,duration_ns,cpu_ns"),
            [(700, 700, 10, 10), (800, None, 29, 29)],
        )
        self.assertEqual(self.table("spans", "tid", "--tid", 1), [])
        for flags, tids in [
            ((), [700, 800, 700, 800]),
            (("--tid", 800), [800, 800]),
            (("--tid", 1), []),
            (("--pid", 1), []),
        ]:
            rows = self.rows("events", self.trace, "--name", "r_*", *flags)
            self.assertEqual([row["tid"] for row in rows], tids)

    def test_a_contained_thread_is_known_again_where_the_scheduler_is_not(self):
        self.given_both(
            "5 cpu0 r_begin @2;  20 cpu0 r_end @2;  25 cpu0 r_begin @2;  40 cpu0 r_end @2",
            "0 cpu1 tick; 9 cpu0 switch 0 700; 30 cpu0 tick; 30 cpu0 discard 1; 50 cpu0 tick",
        )
        self.assertEqual(self.table("spans", f"tid,{TIMES}"), [(700, 5, 20), (700, 25, 40)])
        rows = self.rows("events", self.trace, "--name", "r_end")
        self.assertEqual([row["tid"] for row in rows], [700, 700])

    def test_a_bystander_on_the_events_cpu_is_not_its_writer(self):
        self.given_both(
            "10 cpu0 r_begin @7 ctx_procname=t7;  31 cpu0 r_end @7 ctx_procname=t7",
            "0 cpu0 switch 0 7;  30 cpu0 switch 7 8 R+",
        )
        self.assertEqual(self.table("spans", "tid,end_tid,duration_ns"), [(7, 7, 21)])

    def test_the_scheduler_does_for_a_missing_vtid(self):
        self.given_both(
            "1 cpu0 r_begin;  2 cpu1 r_begin;  3 cpu0 r_end;  9 cpu1 r_end",
            "0 cpu0 switch 0 7;  0 cpu1 switch 0 8",
        )
        self.assertEqual(self.table("spans", f"tid,{TIMES}"), [(7, 1, 3), (8, 2, 9)])

    def test_a_reused_tid_ends_nothing_of_its_last_holder(self):
        self.given_both(
            "5 cpu0 r_begin @7;  30 cpu0 r_end @7",
            "0 cpu0 switch 0 7;  10 cpu0 switch 7 6 X;  15 cpu0 fork 6 7;  20 cpu0 switch 6 7",
        )
        self.assertEqual(self.table("spans", "unpaired"), [("no end",), ("no begin",)])

    def test_a_real_span_agrees_with_its_thread(self):
        self.trace = ROOT / "examples" / "kernel-ust.tar.xz"
        spans = self.table("spans", f"tid,{TIMES},{STATES}", "--where", "id=57")
        self.assertEqual(len(spans), 2)
        for tid, start, end, *times in spans:
            flags = "--tid", tid, "--begin", start, "--end", end
            self.assertEqual(
                self.table("threads", "cpu_ns,runnable_ns,blocked_ns", *flags), [tuple(times)]
            )
