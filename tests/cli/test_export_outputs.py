"""What holds for the output of every format: it is whole or absent, and harms no input."""

import os
import resource
import shutil
from functools import partial

from program import EXAMPLE
from test_export import Export

OF_PROFILES = ["svg", "folded", "pprof", "oak", "oak-json"]
OF_TRACES = ["parquet", "perfetto", "html", "ctf"]
FOLDERS = ["ctf"]
FILES = [name for name in OF_PROFILES + OF_TRACES if name not in FOLDERS]


class Outputs(Export):
    def setUp(self):
        super().setUp()
        shutil.unpack_archive(EXAMPLE, self.folder / "traces")
        self.trace = next(self.folder.glob("traces/**/metadata")).parent
        self.profile, self.log = self.recording()
        self.env["XDG_CACHE_HOME"] = os.devnull

    def to(self, format):
        return ["traces" if format in OF_TRACES else self.profile, "--to", format]

    def tree(self):
        return set(self.folder.rglob("*")), self.files()

    def refused(self, words, *args):
        self.assertIn(words, self.run_program("export", *args, status=2).stderr)

    def test_a_closed_pipe_ends_quietly(self):
        reading, writing = os.pipe()
        os.close(reading)
        self.addCleanup(os.close, writing)
        for format in FILES:
            done = self.start(*self.to(format), "--no-cache", stdout=writing)
            self.assertEqual((format, done.returncode), (format, 0))
            self.assertNotIn("pipe", done.stderr.lower())

    def test_a_full_disk_is_an_error(self):
        with open("/dev/full", "wb") as full:
            for format in FILES:
                for flags in [[], ["-o", "/dev/full"]]:
                    done = self.start(*self.to(format), *flags, stdout=full)
                    self.assertEqual((format, done.returncode), (format, 1))
                    self.assertIn("No space left", done.stderr)

    def test_a_write_that_fails_midway_leaves_no_part(self):
        self.write("old", "out")
        before = self.tree()
        limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (100, 100))
        for format in FILES + FOLDERS:
            for path in ["new"] if format in FOLDERS else ["new", "out"]:
                done = self.start(*self.to(format), "-o", path, preexec_fn=limit)
                self.assertEqual((format, done.returncode), (format, 1))
                # The page's analysis fills a scratch file before the page is begun.
                failed = "a scratch file" if format == "html" else path
                self.assertIn(f"cannot write {failed}", done.stderr)
        self.assertEqual(self.tree(), before)

    def test_damage_leaves_no_part(self):
        stream = max(self.trace.iterdir(), key=lambda path: path.stat().st_size)
        stream.chmod(0o644)
        stream.write_bytes(stream.read_bytes()[:-5000])
        before = self.tree()
        for format in OF_TRACES:
            done = self.run_program("export", *self.to(format), "-o", "new", status=1)
            self.assertIn("--salvage", done.stderr)
        self.assertEqual(self.tree(), before)

    def test_no_input_is_overwritten(self):
        for name, target in [("trace", self.trace / "metadata"), ("profile", self.profile)]:
            (self.folder / f"{name}-symbolic").symlink_to(target)
            os.link(self.folder / target, self.folder / f"{name}-hard")
        other = shutil.copy(self.folder / self.profile, self.folder / "other")
        before = self.tree()
        for format in FILES + FOLDERS:
            name = "trace" if format in OF_TRACES else "profile"
            for path in [f"{name}-symbolic", f"{name}-hard"]:
                self.refused("among the inputs", *self.to(format), "-o", path)
        for format in OF_PROFILES:
            for flag, path in [("--energy", self.log), ("--with", other)]:
                self.refused("among the inputs", *self.to(format), flag, path, "-o", path)
            with open(self.folder / self.profile, "ab") as appended:
                self.assertEqual(self.start(*self.to(format), stdout=appended).returncode, 2)
        self.assertEqual(self.tree(), before)

    def test_nothing_lands_inside_an_input(self):
        (self.folder / "alias").symlink_to(self.trace)
        (self.folder / "links").mkdir()
        (self.folder / "links" / "kernel").symlink_to(self.trace)
        (self.folder / "traces" / "empty").mkdir()
        before = self.tree()
        for format in OF_TRACES:
            for path in ["traces/new", "traces/new/", "traces/empty", "alias/new"]:
                self.refused("inside the input", *self.to(format), "-o", path)
            for source in ["links", self.trace / "metadata"]:
                self.refused("inside the input", source, "--to", format, "-o", "alias/new")
        self.assertEqual(self.tree(), before)

    def test_a_folder_replaces_only_an_empty_one(self):
        (self.folder / "empty").mkdir()
        for format in FOLDERS:
            self.refused("add -o FOLDER", *self.to(format))
            self.run_program("export", *self.to(format), "-o", "empty/")
            before = self.tree()
            for path in ["empty", "p"]:
                self.refused("not an empty folder", *self.to(format), "-o", path)
            self.assertEqual(self.tree(), before)
