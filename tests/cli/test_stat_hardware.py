"""`stat` on made-up machines, with a kernel that plays their PMUs."""

import errno
import os
import statistics

import made_machine
from mock_kernel import HARDWARE, RAW, SOFTWARE, MockedCase, needs_perf_events, refuse
from stat_case import Stat, column

DUMMY = 9
MS = 10**6


class Server(Stat, MockedCase):
    def setUp(self):
        super().setUp()
        self.flags = made_machine.server(self.folder).flags

    def groups(self):
        leaders = [event for event in self.kernel.events if not event.leader]
        return [[member.config for member in leader.members] for leader in leaders]


class Core(Server):
    def test_counting_starts_at_exec_and_follows_children(self):
        self.stat("-e", "{UOPS_ISSUED.ANY,OCR.READS.L3_MISS}:u")
        leader, member = self.kernel.events
        self.assertLessEqual({"disabled", "enable_on_exec", "inherit"}, leader.flags)
        self.assertEqual(member.flags & {"disabled", "exclude_kernel"}, {"exclude_kernel"})
        self.assertEqual((member.type, member.config, member.config1), (RAW, 0x12A, 0x3FBFC00001))
        self.assertEqual((member.leader, member.cpu, leader.was_enabled), (leader, -1, False))

    def test_a_shared_counter_is_scaled_exactly(self):
        for count, value in [
            ((10**15, 3 * 10**12 + 1, 10**12), 3_000_000_000_001_000),
            ((2**63 + 2, 3, 2), 3 * 2**62 + 3),
            ((2**63, 4, 1), 2.0**65),
            ((0, 4, 1), 0),
        ]:
            self.kernel.count = lambda _, count=count: count
            (row,) = self.stat("-e", "cycles")
            self.assertEqual(row["value"], value)
            self.assertEqual((row["raw"], row["enabled_ns"], row["running_ns"]), count)
            self.assertAlmostEqual(row["counted_percent"], 100 * count[2] / count[1])

    def test_an_interval_scales_its_own_differences(self):
        # The scaled totals are 1000 and then 202.
        totals = {1: (100, 10 * MS, MS), 2: (111, 20 * MS, 11 * MS)}
        self.kernel.count = lambda event: totals[min(event.reads, 2)]
        stat = self.start(
            "-e", "cycles", "-I", "1ms", "--columns", "value", "--format", "csv", "--", "cat"
        )
        values = [stat.stdout.readline().strip() for _ in range(4)]
        stat.communicate()
        self.assertEqual(values, ["value", "1000", "11", "0"])

    def test_an_event_that_never_ran_is_not_zero(self):
        self.kernel.count = lambda event: (500, MS, MS) if event.config else (0, MS, 0)
        cycles, instructions = self.stat("-e", "cycles,instructions")
        self.assertEqual((cycles["value"], cycles["rate"], cycles["running_ns"]), (None, None, 0))
        self.assertEqual(cycles["note"], "not counted: it got no counter")
        self.assertEqual(instructions["rate_unit"], "per second")
        self.assertRegex(self.said, "cannot count cycles: .*nmi_watchdog")

    def test_nor_is_a_pinned_one_that_lost_its_counter(self):
        self.kernel.count = lambda event: None if "pinned" in event.flags else (5, MS, MS)
        self.assertEqual(column(self.stat("-e", "cycles:D,instructions")), [None, 5])
        self.assertIn("pin fewer events", self.said)

    def test_a_group_that_is_too_large_names_the_member(self):
        def two_counters(event):
            if event.leader and len(event.leader.members) == 2:
                refuse(errno.EINVAL)

        self.kernel.open = two_counters
        self.assertEqual(column(self.stat("-e", "{r1,r2,r3}")), [1000, 1000, None])
        self.assertRegex(self.said, "cannot count r3: .*split the group")

    def test_a_group_is_read_again_while_a_task_is_half_made(self):
        self.kernel.count = lambda e: (
            refuse(errno.ECHILD) if not e.leader and e.reads < 3 else (5, 1, 1)
        )
        self.assertEqual(column(self.stat("-e", "{r1,r2}")), [5, 5])

    def test_top_down_events_share_a_group_that_slots_leads(self):
        rows = self.stat("-e", "topdown-retiring,r1", "-e", "topdown-be-bound")
        self.assertEqual(column(rows, "event"), ["topdown-retiring", "r1", "topdown-be-bound"])
        self.assertEqual(self.groups(), [[0x400, 0x8000, 0x8300], [1]])

    def test_slots_moves_to_the_front_and_keeps_its_value(self):
        self.kernel.count = lambda event: (event.config, MS, MS)
        rows = self.stat("-e", "{r1,topdown-fe-bound,TOPDOWN.SLOTS}")
        self.assertEqual(self.groups(), [[0x400, 1, 0x8200]])
        self.assertEqual(column(rows), [1, 0x8200, 0x400])

    def test_a_precise_event_gets_the_period_that_it_needs(self):
        self.stat("-e", "UOPS_ISSUED.ANY:pp,UOPS_ISSUED.ANY,cycles:P")
        asked = [(event.precise_ip, event.period > 0) for event in self.kernel.events]
        self.assertEqual(asked, [(2, True), (0, False), (0, False)])

    def test_rates_compare_only_like_with_like(self):
        counts = {0: 2 * MS, 1: 3 * MS, 4: 1000, 5: 50}
        self.kernel.count = lambda event: (counts[event.config], MS, MS)
        rows = self.stat("-e", "cycles,instructions,branches,branch-misses,instructions:u")
        rates = [(row["rate"], row["rate_unit"]) for row in rows]
        self.assertEqual(rates[:2], [(2, "GHz"), (1.5, "per cycle")])
        self.assertEqual((rates[3], rates[4][1]), ((5, "% of branches"), "per second"))

    def test_mean_and_spread_leave_out_a_run_without_a_count(self):
        values = [2000, None, 4000, 9000]

        def count(_):
            value = values[len(self.kernel.events) - 1]
            return value or 0, MS, MS if value else 0

        self.kernel.count = count
        (row,) = self.stat("-e", "cycles", "-r", 4)
        self.assertEqual(
            [row[name] for name in ("value", "min", "max", "runs")], [5000, 2000, 9000, 3]
        )
        self.assertAlmostEqual(row["stddev_percent"], statistics.stdev([2000, 4000, 9000]) / 50)

    def test_the_mean_of_a_rare_event_is_not_zero(self):
        self.kernel.count = lambda _: (len(self.kernel.events) == 1, MS, MS)
        self.assertEqual(column(self.stat("-e", "cycles", "-r", 4)), [0.25])

    def test_a_name_stays_text(self):
        words = ["stat", *self.flags, "-e", "cpu/event=1,name=a\x1b[2Jb/", "--", "true"]
        self.assertNotIn("\x1b", self.run_program(*words).stdout)


class Uncore(Server):
    def test_each_box_of_each_socket_is_opened_once(self):
        (row,) = self.stat("-e", "UNC_CHA_CLOCKTICKS")
        places = {(event.type, event.tid, event.cpu) for event in self.kernel.events}
        self.assertEqual((len(places), len(self.kernel.events)), (6, 6))
        self.assertEqual({place[1:] for place in places}, {(-1, 0), (-1, 2)})
        for event in self.kernel.events:
            self.assertEqual((event.flags, event.was_enabled), ({"disabled"}, True))
        self.assertEqual((row["value"], row["note"]), (6000, "all processes"))

    def test_each_is_scaled_by_its_own_times(self):
        self.kernel.count = lambda event: (10, MS, MS // 4) if event.cpu else (100, MS, MS)
        self.assertEqual(column(self.stat("-e", "UNC_M_CAS_COUNT.RD")), [280])
        rows = self.stat("-e", "UNC_M_CAS_COUNT.RD,cycles", "--by", "socket")
        self.assertEqual([(r["socket"], r["value"]) for r in rows], [(0, 200), (1, 80), (None, 40)])
        rows = self.stat("-e", "UNC_M_CAS_COUNT.RD", "--by", "pmu")
        self.assertEqual(column(rows, "pmu"), ["uncore_imc_0"] * 2 + ["uncore_imc_1"] * 2)
        self.assertEqual(column(rows), [100, 40, 100, 40])

    def test_a_sum_that_lacks_a_box_is_no_sum(self):
        self.kernel.count = lambda event: (0, MS, 0) if event.cpu else (100, MS, MS)
        self.assertEqual(column(self.stat("-e", "UNC_M_CAS_COUNT.RD")), [None])
        self.assertEqual(
            column(self.stat("-e", "UNC_M_CAS_COUNT.RD", "--by", "socket")), [200, None]
        )

    def test_nor_is_one_beyond_64_bits(self):
        self.kernel.count = lambda _: (2**63, MS, MS)
        (row,) = self.stat("-e", "UNC_M_CAS_COUNT.RD")
        self.assertEqual((row["value"], row["raw"]), (None, None))
        self.assertEqual(row["note"], "not counted: it exceeds 64 bits")

    def test_a_group_is_split_by_box(self):
        self.stat("-e", "{UNC_M_CAS_COUNT.RD,cycles,uncore_imc/event=1/,instructions}")
        self.assertCountEqual(self.groups(), [[0xCF05, 1]] * 4 + [[0, 1]])

    def test_values_with_a_unit_sort_among_counts(self):
        self.kernel.count = lambda event: (10240 if event.tid < 0 else event.config, 1, 1)
        rows = self.stat("-e", "r1,cas_count_read,r3,r2", "--sort", "value", "--where", "value>1.5")
        self.assertEqual([(r["value"], r["unit"]) for r in rows], [(3, ""), (2.5, "MiB"), (2, "")])


class Refusals(Server):
    def test_each_names_its_cause_and_remedy(self):
        for code, cause in [
            (errno.ENOENT, "exposes no hardware counters"),
            (errno.ENXIO, "virtual machines"),
            (errno.EPERM, "--cap-add PERFMON"),
            (errno.ENOSYS, "CONFIG_PERF_EVENTS"),
            (errno.EBUSY, "another program"),
            (errno.EACCES, "another user's"),
            (errno.EINVAL, "refuses the encoding"),
            (errno.ENOMEM, os.strerror(errno.ENOMEM)),
        ]:
            self.kernel.open = lambda _, code=code: refuse(code)
            self.refuses(cause, "-e", "UOPS_ISSUED.ANY")

    def test_events_with_one_cause_share_one_warning(self):
        self.kernel.open = lambda event: event.type == HARDWARE and refuse(errno.ENOENT)
        rows = self.stat("-r", 2)
        uncounted = [row["event"] for row in rows if row["value"] is None]
        self.assertEqual(uncounted, ["cycles", "instructions", "branches", "branch-misses"])
        (warning,) = self.said.splitlines()
        self.assertIn(", ".join(uncounted), warning)

    def test_a_machine_with_no_pmu_still_counts_the_rest(self):
        (self.folder / "sys/bus/event_source/devices/cpu").unlink()
        self.assertEqual(column(self.stat("-e", "UOPS_ISSUED.ANY,page-faults")), [None, 1000])
        self.assertIn("no hardware counters", self.said)
        self.refuses("no hardware counters", "-e", "UOPS_ISSUED.ANY")

    def test_user_mode_alone_is_counted_and_marked(self):
        self.kernel.paranoia = 2
        rows = self.stat(
            "-e", "cycles,cycles:u,task-clock,cycles:k,cycles:uk,cs,UNC_M_CAS_COUNT.RD"
        )
        notes = ["user mode only", "", ""] + ["not counted: not permitted"] * 4
        self.assertEqual(column(rows, "note"), notes)
        self.assertEqual(column(rows), [1000] * 3 + [None] * 4)
        for remedy in ("only user mode", "perf_event_paranoid=1", "perf_event_paranoid=0"):
            self.assertIn(remedy, self.said)

    def test_debian_forbids_all(self):
        self.kernel.paranoia = 3
        self.refuses("paranoid is 3, which forbids all measuring", "-e", "task-clock")

    def test_another_users_process_is_not_blamed_on_kernel_mode(self):
        self.kernel.paranoia = 2
        self.kernel.open = lambda _: refuse(errno.EACCES)
        self.refuses("the process is another user's", "-e", "task-clock")


class Hybrid(Stat, MockedCase):
    """The kernel calls both events enabled for the whole 10 ms."""

    def setUp(self):
        super().setUp()
        self.flags = made_machine.hybrid(self.folder).flags

    def play(self, stay_ms, core, atom):
        """STAY_MS is by CPU. CORE and ATOM are a count, and the milliseconds that it ran."""

        def count(event):
            if (event.type, event.config) == (SOFTWARE, DUMMY):
                return 0, 10 * MS, int(stay_ms[event.cpu] * MS)
            raw, running_ms = core if event.type == RAW else atom
            return raw, 10 * MS, int(running_ms * MS)

        self.kernel.count = count

    def test_time_on_the_other_cores_invents_no_events(self):
        self.play([4, 3, 3, 0], core=(700, 7), atom=(30, 3))
        (row,) = self.stat("-e", "BR_INST_RETIRED.NEAR_CALL")
        self.assertEqual((row["value"], row["counted_percent"]), (730, 100))
        configs = {event.config for event in self.kernel.events}
        self.assertEqual(configs, {0x2C4, 0xF9C4, DUMMY})

    def test_a_shared_counter_is_scaled_to_the_time_on_its_cores(self):
        self.play([4, 4, 0, 2], core=(100, 2), atom=(30, 2))
        rows = self.stat("-e", "INST_RETIRED.ANY", "--by", "pmu")
        self.assertEqual({r["pmu"]: r["value"] for r in rows}, {"cpu_core": 400, "cpu_atom": 30})

    def test_cores_that_were_never_used_count_zero(self):
        self.play([10, 0, 0, 0], core=(700, 10), atom=(0, 0))
        rows = self.stat("-e", "INST_RETIRED.ANY,TOPDOWN_RETIRING.ALL")
        self.assertEqual(column(rows), [700, 0])
        self.assertEqual((column(rows, "note"), self.said), (["", "on cpu_atom only"], ""))

    def test_cores_that_gave_no_turn_are_not_guessed_at(self):
        self.play([5, 0, 5, 0], core=(700, 5), atom=(0, 0))
        self.assertEqual(column(self.stat("-e", "INST_RETIRED.ANY")), [None])
        self.assertEqual(column(self.stat("-e", "INST_RETIRED.ANY", "--by", "pmu")), [700, None])

    def test_but_a_brief_visit_does_not_spoil_the_count(self):
        self.play([9.75, 0, 0.25, 0], core=(3900, 9.75), atom=(0, 0))
        (row,) = self.stat("-e", "INST_RETIRED.ANY")
        self.assertEqual((row["value"], row["counted_percent"], self.said), (4000, 97.5, ""))

    def test_a_group_is_split_by_type_of_core(self):
        self.stat("-e", "{INST_RETIRED.ANY,BR_INST_RETIRED.NEAR_CALL}")
        members = [event for event in self.kernel.events if event.leader]
        self.assertEqual(len(members), 2)
        self.assertTrue(all(event.type == event.leader.type for event in members))

    @needs_perf_events
    def test_the_real_kernel_tells_where_the_command_ran(self):
        allowed = os.sched_getaffinity(0)
        if not {0, 1} <= allowed:
            self.skipTest("it needs CPUs 0 and 1")
        (self.folder / "sys/devices/cpu_core/cpus").write_text("0\n")
        (self.folder / "sys/devices/cpu_atom/cpus").write_text("1\n")
        self.kernel.open = lambda event: event.type == SOFTWARE and event.make_real()
        self.kernel.count = lambda _: (0, 2**60, 0)
        self.addCleanup(os.sched_setaffinity, 0, allowed)
        os.sched_setaffinity(0, {1})
        core, atom, clock = self.stat("-e", "INST_RETIRED.ANY,task-clock", "--by", "pmu")
        self.assertEqual(core["enabled_ns"], 0)
        self.assertAlmostEqual(atom["enabled_ns"] / clock["enabled_ns"], 1, delta=0.1)
