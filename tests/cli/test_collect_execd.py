"""When `collect` gathers and stops: by its own clock, and as the child of Telegraf's execd."""

import signal
import threading
import time

from collect_case import CORE, ONE_EVENT, PLUGIN, CollectCase, parse, points, untimed

SECOND = 10**9


def next_point(process):
    return parse(process.stdout.readline())


class Running(CollectCase):
    def setUp(self):
        super().setUp()
        self.has_opened = threading.Event()
        self.kernel.open = lambda event: self.has_opened.set()

    def test_a_line_asks_for_a_reading_and_the_end_of_input_stops(self):
        config = '[agent]\ninterval = "10s"\n' + PLUGIN + ONE_EVENT
        process = self.start(config, "--execd", "STDIN")
        for total in (1000, 2000, 3000):
            before = time.time_ns()
            process.stdin.write("\n")
            point = next_point(process)
            self.assertEqual(point.fields["raw"], total)
            self.assertTrue(before <= point.time <= time.time_ns())
        self.assertEqual((*process.communicate(), process.returncode), ("", "", 0))

    def test_lines_that_came_early_are_all_answered(self):
        arguments = self.arguments(PLUGIN + ONE_EVENT)
        done = self.run_program(*arguments, "--execd=stdin", stdin="\n\r\nany text\nunfinished")
        self.assertEqual([point.fields["raw"] for point in points(done)], [1000, 2000, 3000])

    def test_each_signal_that_telegraf_can_send(self):
        for name in ("SIGHUP", "SIGUSR1", "SIGUSR2"):
            with self.subTest(name):
                self.has_opened.clear()
                process = self.start(PLUGIN + ONE_EVENT, "--execd", name)
                self.assertTrue(self.has_opened.wait(60))
                process.stdin.write("\n")
                for total in (1000, 2000):
                    process.send_signal(signal.Signals[name])
                    self.assertEqual(next_point(process).fields["raw"], total)
                self.assertEqual((*process.communicate(), process.returncode), ("", "", 0))

    def test_with_no_signal_it_keeps_its_own_time(self):
        process = self.start(PLUGIN + 'interval = "5ms"\n' + ONE_EVENT, "--execd", "none")
        self.assertEqual([next_point(process).fields["raw"] for _ in range(3)], [1000, 2000, 3000])
        self.assertEqual((process.communicate()[1], process.returncode), ("", 0))

    def test_telegraf_adds_its_own_tags_and_gets_unsigned_fields(self):
        config = '[global_tags]\nrack = "r"\n' + PLUGIN + 'tags.own = "o"\n' + ONE_EVENT
        self.kernel.count = lambda event: (1, 4, 2)
        done = self.run_program(*self.arguments(config), "--execd=STDIN", stdin="\n")
        fields = "raw=1u,enabled=4u,running=2u,scaled=2u"
        self.assertEqual(untimed(done), [f"pmu_metric,cpu=0,event=INST_RETIRED.ANY,own=o {fields}"])

    def test_a_warning_has_its_level_and_comes_once(self):
        self.kernel.count = lambda event: None if event.reads < 3 else (7, 1, 1)
        config = PLUGIN + 'interval = "1m"\n' + ONE_EVENT
        done = self.run_program(*self.arguments(config), "--execd=STDIN", stdin="\n\n\n")
        self.assertEqual([point.fields["raw"] for point in points(done)], [7])
        self.assertRegex(done.stderr, r"\AW! .*whenever Telegraf signals.*\nW! .*lost its.*\n\Z")

    def test_alone_it_runs_until_a_signal(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            process = self.start('[agent]\ninterval = "2ms"\n' + PLUGIN + CORE)
            process.stdin.close()
            first = process.stdout.readline()
            process.send_signal(number)
            lines = [first, *process.stdout]
            self.assertEqual((process.wait(), len(lines) % 72, lines[-1][-1]), (0, 0, "\n"))

    def test_it_stops_when_its_reader_leaves(self):
        process = self.start(PLUGIN + ONE_EVENT, "--interval=1ms")
        process.stdout.close()
        self.assertEqual((process.wait(), process.stderr.read()), (0, ""))

    def test_each_plugin_has_its_own_interval(self):
        slow = PLUGIN + 'name_override = "slow"\n' + ONE_EVENT
        fast = PLUGIN + 'interval = "0.002s"\nprecision = "1ms"\n' + ONE_EVENT
        process = self.start('[agent]\ninterval = "1d2h"\nround_interval = false\n' + slow + fast)
        for point in (next_point(process) for _ in range(5)):
            self.assertEqual((point.measurement, point.time % 10**6), ("pmu_metric", 0))

    def test_a_single_reading_that_is_interrupted_is_given_at_once(self):
        process = self.start(PLUGIN + "interval = 3600\n" + ONE_EVENT, "--once")
        self.assertTrue(self.has_opened.wait(60))
        process.send_signal(signal.SIGINT)
        self.assertEqual(next_point(process).time % SECOND, 0)
        self.assertEqual((*process.communicate(), process.returncode), ("", "", 0))
