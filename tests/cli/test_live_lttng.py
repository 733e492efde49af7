"""Follows a real user-space recording, through daemons of the test's own, on loopback."""

import contextlib
import os
import re
import shutil
import socket
import subprocess
import threading
import time
import unittest

from program import NOBODY, ROOT, Case

UNPACKED = ROOT / "build-lttng-tools" / "usr"  # by `scripts/setup extra`
HAS_TOOLS = UNPACKED.exists() and shutil.which("babeltrace2") and shutil.which("cc")
NO_GROUP = "--group=no-such-group"  # members of `tracing` would be sent to the system's daemon

# It emits so many events of each of two kinds, and then waits for its input to end.
TRACED = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <lttng/tracef.h>
#include <lttng/tracelog.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/**
 * LTTng has no setting that keeps a program from the system's session daemon.
 * But it leaves that one alone if it cannot open its wake-up page, whose name has no UID.
 */
int shm_open(const char *name, int flags, mode_t mode)
{
    const char *last_dash = strrchr(name, '-');
    if (last_dash == name + strlen("/lttng-ust-wait")) {
        errno = EACCES;
        return -1;
    }
    int (*next)(const char *, int, mode_t) = dlsym(RTLD_NEXT, "shm_open");
    return next(name, flags, mode);
}

int main(int argc, char **argv)
{
    long count = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    for (long i = 0; i < count; i++) {
        lttng_ust_tracef("step %ld", i);
        lttng_ust_tracelog(LTTNG_UST_TRACEPOINT_LOGLEVEL_INFO, "note %ld", i);
    }
    return getchar() != EOF;
}
"""


def free_ports(count):
    with contextlib.ExitStack() as stack:
        servers = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [server.getsockname()[1] for server in servers]


@unittest.skipUnless(HAS_TOOLS, "LTTng or babeltrace2 is missing; run scripts/setup extra")
class RealRelay(Case):
    def setUp(self):
        super().setUp()
        (self.folder / "traced.c").write_text(TRACED)
        build = self.spawn("cc", "traced.c", "-o", "traced", "-llttng-ust", "-ldl")
        if said := build.communicate()[1]:
            self.skipTest(f"cannot build a traced program; run scripts/setup extra: {said}")
        shutil.copytree(UNPACKED, self.folder / "usr", ignore=shutil.ignore_patterns("share"))
        (self.folder / "no-sessions").mkdir()
        self.owner = {
            "env": {
                "HOME": str(self.folder),
                "LTTNG_HOME": str(self.folder),
                "LTTNG_CONSUMERD64_BIN": str(next(self.folder.rglob("lttng-consumerd"))),
                "LTTNG_UST_REGISTER_TIMEOUT": "60000",
            }
        }
        if not os.getuid():  # root's daemon would be the system's, whatever its LTTNG_HOME
            try:
                os.chown(self.folder, NOBODY, NOBODY)
            except OSError as error:
                self.skipTest(f"cannot run as nobody: {error}")
            self.owner |= {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        self.start_daemons()

    def start_daemons(self):
        control, data, live, agent = free_ports(4)
        self.relay = self.start_daemon(
            "lttng-relayd",
            f"--control-port=tcp://127.0.0.1:{control}",
            f"--data-port=tcp://127.0.0.1:{data}",
            f"--live-port=tcp://127.0.0.1:{live}",
            f"--output={self.folder}/traces",
        )
        self.start_daemon(
            "lttng-sessiond", "--no-kernel", f"--agent-tcp-port={agent}", "--load=no-sessions"
        )
        self.address = f"net://127.0.0.1:{live}"
        self.wait_until(lambda: self.succeeds(self.program, "events", self.address))
        self.wait_until(
            lambda: self.succeeds("usr/bin/lttng", NO_GROUP, "-n", "list", **self.owner)
        )
        self.lttng("create", "demo", "--live=50000", f"--set-url=net://127.0.0.1:{control}:{data}")

    def start_daemon(self, name, *flags):
        quiet = dict.fromkeys(["stdout", "stderr"], subprocess.DEVNULL)
        daemon = self.spawn(f"usr/bin/{name}", NO_GROUP, *flags, **quiet, **self.owner)
        self.addCleanup(daemon.wait, 60)
        self.addCleanup(daemon.terminate)  # so that it ends its own children
        return daemon

    def succeeds(self, *words, **options):
        process = self.spawn(*words, **options)
        self.said = process.communicate(timeout=60)[1]
        return not process.returncode

    def wait_until(self, is_done):
        deadline = time.monotonic() + 60
        while not is_done():
            self.assertLess(time.monotonic(), deadline, self.said)
            time.sleep(0.02)

    def lttng(self, *args):
        is_done = self.succeeds("usr/bin/lttng", NO_GROUP, "--no-sessiond", *args, **self.owner)
        self.assertTrue(is_done, self.said)

    def watch(self, viewer, count, line_count):
        """The program lives until it is seen: the relay forgets the streams of one that ends."""
        traced = self.spawn("./traced", count, **self.owner)
        lines = [viewer.stdout.readline() for _ in range(line_count)]
        traced.communicate(timeout=60)
        return lines

    def record(self, *channel_flags):
        self.lttng("enable-channel", "--userspace", "c", *channel_flags)
        self.lttng("add-context", "--userspace", "--channel=c", "--type=vtid")
        self.enable("lttng_ust_tracef:*")
        self.lttng("start")

    def enable(self, name):
        self.lttng("enable-event", "--userspace", "--channel=c", name)

    def follow(self, *flags, **options):
        [session] = self.rows("events", self.address)
        words = self.program, "events", session["url"], "--format=babeltrace", *flags
        viewer = self.spawn(*words, **options)
        watchdog = threading.Timer(60, viewer.kill)  # so that no read waits for ever
        watchdog.start()
        self.addCleanup(watchdog.cancel)
        self.wait_until(lambda: self.rows("events", self.address)[0]["viewers"])
        return viewer

    def babeltrace(self):
        words = "babeltrace2", "--clock-seconds", "--no-delta", "--color=never", "traces"
        return self.spawn(*words).communicate(timeout=60)

    def check_growing_session(self, buffers):
        self.record(buffers)
        viewer = self.follow()
        lines = self.watch(viewer, 3, 3)
        self.enable("lttng_ust_tracelog:*")
        lines += self.watch(viewer, 200, 400) + self.watch(viewer, 1, 2)
        self.lttng("destroy")
        self.assertEqual(viewer.stdout.read(), "")
        said = viewer.stderr.read()
        self.assertEqual(viewer.wait(), 0, said)
        self.assertEqual(lines, self.babeltrace()[0].splitlines(keepends=True))
        return said

    def test_new_metadata(self):
        self.assertEqual(self.check_growing_session("--buffers-uid"), "")

    def test_new_streams(self):
        [warning] = self.check_growing_session("--buffers-pid").splitlines()
        self.assertIn("a very short process can be missed", warning)

    def test_the_past_and_its_losses(self):
        self.record("--subbuf-size=4096", "--num-subbuf=2")
        self.assertTrue(self.succeeds("./traced", 100_000, **self.owner), self.said)
        with open(self.folder / "out", "w") as out, open(self.folder / "said", "w") as said:
            viewer = self.follow("--begin=0", stdout=out, stderr=said)
        self.lttng("destroy")
        self.assertEqual(viewer.wait(60), 0)
        text = (self.folder / "out").read_text()
        self.assertTrue(text == self.babeltrace()[0])
        counts = re.findall(r"([\d,]+) events? discarded", (self.folder / "said").read_text())
        lost = sum(int(count.replace(",", "")) for count in counts)
        self.assertEqual(text.count("\n") + lost, 100_000)

    def test_a_relay_that_dies(self):
        self.record()
        viewer = self.follow()
        last = self.watch(viewer, 2, 2)[-1]
        self.relay.kill()
        self.assertEqual(viewer.wait(60), 1)
        self.assertIn(f"received 2 events, up to {last[1 : last.index(']')]}", viewer.stderr.read())
