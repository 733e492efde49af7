"""What the tests of `collect` share: a made-up server, a mock kernel, and a reader of lines."""

import re
import subprocess
from typing import NamedTuple

import made_machine
from mock_kernel import MockedCase

PLUGIN = "[[inputs.intel_pmu]]\n"
CORE = "[[inputs.intel_pmu.core_events]]\n"
UNCORE = "[[inputs.intel_pmu.uncore_events]]\n"
NO_HOST = "[agent]\nomit_hostname = true\n"
ONE_EVENT = CORE + 'events = ["INST_RETIRED.ANY"]\ncores = ["0"]\n'


class Point(NamedTuple):
    measurement: str
    tags: dict
    fields: dict
    time: int


def split(text, delimiter):
    return re.split(rf"(?<!\\){delimiter}", text)


def unescape(text):
    return re.sub(r"\\([ ,=])", r"\1", text)


def parse(line):
    series, fields, time = split(line.removesuffix("\n"), " ")
    measurement, *tags = split(series, ",")
    return Point(
        unescape(measurement),
        dict(map(unescape, split(tag, "=")) for tag in tags),
        {key: int(value) for key, value in re.findall(r"(\w+)=(\d+)[iu]", fields)},
        int(time),
    )


def untimed(done):
    return [line.rpartition(" ")[0] for line in done.stdout.splitlines()]


def series(done):
    return [split(line, " ")[0] for line in done.stdout.splitlines()]


def points(done):
    return [parse(line) for line in done.stdout.splitlines()]


class CollectCase(MockedCase):
    def setUp(self):
        super().setUp()
        self.machine = made_machine.server(self.folder)

    def arguments(self, config):
        """Writes CONFIG, which is text or bytes, as t.conf."""
        data = config.encode() if isinstance(config, str) else config
        (self.folder / "t.conf").write_bytes(data)
        return ["collect", "--config", "t.conf", *self.machine.flags]

    def once(self, config, *flags, status=0):
        arguments = self.arguments(config)
        return self.run_program(*arguments, "--once", "--interval=1ms", *flags, status=status)

    def refusal(self, config):
        """The message with which it fails, having written nothing."""
        done = self.once(config, status=1)
        self.assertEqual(done.stdout, "")
        return done.stderr

    def start(self, config, *flags):
        """Starts it with pipes, as Telegraf does."""
        process = self.enterContext(
            subprocess.Popen(
                [self.program, *self.arguments(config), *flags],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=self.folder,
                env=self.env,
                text=True,
                bufsize=1,
            )
        )
        self.addCleanup(process.kill)
        return process
