"""A file that is cut, spoilt, or shrinks while it is read, gets an answer or a message.

For each specimen, a round takes one command and each kind of damage once, some with --salvage and
some without. $TRACEMILL_ROUNDS says how many rounds there are.
"""

import http.client
import json
import os
import random
import re
import resource
import shutil
import signal
import subprocess
import unittest
from urllib.parse import urlsplit

from mock_kernel import MockedCase
from program import PROGRAM, ROOT
from specimens import CORPUS, COVERED, SPECIMENS
from test_perf_symbols import BinaryCase

ROUNDS = int(os.environ.get("TRACEMILL_ROUNDS", "1"))
SHRINKER = PROGRAM.parent / "tests" / "cli" / "libshrink.so"
CPU_SECONDS, MEGABYTES = 20, 4000
IS_SANITIZED = b"__asan_init" in PROGRAM.read_bytes()

# Fuzz targets that read no file of their own.
NOT_FILES = {
    *("event_list", "query", "threshold"),  # arguments
    *("live", "ring_record", "view_request"),  # sockets and the kernel
    *("oak_export", "stacks_export"),  # writers
}
EXTREMES = [0, 1, 2**15, 2**16 - 1, 2**31 - 1, 2**31, 2**32 - 1, 2**53, 2**63 - 1, 2**63, 2**64 - 1]


def place_in(data, chance):
    """Padding is seldom chosen."""
    places = [chance.randrange(len(data)) for _ in range(4)]
    return next((at for at in places if any(data[max(at - 4, 0) : at + 4])), places[0])


def spoil(data, chance):
    data = bytearray(data)
    for _ in range(chance.choice([1, 1, 2, 5])):
        at, size = place_in(data, chance), chance.choice([1, 2, 4, 8, 64])
        extreme, numbers = chance.choice(EXTREMES), list(re.finditer(rb"\d+", data))
        match chance.randrange(7):
            case 0 | 1 if numbers and data.isascii():
                number = chance.choice(numbers)
                data[number.start() : number.end()] = b"%d" % (extreme * chance.choice([1, 1, -1]))
            case 0 | 2:
                data[at] ^= 1 << chance.randrange(8)
            case 1 | 3:
                at -= at % size
                data[at : at + size] = (extreme % 256**size).to_bytes(size, "little")
            case 4:
                data[at : at + size] = chance.randbytes(size)
            case 5:
                data[at : at + size] = data[place_in(data, chance) :][:size]
            case _:
                data[at + 1 : at + size] = data[at : at + size] * chance.choice([0, 2])
    return bytes(data)


class Spoilt(BinaryCase, MockedCase):
    program = PROGRAM

    def setUp(self):
        super().setUp()
        (self.folder / "scratch").mkdir()
        self.env["TMPDIR"] = str(self.folder / "scratch")
        limits = f"hard_rss_limit_mb={MEGABYTES}:max_allocation_size_mb={MEGABYTES}"
        self.env["ASAN_OPTIONS"] = f"abort_on_error=1:verify_asan_link_order=0:{limits}"
        self.env["UBSAN_OPTIONS"] = "abort_on_error=1"

    def use_mock_kernel(self):
        self.program = MockedCase.program

    def spawn(self, *words, **options):
        self.process = super().spawn(*words, errors="replace", **options)
        resource.prlimit(self.process.pid, resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        if not IS_SANITIZED:  # which reserves terabytes
            resource.prlimit(self.process.pid, resource.RLIMIT_AS, (MEGABYTES * 10**6,) * 2)
        return self.process

    def browse(self):
        """Has the viewer draw its first rows, if it starts, and stops it. Returns its replies."""
        url = urlsplit(self.process.stdout.readline().strip())
        if not url.port:
            return ""
        link, replies = http.client.HTTPConnection("127.0.0.1", url.port, timeout=120), ""
        for route in "rows", "timeline?rows=1,2,3,4,5,6,7,8&begin=0&end=100&pixels=50":
            link.request("GET", f"{url.path}api/{route}")
            replies += repr(json.loads(link.getresponse().read()).get("result"))
        link.close()
        self.process.send_signal(signal.SIGTERM)
        return replies

    def attempt(self, words, **settings):
        """Runs it, and checks what holds however it ends."""
        env = self.env | {name: str(value) for name, value in settings.items()}
        before = set(self.folder.iterdir())
        self.spawn(self.program, *words, *["--no-open"] * (words[0] == "view"), env=env)
        replies = self.browse() if words[0] == "view" else ""
        output, said = self.process.communicate(timeout=120)
        status = self.process.returncode
        self.assertIn(status, (0, 1, 2), said)
        self.assertRegex(said, r"\A(tracemill: .*\n(  .*\n)*)*\Z")
        self.assertEqual(list((self.folder / "scratch").iterdir()), [])
        self.assertEqual(list(self.folder.glob(".cache/*/*-draft")), [])
        made = set(self.folder.iterdir()) - before - {self.folder / ".cache"}
        for path in made:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        self.assertEqual(made, {self.folder / "out"} if "out" in words and not status else set())
        return subprocess.CompletedProcess(words, status, replies + output, said)

    def judge(self, specimen, file, kind, done, sound):
        is_noticeable = specimen.is_checked or (specimen.shows_cuts and kind == "cut")
        if done.returncode:
            self.assertFalse(specimen.is_cache, done.stderr)
            if "the trace runs from" not in done.stderr:  # what is left may lie before our time
                self.assertIn(specimen.name or file.name, done.stderr)
        elif specimen.is_cache or (is_noticeable and "--salvage" not in done.args):
            self.assertEqual(done.stdout, sound.stdout, "damage passed for another answer")

    def damage(self, specimen, command, file, chance):
        whole, tally = file.read_bytes(), self.put("tally", "")
        watched = {"LD_PRELOAD": SHRINKER, "SHRINK_PATH": file}
        sound = self.attempt(command, **watched, SHRINK_TALLY=tally)
        self.assertEqual(sound.returncode, 0, sound.stderr)
        reads = tally.stat().st_size
        self.assertGreater(reads, 0, "the command does not read the file")
        shrinking = {
            "SHRINK_SIZE": place_in(whole, chance),
            "SHRINK_AT": int(chance.random() * reads),
        }
        damages = [
            ("cut", whole[: place_in(whole, chance)], {}),
            ("spoilt", spoil(whole, chance), {}),
            ("shrinking", whole, watched | shrinking),
        ]
        chance.shuffle(damages)
        for number, (kind, data, settings) in enumerate(damages, chance.randrange(2)):
            flags = ["--salvage"] if number % 2 and specimen.has_salvage else []
            with self.subTest(kind, flags=flags):
                file.write_bytes(data)
                done = self.attempt([*command, *flags], **settings)
                self.judge(specimen, file, kind, done, sound)
        file.write_bytes(whole)

    def check(self, name):
        specimen = SPECIMENS[name](self)
        if specimen.is_cache:
            self.attempt(specimen.commands[0])
        files = sorted(self.folder.glob(specimen.files))
        self.assertTrue(files)
        for number in range(ROUNDS):
            chance = random.Random(f"{name} {number}")
            command = chance.choice(specimen.commands)
            for file in files if specimen.is_cache else [chance.choice(files)]:
                with self.subTest(round=number, file=file.name, command=command):
                    self.damage(specimen, command, file, chance)

    def test_a_binary_that_shrinks_once_it_is_mapped_is_named(self):
        command = SPECIMENS["elf_library"](self).commands[0]
        settings = {"SHRINK_PATH": "lib.so", "SHRINK_SIZE": 0, "SHRINK_AT": 0}
        done = self.attempt(command, LD_PRELOAD=SHRINKER, **settings)
        self.assertEqual(done.returncode, 1)
        self.assertIn("/lib.so: the file shrank", done.stderr)


for each in SPECIMENS:
    setattr(Spoilt, f"test_{each}", lambda self, name=each: self.check(name))


class Coverage(unittest.TestCase):
    def test_every_reader_and_parser_has_a_specimen(self):
        declaration = r"struct tml_(?:reader|profile_format) tml_(\w+)_(?:reader|format) ="
        sources = (path.read_text() for path in ROOT.glob("src/**/*.c"))
        readers = {name for text in sources for name in re.findall(declaration, text)}
        self.assertLessEqual({"ctf", "perf"}, readers)
        parsers = {folder.name for folder in CORPUS.iterdir()} - NOT_FILES
        self.assertEqual((readers | parsers) - COVERED, set(), "add them to specimens.py")
