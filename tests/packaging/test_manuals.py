"""The installed man pages in man, and the completions in the shells."""

import os
import pty
import re
import select
import shutil
import subprocess

from installed import Case

# What is typed, and what a tab then makes of its last word.
COMPLETIONS = {
    "rep": "report",
    "--vers": "--version",
    "--jobs 2 rep": "report",
    "help colle": "collect",
    "pmu res": "resolve",
    "report sched-l": "sched-latency",
    "report my-t": "my-trace.tar",
    "report --limit 3 sched-l": "sched-latency",
    "report --where tid=7 sched-l": "sched-latency",
    "report threads my-t": "my-trace.tar",
    "report threads sched-l": "sched-l",
    "report top --salv": "--salvage",
    "report top --calle": "--calle",
    "top --callee": "--callees",
    "top --limit my-t": "my-t",
    "info --with my-t": "my-trace.tar",
    "info --format j": "json",
    "info --format=j": "--format=json",
    "info --format b": "b",
    "events --format b": "babeltrace",
    "export --to parq": "parquet",
    "export -o my-t": "my-trace.tar",
    "diff my-trace.tar my-t": "my-trace.tar",
    "stat --dialect tel": "telegraf",
    "stat -r 3 -- sha256s": "sha256sum",
    "stat -- cat my-t": "my-trace.tar",
}
# Stands in for the program, so that a line only shows its last word.
ECHO = 'tracemill() { printf "<%s>\\n" "${@: -1}"; }'


class Manuals(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.make("install", f"PREFIX={cls.folder}/prefix")
        cls.share = cls.folder / "prefix/share"
        cls.env["PATH"] = f"{cls.folder}/prefix/bin:{cls.env['PATH']}"
        (cls.folder / "my-trace.tar").touch()

    def need(self, program):
        if not shutil.which(program):
            self.skipTest(f"{program} is not installed")

    def type_lines(self, shell, setup):
        """Types each line, a tab and Enter at a terminal, and checks the last words."""
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
        env = self.env | {"TERM": "dumb", "PS1": "ready:"}
        process = self.enterContext(
            subprocess.Popen(shell, cwd=self.folder, env=env, start_new_session=True, **streams)
        )
        self.addCleanup(process.kill)
        os.close(theirs)

        def answer(line):
            os.write(ours, f"{line}\n".encode())
            screen = ""
            while not (found := re.search(r"<([^%>]*)>\r\n.*ready:", screen, re.DOTALL)):
                self.assertTrue(select.select([ours], [], [], 60)[0], screen)
                screen += os.read(ours, 4096).decode()
            return found[1]

        answer(f"{setup}; {ECHO}; tracemill set-up")
        self.assertEqual({line: answer(f"tracemill {line}\t") for line in COMPLETIONS}, COMPLETIONS)

    def test_bash(self):
        script = self.share / "bash-completion/completions/tracemill"
        self.type_lines(["bash", "--norc", "-i"], f". {script}")

    def test_zsh(self):
        self.need("zsh")
        setup = f"fpath+={self.share}/zsh/site-functions; autoload compinit; compinit -uD"
        self.type_lines(["zsh", "-fi"], setup)

    def test_fish(self):
        self.need("fish")
        script = f"source {self.share}/fish/vendor_completions.d/tracemill.fish\n"
        script += 'for line in $argv; echo (complete -C "tracemill $line" | cut -f1); end'
        answers = self.output("fish", "--no-config", "-c", script, "--", *COMPLETIONS).splitlines()
        for (line, expected), answer in zip(COMPLETIONS.items(), answers, strict=True):
            # fish also offers words that merely contain the letters.
            typed = line.split()[-1]
            words = [word for word in answer.split() if word.startswith(typed)]
            self.assertEqual(words or [typed], [expected], line)

    def test_man_has_all_that_help_has(self):
        self.need("man")
        commands = re.findall(r"^  tracemill (\w+)", self.output("tracemill", "help"), re.MULTILINE)
        self.assertIn("report", commands)
        for words in [[], *([command] for command in commands)]:
            name = "-".join(["tracemill", *words])
            page = " ".join(self.output("man", "--warnings", name, MANWIDTH="200").split())
            for line in self.output("tracemill", "help", *words).splitlines():
                if line.startswith("  "):
                    for part in re.split(r"  +", line.strip()):
                        self.assertIn(part.strip(), page, name)
