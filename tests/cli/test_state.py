"""How `state` chooses attributes and times."""

from kernel_trace import KernelCase


class Choosing(KernelCase):
    def setUp(self):
        super().setUp()
        self.given("""
            0 cpu0 fork 1 7;  0 cpu0 fork 7 70 7 child_comm=worker;  0 cpu0 fork 1 8
            10 cpu0 switch 0 7;  10 cpu1 switch 0 8;  20 cpu0 enter read;  30 cpu0 leave read
            40 cpu1 irq 5 disk;  45 cpu1 exec 8 /bin/sh;  50 cpu0 tick""")

    def owners(self, *flags):
        rows = self.rows("state", self.trace, *flags)
        return {"/".join(row["path"].split("/")[:2]) for row in rows}

    def test_a_plain_name_takes_all_below_it_and_no_longer_name(self):
        self.assertEqual(self.owners("Threads/7"), {"Threads/7"})
        self.assertEqual(self.owners("CPUs"), {"CPUs/0", "CPUs/1"})
        self.assertEqual(self.state(40, "CPUs/*/IRQs"), {"CPUs/1/IRQs/5/disk": 1})

    def test_a_star_stays_within_one_part(self):
        self.assertEqual(self.owners("Threads/7*/Status"), {"Threads/7", "Threads/70"})
        self.assertEqual(self.owners("Threads/0*/Status"), {"Threads/0_0", "Threads/0_1"})
        self.assertEqual(
            list(self.state(40, "CPUs/1/*")), ["CPUs/1/Current_thread", "CPUs/1/Status"]
        )

    def test_a_pattern_that_matches_nothing_gets_a_hint(self):
        self.assertIn("no attribute", self.run_program("state", self.trace, "Thread/7").stderr)

    def test_a_change_holds_from_its_own_instant(self):
        instants = [word for time in (19, 20, 29, 30, 50) for word in ("--at", time)]
        rows = self.rows("state", self.trace, "Threads/7/Status", *instants)
        self.assertEqual(
            [(int(row["time_ns"]), row["value"]) for row in rows],
            [(19, "user"), (20, "syscall"), (29, "syscall"), (30, "user"), (50, "user")],
        )

    def test_intervals_are_clipped_to_the_range(self):
        self.assertEqual(
            self.history("Threads/7/Status", "--begin", 15, "--end", 30),
            [(15, 20, "user"), (20, 30, "syscall")],
        )

    def test_an_instant_outside_the_trace_is_wrong_usage(self):
        self.assertEqual(self.run_program("state", self.trace, "--at", 99, status=2).stdout, "")

    def test_filters_choose_owners(self):
        for flags, owners in [
            (("--tid", 70), {"Threads/70"}),
            (("--pid", 7), {"Threads/7", "Threads/70"}),
            (("--comm", "work*"), {"Threads/70"}),
            (("--comm", "sh"), {"Threads/8"}),
            (("--comm", "sh", "--end", 45), set()),
            (("--cpu", 1), {"CPUs/1"}),
            (("--cpu", 1, "--tid", 7), {"CPUs/1", "Threads/7"}),
        ]:
            with self.subTest(flags):
                self.assertEqual(self.owners(*flags), owners)
