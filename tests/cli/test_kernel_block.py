"""Requests to disks: how their events pair, whose they are, and what losses leave of them."""

import random

from kernel_trace import KernelCase

SDA = 8 << 20
WRITE, DISCARD, READ, SYNC, FLUSH = 1, 2, 4, 32, 256
PERF = {"tracer_name": "perf", "kernel_release": None}


def rq(verb, sector, count=8, rwbs=READ, dev=SDA):
    return f"block_rq_{verb} dev={dev} sector={sector} nr_sector={count} rwbs={rwbs}"


class Pairing(KernelCase):
    def totals(self, *flags):
        return sorted(self.table("block-io", "operation,count,total_ns,incomplete", *flags))

    def test_device_operation_and_sector_must_all_match(self):
        self.given(f"""
            0 cpu0 {rq("issue", 100, rwbs=WRITE)};  1 cpu0 {rq("issue", 200)}
            2 cpu0 {rq("issue", 200, dev=SDA + 16)};  5 cpu1 {rq("complete", 200, dev=SDA + 16)}
            9 cpu1 {rq("complete", 200)};  90 cpu1 {rq("complete", 100)}""")
        self.assertEqual(
            self.table("block-io", "device,operation,count,total_ns,bytes,incomplete"),
            [
                ("8:0", "read", 1, 8, 4096, 1),
                ("8:16", "read", 1, 3, 4096, 0),
                ("8:0", "write", 0, 0, 0, 1),
            ],
        )

    def test_a_write_between_flushes_completes_twice_and_counts_once(self):
        self.given(f"""
            0 cpu0 {rq("issue", 0, 0, FLUSH)};  4 cpu0 {rq("complete", -1, 0, FLUSH)}
            5 cpu0 {rq("issue", 64, 2, WRITE | SYNC)};  7 cpu0 {rq("complete", 64, 2, WRITE | SYNC)}
            8 cpu0 {rq("issue", 0, 0, FLUSH)};  9 cpu0 {rq("complete", -1, 0, FLUSH)}
            9 cpu0 {rq("complete", 64, 0, WRITE | SYNC)}""")
        self.assertEqual(self.totals(), [("flush", 2, 5, 0), ("write", 1, 2, 0)])

    def test_the_kernels_letters(self):
        for letters, count, operation in [
            ("RA", 8, "read"),
            ("WFSM", 8, "write"),
            ("FWFS", 8, "write"),
            ("DE", 8, "discard"),
            ("FF", 0, "flush"),
            ("F", 0, "flush"),
            ("FWS", 0, "flush"),
            ("N", 0, "other"),
        ]:
            with self.subTest(letters):
                script = f"""0 cpu0 block:{rq("issue", 8, count, letters)}
                    3 cpu0 block:{rq("complete", 8, count, letters)}"""
                self.given(script, **PERF)
                self.assertEqual(self.totals(), [(operation, 1, 3, 0)])

    def test_a_request_ends_with_its_last_part_and_keeps_its_first_error(self):
        self.given(f"""
            0 cpu0 {rq("issue", 8, 24, DISCARD)};  3 cpu0 {rq("complete", 8, 8, DISCARD)} error=-5
            7 cpu0 {rq("complete", 16, 16, DISCARD)} error=0""")
        self.assertEqual(
            self.table("block-log", "operation,sector,bytes,duration_ns,error"),
            [("discard", 8, 12288, 7, -5)],
        )
        self.assertEqual(self.table("block-io", "errors,queue_ns"), [(1, None)])

    def test_a_requeue_cancels_the_issue(self):
        self.given(f"""
            0 cpu0 {rq("insert", 8)} tid=7;  2 cpu0 {rq("issue", 8)} tid=9
            3 cpu0 {rq("requeue", 8)};  4 cpu0 {rq("insert", 8)} tid=9
            10 cpu0 {rq("issue", 8)} tid=9;  15 cpu0 {rq("complete", 8)}""")
        self.assertEqual(self.table("block-log", "tid,queue_ns,duration_ns"), [(7, 10, 5)])
        self.assertEqual(self.totals(), [("read", 1, 5, 0)])

    def test_merged_requests_have_waited_since_the_first_and_leave_nothing_behind(self):
        self.given(f"""
            0 cpu0 {rq("insert", 24)} tid=7;  1 cpu0 {rq("insert", 16)} tid=8
            5 cpu0 {rq("issue", 8, 24)} tid=9;  6 cpu0 {rq("complete", 8, 24)}
            50 cpu0 {rq("issue", 16)} tid=9;  52 cpu0 {rq("complete", 16)}""")
        self.assertEqual(self.table("block-log", "tid,queue_ns"), [(7, 5), (9, None)])

    def test_twins_at_the_device_are_not_guessed_at(self):
        self.given(f"""
            0 cpu0 {rq("issue", 8)};  1 cpu0 {rq("issue", 8)};  2 cpu0 {rq("complete", 8)}
            3 cpu0 {rq("issue", 8)};  4 cpu0 {rq("complete", 8)};  5 cpu0 {rq("complete", 8)}
            10 cpu0 {rq("issue", 8)};  17 cpu0 {rq("complete", 8)}""")
        self.assertEqual(self.totals(), [("read", 1, 7, 3)])

    def test_a_hole_on_any_cpu_makes_a_request_incomplete_once(self):
        self.given(f"""
            0 cpu0 {rq("issue", 8)};  1 cpu0 {rq("issue", 32)};  5 cpu1 skip 1
            6 cpu0 {rq("issue", 16)};  7 cpu0 {rq("complete", 16)};  10 cpu1 tick
            12 cpu0 {rq("complete", 8)};  20 cpu0 {rq("issue", 32)}
            23 cpu0 {rq("complete", 32)}""")
        self.assertEqual(self.totals(), [("read", 1, 3, 3)])

    def test_a_range_selects_by_the_issue(self):
        padding = ";".join(f"{time} cpu0 switch 0 0" for time in range(100, 9000))
        self.given(f"""
            0 cpu1 {rq("issue", 8)};  10 cpu1 {rq("issue", 16)};  15 cpu1 {rq("complete", 8)}
            20 cpu1 {rq("issue", 24)};  25 cpu1 {rq("complete", 24)};  {padding}
            9010 cpu1 {rq("complete", 16)}""")
        self.assertEqual(self.totals("--begin", 5, "--end", 20), [("read", 1, 9000, 0)])

    def test_percentiles_of_requests_that_overtake_each_other(self):
        rng = random.Random(5)
        durations = [rng.randrange(1, 5000) for _ in range(200)]
        events = [(i, rq("issue", 8 * i)) for i in range(200)]
        events += [(i + ns, rq("complete", 8 * i)) for i, ns in enumerate(durations)]
        self.given(";".join(f"{time} cpu0 {event}" for time, event in sorted(events)))
        durations.sort()
        self.assertEqual(
            self.table("block-io", "total_ns,p50_ns,p90_ns,p99_ns"),
            [(sum(durations), durations[99], durations[179], durations[197])],
        )


class Submitters(KernelCase):
    def test_the_first_thread_to_touch_it_but_never_one_that_was_interrupted(self):
        self.given(f"""
            0 cpu0 lttng_statedump_block_device dev={SDA} diskname=sda
            0 cpu0 dump 7 5;  0 cpu0 dump 8 5 7;  0 cpu0 dump 9 5
            0 cpu0 switch 0 8;  0 cpu1 switch 0 9
            1 cpu0 block_getrq dev={SDA} sector=8 nr_sector=8 rwbs={READ}
            2 cpu1 {rq("issue", 8)};  3 cpu1 softirq 4;  6 cpu1 {rq("complete", 8)}
            7 cpu1 {rq("issue", 16)} tid=9;  8 cpu1 softirq_end 4;  9 cpu1 {rq("complete", 16)}""")
        self.assertEqual(
            self.table("block-io", "pid,comm,disk,total_ns", "--by", "process"),
            [(7, "t7", "sda", 4), (None, None, "sda", 2)],
        )
        for flags in [("--tid", 8), ("--pid", 7), ("--comm", "t8"), ("--cpu", 0)]:
            self.assertEqual(self.table("block-log", "tid,cpu,queue_ns", *flags), [(8, 0, None)])
        self.assertEqual(self.table("block-io", "count", "--tid", 9), [])

    def test_perf_names_the_thread_without_any_switch(self):
        context = "ctx_tid=8 ctx_pid=7 comm=dd ctx_common_flags"
        script = f"""
            0 cpu0 block:{rq("issue", 8, rwbs="R")} {context}=0
            1 cpu0 block:{rq("issue", 16, rwbs="R")} {context}=16
            2 cpu0 block:{rq("complete", 8, rwbs="R")};  3 cpu0 block:{rq("complete", 16, rwbs="R")}
            """
        self.given(script, **PERF)
        self.assertEqual(self.table("block-log", "tid,pid,comm"), [(8, 7, "dd"), (None,) * 3])


class Advice(KernelCase):
    def test_each_tracer_is_told_its_own_command(self):
        for tracer, command in [
            ("lttng-modules", "lttng enable-event --kernel 'block_*'"),
            ("perf", "perf record -a -e 'block:*'"),
            ("ftrace", "trace-cmd record -e 'block:*'"),
        ]:
            self.given(f"0 cpu0 {rq('issue', 8)}", tracer_name=tracer)
            self.assertTrue(self.refusal("block-io").endswith(f"{command}\n"))

    def test_a_missing_field_is_named(self):
        for field in ["sector", "rwbs"]:
            self.given(f"0 cpu0 {rq('issue', 8)} {field}=-;  1 cpu0 {rq('complete', 8)}")
            self.assertIn(f"no integer field '{field}'", self.refusal("block-log"))
