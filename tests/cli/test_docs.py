"""Holds the README and the manual to the program: their transcripts, links, flags and tables."""

import re
import subprocess

from program import NO_JAVASCRIPT, PROGRAM, ROOT, Case

BLOCK = re.compile(r"^```console\n(.*?)^```", re.MULTILINE | re.DOTALL)
# A command goes on in the lines that start with the shell's second prompt.
STEP = re.compile(r"^\$ (.*(?:\n> .*)*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)

PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCED = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)


def prose_of(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def anchors_of(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^-\w ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    """Yields the file and the anchor of each link within the repository."""
    prose = re.sub(r"`[^`]*`", "code", prose_of(page))
    for target in re.findall(r"\]\((?!https?:)([^)]*)\)", prose):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


class References(Case):
    def test_links_lead_somewhere(self):
        for page in PAGES:
            for path, anchor in links_of(page):
                with self.subTest(page=page.name, link=f"{path.name}#{anchor}"):
                    self.assertTrue(path.exists())
                    self.assertTrue(not anchor or anchor in anchors_of(path))

    def test_the_readme_lists_each_page(self):
        listed = {path for path, _ in links_of(ROOT / "README.md")}
        self.assertEqual(set((ROOT / "docs").glob("*.md")) - listed, set())

    def test_each_flag_and_table_is_documented(self):
        front = self.run_program("help").stdout
        commands = re.findall(r"^  tracemill (\w+)", front, re.MULTILINE)
        helps = front + "".join(self.run_program("help", name).stdout for name in commands)
        names = set(re.findall(r"^  (?:-\w, )?(--[-\w]+)", helps, re.MULTILINE))
        names |= {row["table"] for row in self.rows("tables")}
        quoted = " ".join(re.findall(r"`([^`]*)`", "".join(map(prose_of, PAGES))))
        self.assertEqual(names - set(re.findall(r"[-\w]+", quoted)), set())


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
            for page in PAGES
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
