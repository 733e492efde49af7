"""The logs that perf stat and Oaklean's Windows sensor write."""

import gzip

from energy_logs import EnergyCase

SHARED = {"a": 2.5, "b": 1.5}
HEAD = "# started on Mon Jun 16 10:00:00 2025\n\n"


def perf_lines(readings, separator="|", point="."):
    """Each reading is a tenth of a second, and has a value for each (event, place)."""
    return [
        separator.join(
            [f"{tenth / 10:16.9f}", *place, f"{value:.2f}".replace(".", point), "Joules"]
            + [f"power/energy-{event}/", "100000000", f"100{point}00", "", ""]
        )
        + "\n"
        for tenth, reading in enumerate(readings, 1)
        for (event, *place), value in reading.items()
    ]


READINGS = [{("cores",): 1, ("ram",): 0.1}, {("cores",): 3, ("ram",): 0.5}]
LINES = perf_lines(READINGS)
PERF = HEAD + "".join(LINES)
PLAIN = """\
#           time             counts unit events
     0.100000000           1,000.00 Joules power/energy-cores/
     0.100000000               1.83 msec task-clock      #    0.018 CPUs utilized
     0.200000000           3,000.00 Joules power/energy-cores/       (50.00%)
     0.200000000    <not supported>      cycles
"""
SUMMARY = """
 Performance counter stats for 'system wide':

          4,000.00 Joules power/energy-cores/

       0.200000000 seconds time elapsed
"""
WINDOWS = """\
800,5|CPU Package|99|CPU Cores|4|GPU Power|4900,4
900,5|CPU Package|10|CPU Cores|4,1|GPU Power|0
1000,5|CPU Package|3,0E+01|CPU Cores|4,2|GPU Power|0
"""


class PerfStat(EnergyCase):
    def test_any_separator_and_decimal_sign(self):
        for separator in ("|", ",", ";", "\t", " ", "::"):
            for point in ".,":
                with self.subTest(separator=separator, point=point):
                    log = HEAD + "".join(perf_lines(READINGS, separator, point))
                    self.assertEqual(self.joules(log), SHARED)
        self.assertEqual(self.joules(PERF, measure="ram_energy"), {"a": 0.35, "b": 0.25})
        self.assertIn("count from its own start", self.said_of(PERF))

    def test_the_plain_form_with_marks_between_thousands(self):
        for number in ("{},000.00", "{}.000,00", "{}'000.00", "{}\u202f000,00", "{}000.00"):
            log = PLAIN.replace("1,000.00", number.format(1)).replace("3,000.00", number.format(3))
            self.assertEqual(self.joules(log), {"a": 2500, "b": 1500}, number)

    def test_sockets_add_up(self):
        readings = [
            {("cores", "S0", "8"): joules * 0.75, ("cores", "S1", "8"): joules * 0.25}
            for joules in (1, 3)
        ]
        for separator in "|,":
            for point in ".,":
                self.assertEqual(
                    self.joules("".join(perf_lines(readings, separator, point))), SHARED
                )

    def test_the_package_stands_in_for_the_cores_and_is_never_added_to_them(self):
        both = "".join(perf_lines([{("pkg",): 9, ("cores",): j, ("psys",): 20} for j in (1, 3)]))
        self.assertEqual(self.joules(both), SHARED)
        self.assertIn("energy-pkg, which includes it, is left out", self.said_of(both))
        package = "".join(perf_lines([{("pkg",): j, ("cores",): 0} for j in (1, 3)]))
        self.assertEqual(self.joules(package), SHARED)
        self.assertIn("the whole package", self.said_of(package))

    def test_summaries_and_the_programs_output_are_passed_over(self):
        self.assertEqual(self.joules(PLAIN + SUMMARY), {"a": 2500, "b": 1500})
        summary = "         summary|4.00|Joules|power/energy-cores/|200000000|100.00||\n"
        log = "".join([*LINES[:2], "listening\n", "3.14 is pi\n", *LINES[2:], summary])
        self.assertEqual(self.joules(log), SHARED)

    def test_as_people_save_it(self):
        for data in (
            PERF.replace("\n", "\r\n").encode("utf-8-sig"),
            PERF.encode("utf-16"),
            PERF.upper().rstrip().encode(),
            gzip.compress(PERF.encode()),
        ):
            self.assertEqual(self.joules(data), SHARED)

    def test_what_perf_did_not_count(self):
        log = PERF.replace("3.00", "<not counted>")
        self.assertEqual(self.joules(log), {"a": 1})
        self.assertIn("perf did not count 1 reading", self.said_of(log))
        log = PERF.replace("0.10|", "<not supported>|").replace("0.50|", "<not supported>|")
        self.assertIn("no ram_energy was measured", self.refusal_of(log, "--measure", "ram_energy"))

    def test_a_bad_interval_is_an_error_or_is_skipped(self):
        cases = [
            (PERF.replace("3.00", "3.x0"), 5, "no number of joules"),
            (PERF.replace("3.00", "-3.00"), 5, "no number of joules"),
            (PERF.replace("3.00", "3,000.00"), 5, "no number of joules"),
            (PERF.replace("3.00|Joules", "3|"), 5, "no number of joules"),
            (HEAD + "".join(LINES[:3]), 5, "fewer readings"),
            (HEAD + "".join(LINES[:2]) + LINES[2][:25], 5, "fewer readings"),
            (PERF + LINES[2], 7, "more readings"),
        ]
        for log, line, cause in cases:
            with self.subTest(log):
                self.assertRegex(self.refusal_of(log), f"log: line {line}: .*{cause}.*--salvage")
                self.assertEqual(self.joules(log, "--salvage"), {"a": 1})

    def test_an_odd_first_interval_does_not_spoil_all_others(self):
        log = "".join(perf_lines([{("cores",): 1, ("ram",): 1}] * 4)[1:])
        self.assertIn("more readings", self.refusal_of(log))
        self.assertEqual(self.joules(log, "--salvage"), {"[unattributed]": 2})

    def test_two_runs_in_one_file(self):
        for log in (PERF + PERF, PLAIN + SUMMARY + PERF):
            self.assertIn("its time lies before that of an earlier line", self.refusal_of(log))

    def test_forms_with_no_times_name_the_flag(self):
        for log in (
            SUMMARY,
            "4.00,Joules,power/energy-cores/,200000000,100.00,,\n",
            '{"interval" : 0.100000000, "unit" : "Joules", "event" : "power/energy-pkg/"}\n',
        ):
            self.assertIn("run perf stat with -I 100", self.refusal_of(log))


class WindowsSensor(EnergyCase):
    def test_power_holds_since_the_line_before(self):
        for log in (WINDOWS, WINDOWS.replace(",", "."), WINDOWS.replace("\n", "\r\n \r\n")):
            self.assertEqual(self.joules(log), SHARED)
        self.assertEqual(self.joules(WINDOWS.encode("utf-16")), SHARED)

    def test_packages_add_up(self):
        log = WINDOWS.replace("|GPU", "|CPU Package|10|GPU")
        self.assertEqual(self.joules(log), {"a": 4, "b": 2})

    def test_a_spreadsheets_separator_is_refused_with_the_right_one(self):
        self.assertIn("MILLISECONDS|NAME|WATTS", self.refusal_of(WINDOWS.replace("|", ";")))

    def test_the_gpu_alone_is_no_energy_of_ours(self):
        self.assertIn("no energy of the CPU", self.refusal_of("0|GPU Power|5\n200|GPU Power|5\n"))

    def test_a_bad_line_is_an_error_or_is_skipped(self):
        start = WINDOWS[: WINDOWS.index("1000,5")]
        cases = [
            ("1000,5|CPU Package|3", "fewer sensors"),
            ("1000,5|CPU Pack", "a sensor has no value"),
            ("1000,5|CPU Package|NaN|CPU Cores|4|GPU Power|0", "no number of watts"),
            ("1000,5|CPU Pakkage|30|CPU Cores|4|GPU Power|0", "other CPU packages"),
            ("850|CPU Package|30|CPU Cores|4|GPU Power|0", "lies before"),
            ("Unhandled exception", "does not start with a time"),
        ]
        for line, cause in cases:
            with self.subTest(line):
                self.assertRegex(
                    self.refusal_of(start + line), f"log: line 3: .*{cause}.*--salvage"
                )
                self.assertEqual(self.joules(start + line, "--salvage"), {"a": 1})
