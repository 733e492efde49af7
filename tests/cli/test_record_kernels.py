"""Recording on kernels and machines other than this one. Software events stand in for a PMU's."""

import errno
import os
import struct

import made_machine
from mock_kernel import HARDWARE, SOFTWARE, Kernel, MockedCase, needs_perf_events, refuse
from record_case import PAGES, SPIN_NS, RecordCase

CYCLES, INSTRUCTIONS, CACHE_MISSES = 0, 1, 3
CPU_CLOCK, PAGE_FAULTS, DUMMY = 0, 2, 9
SAMPLE_READ, FORMAT_LOST, BUILD_ID = 1 << 4, 1 << 4, 1 << 34


class Passing(Kernel):
    """Its cycles are nanoseconds, and its instructions are page faults."""

    has_pmu, is_old = True, False

    def open(self, event):
        (bits,) = struct.unpack_from("Q", event.attr, 40)
        is_new = event.sample_type & SAMPLE_READ or event.read_format & FORMAT_LOST
        if self.is_old and (is_new or bits & BUILD_ID):
            refuse(errno.EINVAL)
        if event.type == SOFTWARE:
            event.make_real()
            return
        stand_ins = {CYCLES: CPU_CLOCK, INSTRUCTIONS: PAGE_FAULTS} if self.has_pmu else {}
        if event.config & 0xFFFFFFFF not in stand_ins:
            refuse(errno.ENOENT)
        event.make_real(SOFTWARE, stand_ins[event.config & 0xFFFFFFFF])


@needs_perf_events
class Kernels(RecordCase, MockedCase):
    make_kernel = Passing

    def setUp(self):
        super().setUp()
        self.machine.add_pmu("cpu", made_machine.CORE_FORMATS, type=4)
        if os.geteuid():
            self.kernel.paranoia = 2

    def counters(self):
        names = [self.setting(f"counter{i}") for i in range(self.setting("counter_count"))]
        return [name.removesuffix(":u") for name in names]

    def test_cycles_take_the_samples_and_carry_the_other_counters(self):
        self.record("touch spin nap", "-e", "instructions")
        self.assertEqual(self.setting("trigger"), "cycles")
        self.assertEqual(self.counters(), ["cycles", "instructions"])
        self.assertGreater(self.total("cpu_ns", "spin"), SPIN_NS / 2)
        self.assertGreater(self.total("count0", "spin"), SPIN_NS / 4)
        self.assertGreater(self.total("count1"), PAGES / 4)

    def test_the_time_by_cycles_leaves_out_the_waits(self):
        self.record("spin nap nap nap spin")
        events = self.events("sched_in", "sched_running", "sched_out", "sched_process_exit")
        on_cpu = sum(b.time_ns - a.time_ns for a, b in zip(events[::2], events[1::2], strict=True))
        self.assertLessEqual(self.total("cpu_ns"), on_cpu)

    def test_the_clock_can_be_asked_for(self):
        self.record("spin", "-e", "cpu-clock")
        self.assertEqual(self.setting("trigger"), "cpu-clock")
        self.assertNotIn(HARDWARE, {event.type for event in self.kernel.events})

    def test_without_a_pmu_the_clock_takes_over_in_silence(self):
        self.kernel.has_pmu = False
        self.assertNotIn("cycles", self.record("spin"))
        self.assertEqual((self.setting("trigger"), self.counters()), ("cpu-clock", []))

    def test_without_a_pmu_what_was_asked_for_is_missed_by_name(self):
        self.kernel.has_pmu = False
        said = self.record("touch", "-e", "instructions,cycles,page-faults")
        for name in ("instructions", "cycles"):
            self.assertRegex(said, f"cannot open {name}.*no hardware counters.*without it")
        self.assertEqual(self.counters(), ["page-faults"])

    def test_a_refused_member_is_named_and_the_rest_is_counted(self):
        said = self.record("touch spin", "-e", "cache-misses,instructions")
        self.assertRegex(said, "cannot open cache-misses.*recording without it")
        self.assertEqual(self.counters(), ["cycles", "instructions"])
        self.assertTrue(self.total("count1"))

    def test_a_group_that_was_off_the_pmu_is_told_of_and_noted(self):
        def read(event):
            words = [0, 0] + [0] * bool(event.read_format & FORMAT_LOST)
            return 8 * len(words), struct.pack(f"{len(words)}Q", *words)

        self.kernel.on_read = read
        self.assertRegex(self.record("spin"), "cycles.* had a counter for only 0% of the time")
        (gap,) = self.fields("counter_gap")
        self.assertEqual(gap["counted_ns"], 0)
        self.assertGreater(gap["missed_ns"], SPIN_NS / 2)

    def test_an_event_for_one_type_of_core_opens_only_there(self):
        cpus = sorted(os.sched_getaffinity(0))
        if cpus[:2] != [0, 1]:
            self.skipTest("it takes CPUs 0 and 1")
        self.machine = made_machine.Machine(self.folder / "two", "GenuineIntel-6-97-2")
        self.machine.write("devices/system/cpu/online", f"0-{os.cpu_count() - 1}")
        self.machine.add_pmu("cpu_core", made_machine.CORE_FORMATS, type=4, cpus="0")
        self.machine.add_pmu("cpu_atom", made_machine.CORE_FORMATS, cpus=f"1-{os.cpu_count() - 1}")
        self.assertNotIn("had a counter", self.record("spin", "-e", "cpu_core/event=1/"))
        places = {(e.cpu > 0, e.type, e.config) for e in self.kernel.events if e.type != SOFTWARE}
        cycles = {(False, HARDWARE, 4 << 32), (True, HARDWARE, 101 << 32)}
        self.assertEqual(places, cycles | {(False, 4, 1)})

    def test_an_old_kernel_samples_each_counter_and_we_find_the_build_ids(self):
        self.kernel.is_old = True
        self.record("touch spin", "-e", "page-faults/period=10/")
        own = [sample for sample in self.fields("sample") if sample["count1"]]
        self.assertEqual({(sample["cpu_ns"], sample["count0"]) for sample in own}, {(0, 0)})
        self.assertAlmostEqual(self.total("count1", "touch"), PAGES, delta=10 * os.cpu_count())
        builds = {m["path"]: m["build_id"] for m in self.fields("mapping")}
        self.assertEqual(builds[str(self.app)], "0123456789abcdef")

    def test_a_plain_user_gets_user_mode_and_the_remedy(self):
        self.kernel.paranoia = 2
        said = self.record("spin nap", "-e", "cycles:u,page-faults")
        self.assertRegex(said, "only user mode.*waits have no stacks.*perf_event_paranoid=1")
        keys = ("kernel_sampled", "wait_stacks", "counter_count", "counter0", "counter1")
        self.assertEqual(list(map(self.setting, keys)), [0, 0, 2, "cycles:u", "page-faults:u"])
        self.assertFalse(any(sample["kernel_stack"] for sample in self.fields("sample")))
        self.assertTrue(self.fields("sched_out"))

    def test_a_refusal_of_all_has_its_cause_and_leaves_nothing(self):
        for paranoia, code, cause in ((3, 0, "paranoid is 3"), (-1, errno.EPERM, "container")):
            self.kernel.paranoia = paranoia
            self.kernel.open = lambda _, code=code: refuse(code)
            self.assertIn(cause, self.record("", "--", "touch", "ran", status=125))
            self.assertFalse({"run", "ran"} & set(os.listdir(self.folder)))

    def test_an_uncore_event_is_refused(self):
        self.machine = made_machine.server(self.folder / "server")
        self.assertIn("uncore", self.record("nap", "-e", "uncore_cha_0/event=1/", status=125))
