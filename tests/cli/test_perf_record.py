"""Real recordings of a child process, beside what perf itself reads in them."""

import shutil
import subprocess
from collections import Counter

from perf_file import PerfCase

SOURCE = """
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#define APART __attribute__((noinline))
volatile unsigned sink;
static long used_ms(void)
{
	struct timespec now;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}
static inline __attribute__((always_inline)) void step(void)
{
	for (int i = 0; i < 100000; i++)
		sink += i;
}
APART void spin(void) { for (long end = used_ms() + 30; used_ms() < end;) step(); }
APART void descend(int depth) { depth ? descend(depth - 1) : spin(); sink++; }
APART void in_child(void) { spin(); sink++; }
APART void on_signal(int number) { spin(); sink += number; }
APART void *in_thread(void *unused) { spin(); return unused; }
int main(void)
{
	if (!fork()) {
		in_child();
		return 0;
	}
	pthread_t thread;
	pthread_create(&thread, 0, in_thread, 0);
	descend(2);
	signal(SIGUSR1, on_signal);
	raise(SIGUSR1);
	pthread_join(thread, 0);
	wait(0);
}
"""
OWN = {"main", "step", "spin", "descend", "in_child", "on_signal", "in_thread"}
EXPECTED = {"main;descend;descend;descend;spin", "main;in_child;spin", "in_thread;spin"}
# So few samples fit in perf's buffer, and none is lost on a busy machine.
CLOCK = ("--no-bpf-event", "--event", "cpu-clock/period=4000000/u")


def own_part(functions):
    return ";".join(function for function in functions if function in OWN)


class Record(PerfCase):
    def setUp(self):
        super().setUp()
        if not shutil.which("perf"):
            self.skipTest("perf is not installed")
        trial = ["perf", "record", *CLOCK, "-g", "--no-buildid", "--output", "trial.data", "true"]
        done = subprocess.run(trial, cwd=self.folder, env=self.env, capture_output=True, text=True)
        if done.returncode:
            self.skipTest(f"perf cannot record here: {done.stderr[:100]!r}")

    def build(self, *flags):
        self.put("app.c", SOURCE)
        self.tool("cc", "-O1", "-g", "-pthread", *flags, "app.c", "-o", "app")

    def record(self, *flags):
        self.tool("perf", "record", "--output=perf.data", *flags, "./app")

    def ours(self, *flags):
        """The weights of stacks, cut down to the program's own functions."""
        stacks = Counter()
        for stack, weight in self.folded("perf.data", *flags).items():
            stacks[own_part(stack.split(";"))] += weight
        return stacks

    def theirs(self, event="cpu-clock"):
        stacks = Counter()
        text = self.tool(
            "perf", "script", "-i", "perf.data", "--no-inline", "-Fperiod,event,ip,sym"
        )
        for block in text.strip().split("\n\n"):
            head, *frames = (line.split() for line in block.strip().splitlines())
            if head[1].startswith(event):
                stacks[own_part(frame[1] for frame in reversed(frames))] += int(head[0])
        return stacks

    def test_frame_pointers_in_each_layout(self):
        self.build("-fno-omit-frame-pointer")
        for flags in ((), ("--compression-level",), ("--buildid-mmap",), ("--overwrite",)):
            with self.subTest(flags):
                self.record(*CLOCK, *flags, "-g")
                ours = self.ours("--no-inline")
                self.assertEqual(ours, self.theirs())
                self.assertLessEqual(EXPECTED, set(ours))

    def test_a_pipe(self):
        self.build("-fno-omit-frame-pointer", "-no-pie")
        self.tool("sh", "-c", f"perf record {' '.join(CLOCK)} -g --output - ./app >perf.data")
        self.assertEqual(self.ours("--no-inline"), self.theirs())
        self.assertIn("main;in_child;spin;step", self.ours())

    def test_two_events(self):
        self.build("-fno-omit-frame-pointer")
        self.record(*CLOCK, "--event", "page-faults/period=3/u", "-g")
        for event in ("cpu-clock", "page-faults"):
            self.assertEqual(self.ours("--no-inline", "--measure", event), self.theirs(event))

    def test_dwarf_through_the_c_library_and_a_signal(self):
        self.build("-fomit-frame-pointer")
        self.record(*CLOCK, "--call-graph", "dwarf,16384")
        ours = self.ours("--no-inline")
        self.assertEqual(ours.total(), self.theirs().total())
        spinning = {stack for stack in ours if stack.endswith("spin")}
        self.assertEqual(spinning, EXPECTED | {"main;on_signal;spin"})

    def test_a_program_that_was_rebuilt_is_found_in_perf_s_cache(self):
        self.build("-fno-omit-frame-pointer")
        self.record(*CLOCK, "-g")
        before = self.ours()
        self.build("-O0")
        self.assertEqual(self.ours(), before)
        shutil.rmtree(self.folder / ".debug")
        self.assertEqual(list(self.ours()), [""])
        self.assertIn("app is not used, since it has another build ID", self.warnings)
