"""`stat -e energy`, on a powercap tree that the command rewrites and on a played `power` PMU."""

import errno
import json

import made_machine
from mock_kernel import MockedCase, refuse
from program import Case
from stat_case import Stat, column, python

PACKAGE_RANGE = 262_143_328_850
RAM_RANGE = 65_712_999_613
J = 10**6
# A reading is put in place whole. With `wait`, it stays until somebody has read it.
METER = """
import ctypes, os
def show(zone, value, wait=False):
    with open("next", "w") as file:
        print(value, file=file)
    libc, IN_ACCESS = ctypes.CDLL(None), 1
    if wait:
        watch = libc.inotify_init()
        assert libc.inotify_add_watch(watch, b"next", IN_ACCESS) >= 0
    os.replace("next", f"sys/class/powercap/{zone}/energy_uj")
    if wait:
        os.read(watch, 100)
"""


def showing(readings):
    """A command that sets the counters of some zones."""
    return python(METER + "".join(f"show({z!r}, {v!r})\n" for z, v in readings.items()))


def add_zone(machine, zone, name, reading=0, limit=PACKAGE_RANGE):
    for file, value in [("name", name), ("energy_uj", reading), ("max_energy_range_uj", limit)]:
        machine.write(f"class/powercap/{zone}/{file}", value)


def joules(rows):
    return [(row["event"], row["socket"], row["value"]) for row in rows]


class Powercap(Stat, Case):
    def setUp(self):
        super().setUp()
        self.machine = made_machine.soft(self.folder)
        self.flags = self.machine.flags

    def add(self, *args):
        add_zone(self.machine, *args)

    def energy(self, readings, events="energy"):
        return self.stat("-e", events, command=showing(readings))

    def test_each_zone_wraps_at_its_own_range(self):
        self.add("intel-rapl:0", "package-1", 262_100_000_000)
        self.add("intel-rapl:0:0", "dram", 65_700_000_000, RAM_RANGE)
        self.add("intel-rapl:1", "package-0", 5)
        readings = {"intel-rapl:0": 6_671_150, "intel-rapl:0:0": 7_000_387, "intel-rapl:1": 6}
        rows = self.energy(readings)
        expected = [("energy-pkg", 0, 1e-6), ("energy-pkg", 1, 50), ("energy-ram", 1, 20)]
        self.assertEqual(joules(rows), [("energy", None, 70.000001), *expected])
        self.assertEqual((rows[2]["unit"], rows[2]["rate_unit"]), ("J", "W"))
        self.assertAlmostEqual(rows[2]["rate"], 50e9 / rows[2]["duration_ns"])

    def test_a_long_run_is_polled_so_that_no_wrap_is_missed(self):
        self.add("intel-rapl:0", "package-0", 90 * J, 100 * J)
        steps = [f"show('intel-rapl:0', {80 * J}, wait=True)", f"show('intel-rapl:0', {70 * J})"]
        rows = self.stat("-e", "energy-pkg", command=python(METER + "\n".join(steps)))
        self.assertEqual(column(rows), [180])

    def test_the_total_counts_nothing_twice(self):
        zones = {
            "intel-rapl:0": ("package-0", 10),
            "intel-rapl:0:0": ("core", 6),
            "intel-rapl:0:1": ("uncore", 1),
            "intel-rapl:1": ("psys", 25),
            "intel-rapl-mmio:0": ("package-0", 10),
        }
        self.machine.write("class/powercap/intel-rapl/enabled", 1)
        for zone, (name, _) in zones.items():
            self.add(zone, name)
        rows = self.energy({zone: used * J for zone, (_, used) in zones.items()})
        parts = [("energy-pkg", 0, 10), ("energy-cores", 0, 6), ("energy-gpu", 0, 1)]
        self.assertEqual(joules(rows), [("energy", None, 10), *parts, ("energy-psys", None, 25)])

    def test_the_platform_alone_is_the_total(self):
        self.add("intel-rapl:0", "psys")
        total = self.energy({"intel-rapl:0": 3 * J})[0]
        self.assertEqual((total["value"], total["note"]), (3, "all processes; psys"))

    def test_dies_add_up_and_perfs_names_work(self):
        self.add("intel-rapl:0", "package-0-die-0")
        self.add("intel-rapl:1", "package-0-die-1")
        rows = self.energy({"intel-rapl:0": J, "intel-rapl:1": J}, "power/energy-pkg/,energy-ram")
        self.assertEqual(joules(rows), [("power/energy-pkg/", 0, 2), ("energy-ram", None, None)])
        self.assertIn("energy-ram: this CPU has no meter for that domain", self.said)

    def test_no_meter_gives_no_figure(self):
        self.refuses("has no RAPL meter", "-e", "energy")
        self.assertIsNone(self.stat("-e", "energy,duration_time")[0]["value"])

    def test_nor_does_one_that_stands_still(self):
        self.add("intel-rapl:0", "package-0", 1234)
        self.assertEqual(column(self.energy({})), [None, None])
        self.assertIn("cannot count energy: ", self.said)

    def test_nor_one_that_fails(self):
        for reading in ("", "many", -1, PACKAGE_RANGE + 1):
            self.add("intel-rapl:0", "package-0")
            rows = self.energy({"intel-rapl:0": reading})
            self.assertEqual(column(rows, "note"), ["not counted: the meter failed"] * 2)
            self.assertEqual(column(rows), [None, None])
            self.assertIn("intel-rapl:0/energy_uj", self.said)

    def test_nor_one_that_only_root_may_read(self):
        self.add("intel-rapl:0", "package-0")
        (self.machine.sysfs / "class/powercap/intel-rapl:0/energy_uj").chmod(0)
        stat = self.start_unprivileged(
            "-e", "energy,duration_time", "--format", "json", "--", "true"
        )
        printed, said = stat.communicate()
        self.assertIn("intel-rapl:0/energy_uj: only root may read it", said)
        self.assertIsNone(json.loads(printed)[0]["value"])

    def test_each_run_has_its_own(self):
        self.add("intel-rapl:0", "package-0", J)
        reading = "int(open('sys/class/powercap/intel-rapl:0/energy_uj').read())"
        command = python(METER + f"show('intel-rapl:0', 3 * {reading})")
        (row,) = self.stat("-e", "energy-pkg", "-r", 2, command=command)
        self.assertEqual((row["min"], row["value"], row["max"]), (2, 4, 6))


class PowerPmu(Stat, MockedCase):
    def setUp(self):
        super().setUp()
        self.machine = made_machine.server(self.folder)
        self.flags = self.machine.flags
        add_zone(self.machine, "intel-rapl:0", "package-0")

    def test_it_comes_before_powercap_and_is_read_on_each_package(self):
        self.kernel.count = lambda event: (event.reads * (event.cpu + 1) * 2**31, 9, 9)
        rows = self.stat("-e", "energy")
        packages = [("energy-pkg", 0, 0.5), ("energy-pkg", 1, 1.5)]
        self.assertEqual(joules(rows), [("energy", None, 2), *packages])
        opened = [(event.config, event.tid, event.cpu, event.flags) for event in self.kernel.events]
        self.assertEqual(opened, [(2, -1, 0, set()), (2, -1, 2, set())])

    def test_powercap_stands_in_when_it_is_refused(self):
        self.kernel.open = lambda event: event.cpu and refuse(errno.EACCES)
        rows = self.stat("-e", "energy-pkg", command=showing({"intel-rapl:0": 7 * J}))
        self.assertEqual((column(rows), self.said), ([7], ""))

    def test_when_both_fail_both_remedies_are_given(self):
        self.kernel.paranoia = 2
        self.machine.write("class/powercap/intel-rapl:0/max_energy_range_uj", 0)
        self.refuses("perf_event_paranoid=0", "-e", "energy")
        self.refuses("max_energy_range_uj", "-e", "energy")

    def test_a_meter_that_stopped_gives_no_figure(self):
        self.kernel.count = lambda event: (event.reads, event.reads, 1)
        self.assertEqual(column(self.stat("-e", "energy-pkg")), [None, None])
        self.assertIn("keep its CPU online", self.said)

    def test_a_missing_scale_is_not_taken_for_one(self):
        (self.machine.sysfs / "devices/power/events/energy-pkg.scale").unlink()
        self.assertEqual(column(self.stat("-e", "energy-pkg")), [None])
        self.assertEqual(self.kernel.events, [])
