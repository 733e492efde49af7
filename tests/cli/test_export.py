"""What holds for every export: where it goes, and that it harms nothing."""

import gzip
import os
import subprocess
import tarfile

from program import EXAMPLE, PROGRAM
from stacks_case import StacksCase

FORMATS = ["folded", "pprof", "svg"]
STACKS = "main;draw 5\nmain;parse 3\n"


class Export(StacksCase):
    def setUp(self):
        super().setUp()
        self.write(STACKS)

    def files(self):
        paths = [path for path in self.folder.rglob("*") if path.is_file()]
        return {str(path.relative_to(self.folder)): path.read_bytes() for path in paths}

    def start(self, *args, **settings):
        return subprocess.run(
            [PROGRAM, "export", *args],
            stderr=subprocess.PIPE,
            cwd=self.folder,
            env=self.env,
            text=True,
            timeout=120,
            check=False,
            **settings,
        )


class Usage(Export):
    def test_the_format_must_be_named(self):
        self.assertIn("--to FORMAT is missing", self.run_program("export", "p", status=2).stderr)
        done = self.run_program("export", "p", "--to", "prof", status=2)
        self.assertIn("did you mean 'pprof'", done.stderr)

    def test_a_trace_has_no_stacks(self):
        done = self.run_program("export", EXAMPLE, "--to", "svg", "-o", "out", status=1)
        self.assertIn("no sampled stacks", done.stderr)
        self.assertNotIn("out", self.files())

    def test_nothing_goes_to_a_terminal(self):
        terminal = os.openpty()
        for end in terminal:
            self.addCleanup(os.close, end)
        done = self.start("p", "--to", "pprof", stdout=terminal[1])
        self.assertEqual(done.returncode, 2)
        self.assertIn("add -o FILE", done.stderr)

    def test_an_empty_selection_is_pointed_out(self):
        for format in FORMATS:
            done = self.run_program("export", "-", "--to", format, stdin="a;b 0\n")
            self.assertIn("no sample with any weight", done.stderr)


class Output(Export):
    def test_a_file_and_standard_output_get_the_same_bytes(self):
        for format in FORMATS:
            done = self.run_program("export", "p", "--to", format, "-o", "out")
            self.assertEqual((done.stdout, done.stderr), ("", ""))
            self.assertEqual(self.files().keys(), {"p", "out"})
            for args in [[], ["-o", "-"], ["-o", "/dev/stdout"]]:
                self.assertEqual(self.export(format, "p", *args), self.files()["out"])

    def test_compressed_standard_input(self):
        for format in FORMATS:
            self.assertEqual(
                self.export(format, "-", stdin=gzip.compress(STACKS.encode())),
                self.export(format, "-", stdin=STACKS),
            )

    def test_a_replaced_file_keeps_its_mode_and_its_link(self):
        target = self.folder / self.write("old", "target")
        target.chmod(0o640)
        (self.folder / "link").symlink_to("target")
        self.folded("p", "-o", "link")
        self.assertEqual((target.read_text(), target.stat().st_mode & 0o777), (STACKS, 0o640))

    def test_a_path_that_cannot_be_written(self):
        for path in ["absent/out", ".", "/dev/full"]:
            done = self.run_program("export", "p", "--to", "svg", "-o", path, status=1)
            self.assertIn(f"cannot write {path}", done.stderr)

    def test_a_failed_export_leaves_the_old_file(self):
        self.write("old", "out")
        self.write(STACKS + "main;dr", "cut")
        before = self.files()
        for format in FORMATS:
            for args in [["cut"], ["p", "--measure", "cycles"], ["p", "--function", "absent"]]:
                self.run_program("export", *args, "--to", format, "-o", "out", status=1)
        self.assertEqual(self.files(), before)


class Inputs(Export):
    def test_none_is_overwritten(self):
        (self.folder / "run").mkdir()
        self.write(STACKS, "run/inner")
        self.write(STACKS, "other")
        (self.folder / "symbolic").symlink_to("p")
        os.link(self.folder / "p", self.folder / "hard")
        with tarfile.open(self.folder / "run.tar", "w") as archive:
            archive.add(self.folder / "p", "p")
        before = self.files()
        cases = [("p", path) for path in ["p", "run/../p", "symbolic", "hard"]]
        cases += [("run", "run/inner"), ("run.tar", "run.tar"), ("p", "--with", "other", "other")]
        for *args, path in cases:
            done = self.run_program("export", *args, "--to", "svg", "-o", path, status=2)
            self.assertIn(f"{path} is among the inputs", done.stderr)
        with open(self.folder / "p") as file:
            self.assertEqual(self.start("-", "--to", "svg", "-o", "p", stdin=file).returncode, 2)
        self.assertEqual(self.files(), before)
