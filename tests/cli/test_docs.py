"""Replays the `console` blocks of the README and the manual, and compares what they print."""

import re
import subprocess

from program import NO_JAVASCRIPT, PROGRAM, ROOT, Case

BLOCK = re.compile(r"^```console\n(.*?)^```", re.MULTILINE | re.DOTALL)
# A command goes on in the lines that start with the shell's second prompt.
STEP = re.compile(r"^\$ (.*(?:\n> .*)*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


class Docs(Case):
    def replay(self, command):
        done = subprocess.run(
            ["sh", "-c", command.replace("\n> ", "\n")],
            cwd=self.folder,
            env={**self.env, "PATH": f"{PROGRAM.parent}:{self.env['PATH']}"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            check=False,
        )
        return done.stdout + (f"[exit {done.returncode}]\n" if done.returncode else "")

    def test_transcripts(self):
        (self.folder / "examples").symlink_to(ROOT / "examples")
        steps = [
            (page.name, *step)
            for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
            for block in BLOCK.findall(page.read_text(encoding="utf-8"))
            for step in STEP.findall(block)
        ]
        self.assertTrue(steps)
        for page, command, expected in steps:
            with self.subTest(page=page, command=command):
                printed = self.replay(command)
                if NO_JAVASCRIPT in printed:
                    self.skipTest(NO_JAVASCRIPT)
                self.assertEqual(printed, expected)

    def test_counterparts_of_other_tools(self):
        (self.folder / "TRACE").symlink_to(ROOT / "examples/small.tar.xz")
        (self.folder / "OTHER").symlink_to(ROOT / "examples/kernel-ust.tar.xz")
        page = (ROOT / "docs/switching.md").read_text(encoding="utf-8")
        commands = set(re.findall(r"`(?!babeltrace2|view)([a-z][-\w ]* TRACE[^`]*)`", page))
        self.assertTrue(commands)
        for command in sorted(commands):
            with self.subTest(command=command):
                self.assertEqual(self.replay(f"tracemill {command} >/dev/null"), "")
