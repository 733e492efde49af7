"""Sums the cases in Meson's test log, whose own summary counts only programs."""

import json
import re
import sys
from pathlib import Path

GOOD = {"OK", "SKIP"}


def count(output: str, succeeded: bool) -> tuple[int, int]:
    """Returns how many cases of one program passed, and how many failed."""
    ran = sum(map(int, re.findall(r"^Ran (\d+) tests? in", output, re.MULTILINE)))
    ran += len(re.findall(r"^\[ RUN +\]", output, re.MULTILINE))
    ran += len(re.findall(r"^ *# Subtest: (?!.*\.mjs$)", output, re.MULTILINE))
    failed = len(re.findall(r"^(?:FAIL|ERROR): |^\[ +ERROR +\]|^ *not ok ", output, re.MULTILINE))
    failed = 0 if succeeded else max(failed, 1)
    return max(max(ran, 1) - failed, 0), failed


def main() -> None:
    programs = [json.loads(line) for line in Path(sys.argv[1]).read_text().splitlines()]
    counts = [
        count(program.get("stdout", "") + program.get("stderr", ""), program["result"] in GOOD)
        for program in programs
    ]
    print(f"{sum(n for n, _ in counts)} passed, {sum(n for _, n in counts)} failed")


if __name__ == "__main__":
    main()
