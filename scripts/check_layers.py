"""Checks that a folder includes only those above it in the table of docs/architecture.md."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path


def layers(root: Path) -> list[str]:
    table = (root / "docs" / "architecture.md").read_text()
    return re.findall(r"^\| `src/(\S+)/` \|", table, re.MULTILINE)


def layer_of(path: str, order: list[str]) -> str | None:
    return next((layer for layer in order if path.startswith(layer + "/")), None)


def may_use(user: str, used: str, order: list[str]) -> bool:
    if user.startswith("read/") and used.startswith("read/"):
        return user == used
    if used.startswith("read/"):
        return user == "query"
    return order.index(used) <= order.index(user)


def faults(root: Path) -> Iterator[str]:
    order = layers(root)
    for file in sorted((root / "src").rglob("*.[ch]")):
        path = file.relative_to(root / "src").as_posix()
        user = layer_of(path, order)
        if not user:
            yield f"src/{path}: its folder is not in docs/architecture.md; add it there"
            continue
        for included in re.findall(r'^#\s*include "(.*)"', file.read_text(), re.MULTILINE):
            used = layer_of(included, order)
            if not used or ".." in included:
                yield f"src/{path}: name {included} by its path from src/"
            elif not may_use(user, used, order):
                yield f"src/{path}: {user} may not use {included}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(__file__).resolve().parent.parent)) or None)
