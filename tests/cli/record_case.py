"""Records a small program, whose arguments are the steps that it takes."""

import subprocess
import tempfile
from collections import namedtuple
from pathlib import Path

from made_machine import Machine
from program import Case

SPIN_NS = 60_000_000
PAGES = 4000
SOURCE = r"""
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
volatile unsigned sink;
long used_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}
void spin(void)
{
	for (long end = used_ns() + SPIN_NS; used_ns() < end;)
		for (int i = 0; i < 100000; i++)
			sink += i;
}
void descend(int depth) { depth ? descend(depth - 1) : spin(); }
void touch(void)
{
	long page = getpagesize();
	char *memory = mmap(0, PAGES * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	madvise(memory, PAGES * page, MADV_NOHUGEPAGE);
	for (int i = 0; i < PAGES; i++)
		memory[i * page] = 1;
}
void compile(const char *line)
{
	char path[64];
	sprintf(path, "/tmp/perf-%d.map", getpid());
	mmap(0, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	FILE *map = fopen(path, "a");
	fputs(line, map);
	fclose(map);
}
void *take(void *steps)
{
	for (char **step = steps; *step; step++) {
		pthread_t thread;
#define ON(name) else if (!strcmp(*step, name))
		if (0);
		ON("spin") spin();
		ON("descend") descend(atoi(*++step));
		ON("touch") touch();
		ON("nap") usleep(30000);
		ON("say") printf("%d\n", getpid()), fflush(stdout);
		ON("listen") getchar();
		ON("rename") prctl(PR_SET_NAME, *++step);
		ON("compile") compile(*++step);
		ON("signal") kill(getppid(), atoi(*++step));
		ON("exit") exit(atoi(*++step));
		ON("exec") execv("/proc/self/exe", step);
		// The new thread or process takes the remaining steps.
		ON("thread") {
			pthread_create(&thread, 0, take, step + 1);
			return pthread_join(thread, 0), NULL;
		}
		ON("fork") { if (fork()) return wait(0), NULL; }
		else abort();
	}
	return 0;
}
int main(int argc, char **argv) { take(argv + 1); }
"""

Event = namedtuple("Event", "time_ns cpu name fields")


def number(value):
    """JSON has addresses as strings."""
    return int(value, 0) if isinstance(value, str) else value


class RecordCase(Case):
    """The recording is `run`. Its machine has no PMU and no RAPL, until a test adds them."""

    @classmethod
    def setUpClass(cls):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory())).resolve()
        folder.chmod(0o755)
        cls.app = folder / "app"
        flags = ["-O0", "-no-pie", "-pthread", f"-DSPIN_NS={SPIN_NS}", f"-DPAGES={PAGES}"]
        flags += ["-Wl,--build-id=0x0123456789abcdef", "-o", cls.app]
        subprocess.run(["cc", "-xc", "-", *flags], input=SOURCE, text=True, check=True)
        table = subprocess.check_output(["nm", "--print-size", cls.app], text=True)
        cls.functions = {
            words[3]: range(int(words[0], 16), int(words[0], 16) + int(words[1], 16))
            for words in map(str.split, table.splitlines())
            if len(words) == 4 and words[2] == "T"
        }

    def setUp(self):
        super().setUp()
        self.machine = Machine(self.folder, "GenuineIntel-6-8F-8")
        self.env.pop("NODE_OPTIONS", None)

    def words(self, steps, flags):
        command = ["--", self.app, *steps.split(" ")] if steps else []
        return ["record", "-o", "run", "--sysfs", self.machine.sysfs, *flags, *command]

    def record(self, steps, *flags, status=0):
        """Returns what it said."""
        return self.run_program(*self.words(steps, flags), status=status).stderr

    def start(self, steps, *flags):
        return self.spawn(self.program, *self.words(steps, flags))

    def events(self, *names):
        flags = [word for name in names for word in ("--name", name)]
        return [
            Event(int(row["time_ns"]), row["cpu"], row["name"], row["fields"])
            for row in self.rows("events", "run", *flags)
        ]

    def fields(self, name):
        return [event.fields for event in self.events(name)]

    def setting(self, key):
        """A value of the metadata's environment, or None."""
        for line in (self.folder / "run/metadata").read_text().splitlines():
            name, _, value = line.strip().partition(" = ")
            if name == key:
                return value[1:-2] if value.startswith('"') else int(value[:-1])
        return None

    def stack(self, fields):
        """The program's own functions in a stack, the outermost first."""
        addresses = [number(address) for address in reversed(fields["user_stack"])]
        return ";".join(
            name
            for address in addresses
            for name, span in self.functions.items()
            if address in span
        )

    def total(self, field, function=""):
        return sum(s[field] for s in self.fields("sample") if self.stack(s).endswith(function))
