"""What `collect` opens, and the lines that it writes."""

import errno
import json
import os
import subprocess

import made_machine
from collect_case import (
    CORE,
    NO_HOST,
    ONE_EVENT,
    PLUGIN,
    UNCORE,
    CollectCase,
    points,
    series,
    untimed,
)
from mock_kernel import RAW, refuse

HEAD = NO_HOST + PLUGIN
PAIR = 'events = ["INST_RETIRED.ANY", "UOPS_ISSUED.ANY"]\n'


class Core(CollectCase):
    def test_a_line_is_as_telegraf_writes_it(self):
        self.kernel.count = lambda event: (900 + event.cpu, 2000, 1000)
        done = self.once(
            '[agent]\nhostname = "app01"\n'
            + PLUGIN
            + f'event_definitions = ["{self.machine.core}"]\n'
            + CORE
            + 'events = ["inst_retired.any:u"]\ncores = ["2", "0"]\nevents_tag = "a b,c=d"\n'
        )
        tags = r"event=INST_RETIRED.ANY,events_tag=a\ b\,c\=d,host=app01"
        self.assertEqual(
            untimed(done),
            [
                f"pmu_metric,cpu=2,{tags} raw=902i,enabled=2000i,running=1000i,scaled=1804i",
                f"pmu_metric,cpu=0,{tags} raw=900i,enabled=2000i,running=1000i,scaled=1800i",
            ],
        )
        self.assertEqual(done.stderr, "")
        self.assertEqual(
            [(e.type, e.config, e.tid, e.cpu, e.flags, e.was_enabled) for e in self.kernel.events],
            [(RAW, 0xC0, -1, cpu, {"disabled", "exclude_kernel"}, True) for cpu in (2, 0)],
        )

    def test_the_host_is_this_one_by_default(self):
        self.assertEqual(points(self.once(PLUGIN + ONE_EVENT))[0].tags["host"], os.uname().nodename)

    def test_no_cores_means_those_online(self):
        self.machine.write("devices/system/cpu/online", "0-2,4-6")
        done = self.once(HEAD + CORE + 'events = ["INST_RETIRED.ANY"]')
        self.assertEqual([point.tags["cpu"] for point in points(done)], list("012456"))
        self.assertIn(
            "t.conf: line 5: CPU 3 is not online", self.refusal(HEAD + CORE + 'cores = ["2-4"]')
        )

    def test_no_events_means_all_that_are_not_deprecated(self):
        done = self.once(HEAD + CORE + 'cores = ["1"]')
        wanted = [e["EventName"] for e in made_machine.SERVER_CORE if "Deprecated" not in e]
        self.assertEqual([point.tags["event"] for point in points(done)], wanted)

    def test_repeats_count_once(self):
        done = self.once(
            HEAD + CORE + 'events = ["UOPS_ISSUED.ANY", "UOPS_ISSUED.ANY"]\ncores = ["0-1", " 1 "]'
        )
        self.assertEqual((len(points(done)), len(self.kernel.events)), (2, 2))
        self.assertIn("line 5: UOPS_ISSUED.ANY is repeated", done.stderr)
        self.assertIn("line 6: 'cores' repeats 1 number;", done.stderr)

    def test_series_that_would_overwrite_each_other_are_pointed_out(self):
        done = self.once(HEAD + CORE + 'events = ["UOPS_ISSUED.ANY:u", "UOPS_ISSUED.ANY:k"]')
        self.assertEqual(done.stderr.count("UOPS_ISSUED.ANY:k makes a second series"), 1)

    def test_only_a_precise_event_has_a_period(self):
        events = '["MEM_TRANS_RETIRED.GT_4:config1=0x20:pp", "UOPS_ISSUED.ANY", "cycles:p"]'
        self.once(HEAD + CORE + f'events = {events}\ncores = ["0"]')
        self.assertEqual(
            [(e.config1, e.precise_ip, e.period) for e in self.kernel.events],
            [(0x24, 2, 100003), (0, 0, 0), (0, 1, 2**31 - 1)],
        )

    def test_a_group_is_led_by_its_first_event_on_each_cpu(self):
        self.kernel.count = lambda event: (event.config + event.cpu, 30, 10)
        done = self.once(HEAD + CORE + PAIR + 'cores = ["0,5"]\nperf_group = true')
        first, second, third, fourth = self.kernel.events
        self.assertEqual(
            [(e.cpu, e.leader, e.flags, e.was_enabled) for e in (first, second, third, fourth)],
            [
                (0, None, {"disabled"}, True),
                (0, first, set(), False),
                (5, None, {"disabled"}, True),
                (5, third, set(), False),
            ],
        )
        self.assertEqual(
            [point.fields["scaled"] for point in points(done)],
            [3 * raw for raw in (0xC0, 0x1AE, 0xC0 + 5, 0x1AE + 5)],
        )

    def test_the_old_layout_of_a_catalogue_counts_the_same(self):
        (self.folder / "old.json").write_text(json.dumps(made_machine.SERVER_CORE))
        table = CORE + 'cores = ["0"]'
        old = self.once(HEAD + 'event_definitions = ["old.json"]\n' + table)
        count = len(self.kernel.events)
        self.assertEqual(untimed(old), untimed(self.once(HEAD + table)))
        attrs = [event.attr for event in self.kernel.events]
        self.assertEqual(attrs[:count], attrs[count:])


class Hybrid(CollectCase):
    def setUp(self):
        super().setUp()
        self.machine = made_machine.hybrid(self.folder / "hybrid")

    def test_each_cpu_has_the_encoding_of_its_type_of_core(self):
        paths = f'event_definitions = ["{self.machine.atom}", "{self.machine.core}"]\n'
        self.once(HEAD + paths + CORE + 'events = ["BR_INST_RETIRED.NEAR_CALL"]\ncores = ["1-2"]')
        self.assertEqual(
            [(e.cpu, e.type, e.config) for e in self.kernel.events],
            [(1, RAW, 0x2C4), (2, 100, 0xF9C4)],
        )

    def test_an_event_that_a_listed_cpu_lacks_is_never_dropped_in_silence(self):
        done = self.once(HEAD + CORE + PAIR + 'cores = ["1-2"]\nperf_group = true')
        self.assertEqual([len(e.members) for e in self.kernel.events if not e.leader], [2, 1])
        self.assertIn("needs the PMU cpu_core, so it counts on only 1 of the 2 cores", done.stderr)
        self.assertIn(
            "line 5: UOPS_ISSUED.ANY needs the PMU cpu_core, which none of the cores has",
            self.refusal(HEAD + CORE + PAIR + 'cores = ["2"]'),
        )


class Uncore(CollectCase):
    def test_each_box_has_a_line(self):
        done = self.once(HEAD + UNCORE + 'events = ["UNC_CHA_CLOCKTICKS"]\nsockets = ["1"]')
        line = "pmu_metric,event=UNC_CHA_CLOCKTICKS,socket=1,unit=uncore_cha_{},unit_type=cha"
        self.assertEqual(series(done), [line.format(box) for box in (0, 2, 10)])
        self.assertEqual([event.cpu for event in self.kernel.events], [2, 2, 2])

    def test_boxes_are_summed_before_they_are_scaled(self):
        counts = iter([(10, 100, 100), (20, 100, 25), (1, 7, 7), (2, 7, 7)])
        self.kernel.count = lambda event: next(counts)
        done = self.once(
            HEAD + UNCORE + 'events = ["UNC_M_CAS_COUNT.RD"]\naggregate_uncore_units = true'
        )
        start = "pmu_metric,event=UNC_M_CAS_COUNT.RD,socket="
        self.assertEqual(
            untimed(done),
            [
                start + "0,unit_type=imc raw=30i,enabled=200i,running=125i,scaled=48i",
                start + "1,unit_type=imc raw=3i,enabled=14i,running=14i,scaled=3i",
            ],
        )

    def test_the_dies_of_a_socket_make_one_series(self):
        self.machine.write("devices/uncore_upi_0/cpumask", "0-2")
        done = self.once(HEAD + UNCORE + 'events = ["UNC_UPI_TxL_FLITS.ALL_DATA"]')
        self.assertEqual(
            [(p.tags["event"], p.tags["unit_type"], p.fields["raw"]) for p in points(done)],
            [("UNC_UPI_TXL_FLITS.ALL_DATA", "upi", raw) for raw in (2000, 1000)],
        )

    def test_a_die_that_cannot_be_placed_is_not_left_out_of_the_sum(self):
        self.machine.write("devices/uncore_upi_0/cpumask", "0,99")
        config = HEAD + UNCORE + 'events = ["UNC_UPI_TxL_FLITS.ALL_DATA"]'
        self.assertIn("CPU 99, which is offline", self.refusal(config))

    def test_all_events_gives_no_sum_that_lacks_a_box(self):
        config = HEAD + UNCORE + 'sockets = ["0"]\naggregate_uncore_units = true'
        whole = untimed(self.once(config))
        first = self.kernel.events[0]
        self.kernel.open = lambda event: event.attr == first.attr and refuse(errno.EINVAL)
        self.assertEqual(untimed(self.once(config)), whole[1:])

    def test_all_events_skips_those_without_a_pmu(self):
        done = self.once(HEAD + UNCORE + 'sockets = ["0"]\naggregate_uncore_units = true')
        wanted = [event["EventName"].upper() for event in made_machine.SERVER_UNCORE[:-1]]
        self.assertEqual([point.tags["event"] for point in points(done)], wanted)
        self.assertRegex(done.stderr, "warning: .*UNC_U_EVENT_MSG.DOORBELL")


class Values(CollectCase):
    def reading(self, count, config=HEAD + ONE_EVENT, status=0):
        self.kernel.count = lambda event: count
        return self.once(config, status=status)

    def test_scaling_is_exact(self):
        done = self.reading((10**15, 3 * 10**12 + 1, 10**12))
        self.assertEqual(points(done)[0].fields["scaled"], 3000000000001000)

    def test_beyond_63_bits_takes_unsigned_fields(self):
        signed = self.reading((2**63, 3, 2))
        self.assertIn(f"raw={2**63 - 1}i,enabled=3i,running=2i,scaled={2**63 - 1}i", signed.stdout)
        self.assertIn("stops at 2^63 - 1", signed.stderr)
        config = "[[outputs.influxdb]]\ninflux_uint_support = true\n" + HEAD + ONE_EVENT
        unsigned = self.reading((2**63, 3, 2), config)
        self.assertIn(f"raw={2**63}u,enabled=3u,running=2u,scaled={3 * 2**62}u", unsigned.stdout)
        self.assertEqual(unsigned.stderr, "")

    def test_beyond_64_bits_there_is_no_line(self):
        boxes = HEAD + UNCORE + 'events = ["UNC_M_CAS_COUNT.RD"]\naggregate_uncore_units = true'
        for done in self.reading((2**63, 2, 1), status=1), self.reading((2**63, 1, 1), boxes, 1):
            self.assertEqual(done.stdout, "")
            self.assertIn("exceeds 64 bits, and is left out", done.stderr)

    def test_what_never_ran_is_not_taken_for_zero(self):
        done = self.reading((0, 5000, 0))
        self.assertIn("enabled=5000i,running=0i", done.stdout)
        self.assertRegex(done.stderr, "event=INST_RETIRED.ANY was not counted.*nmi_watchdog")

    def test_a_counter_that_fails_costs_only_its_own_lines(self):
        self.kernel.count = lambda event: None if "pinned" in event.flags else (1, 1, 1)
        events = 'events = ["INST_RETIRED.ANY:D", "UOPS_ISSUED.ANY"]\ncores = ["4"]'
        done = self.once(HEAD + CORE + events, status=1)
        self.assertEqual(series(done), ["pmu_metric,cpu=4,event=UOPS_ISSUED.ANY"])
        self.assertIn("CPU 4: INST_RETIRED.ANY:D is pinned, and lost its counter", done.stderr)
        self.assertIn("the reading lacks 1 line;", done.stderr)


class Refusals(CollectCase):
    def test_a_wrong_event_is_found_before_any_is_opened(self):
        sound = CORE + 'events = ["TOPDOWN.SLOTS"]\ncores = ["0"]\n'
        cases = [
            (CORE, '"NO_SUCH.EVENT", "INST_RETIRED.ANY"]\nperf_group = true #', "NO_SUCH.EVENT"),
            (CORE, '"INST_RETIRED.ANI"', "did you mean .*INST_RETIRED.ANY"),
            (CORE, '"ARITH.OLD"', "deprecated"),
            (CORE, '""', "no name"),
            (CORE, '"UOPS_ISSUED.ANY:cmask=256"', "cmask"),
            (CORE, '"UNC_CHA_CLOCKTICKS"', "an uncore event"),
            (UNCORE, '"INST_RETIRED.ANY"', "a core event"),
            (UNCORE, '"UNC_U_EVENT_MSG.DOORBELL"', "ubox"),
            (CORE, '"INST_RETIRED.ANY", "UOPS_ISSUED.ANY:D"]\nperf_group = true #', "is pinned"),
        ]
        for header, events, words in cases:
            with self.subTest(events):
                message = self.refusal(PLUGIN + sound + f"{header}events = [{events}]")
                self.assertRegex(message, f"^tracemill: t.conf: line 6: .*{words}")
                self.assertEqual(self.kernel.events, [])

    def test_top_down_events_need_a_group_that_slots_leads(self):
        def config(events, group):
            return f"{HEAD}{CORE}events = {json.dumps(events)}\nperf_group = {group}"

        events = ["TOPDOWN.SLOTS", "PERF_METRICS.RETIRING"]
        for wrong in (config(events, "false"), config(events[::-1], "true")):
            self.assertIn("line 5: PERF_METRICS.RETIRING counts only in a", self.refusal(wrong))
        self.assertEqual(self.kernel.events, [])
        self.assertTrue(points(self.once(config(events, "true"))))

    def test_a_refused_member_is_named(self):
        self.kernel.open = lambda event: event.leader and event.cpu and refuse(errno.EINVAL)
        self.assertRegex(
            self.refusal(HEAD + CORE + PAIR + "perf_group = true"),
            "line 5: PMU cpu of CPU 1: cannot open UOPS_ISSUED.ANY: .*split the group",
        )
        self.assertFalse(any(event.was_enabled for event in self.kernel.events))

    def test_all_events_goes_on_without_those_that_are_refused(self):
        whole = points(self.once(HEAD + CORE))
        self.kernel.open = lambda event: event.config == 0x1AE and refuse(errno.ENXIO)
        done = self.once(HEAD + CORE)
        wanted = [p.tags for p in whole if p.tags["event"] != "UOPS_ISSUED.ANY"]
        self.assertEqual([point.tags for point in points(done)], wanted)
        self.assertRegex(done.stderr, r"\A.*UOPS_ISSUED.ANY is left out: .*virtual machines.*\n\Z")
        self.assertIn("cannot open UOPS", self.refusal(HEAD + CORE + "perf_group = true"))

    def test_a_lack_of_privilege_has_its_remedy(self):
        self.kernel.paranoia = 2
        for table in (ONE_EVENT, CORE):
            self.assertRegex(self.refusal(HEAD + table), "is 2, .*paranoid=0.*CAP_PERFMON")

    def test_without_a_pmu_software_events_still_count(self):
        (self.machine.sysfs / "bus/event_source/devices/cpu").unlink()
        self.assertIn("no hardware counters", self.refusal(HEAD + ONE_EVENT))
        self.assertIn("no hardware counters", self.refusal(HEAD + CORE))
        done = self.once(HEAD + CORE + 'events = ["page-faults"]\ncores = ["0"]')
        self.assertEqual(series(done), ["pmu_metric,cpu=0,event=PAGE-FAULTS"])

    def test_all_of_no_events_is_an_error(self):
        config = HEAD + f'event_definitions = ["{self.machine.core}"]\n' + UNCORE
        self.assertRegex(self.refusal(config), "line 5: .*uncore")

    def under_limit(self, option):
        """All 9 events on 8 CPUs, with 40 descriptors."""
        shell = ["sh", "-c", f'ulimit {option} 40 && exec "$@"', "sh", self.program]
        return subprocess.run(
            [*shell, *self.arguments(HEAD + CORE), "--once", "--interval=1ms"],
            cwd=self.folder,
            env=self.env,
            capture_output=True,
            text=True,
            check=False,
        )

    def test_the_soft_limit_on_descriptors_is_raised(self):
        self.assertEqual(len(points(self.under_limit("-Sn"))), 72)

    def test_the_hard_limit_is_checked_first(self):
        done = self.under_limit("-n")
        self.assertEqual((done.returncode, self.kernel.events), (1, []))
        self.assertRegex(done.stderr, "need 72 descriptors, but the hard limit .* is 40")
