"""Copies what Meson would install to any prefix, or removes it from there.

Meson fixes its prefix when it is configured. This way `sudo make install` need not configure again.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any


def introspect(build: Path, topic: str) -> Any:
    return json.loads((build / "meson-info" / f"intro-{topic}.json").read_text())


def retarget(pkg_config: Path, prefix: Path, libdir: Path) -> None:
    places = {"prefix": prefix, "libdir": "${prefix}" / libdir}
    lines = {name: f"{name}={place}".replace(" ", r"\ ") for name, place in places.items()}
    text = re.sub(r"(?m)^(prefix|libdir)=.*", lambda line: lines[line[1]], pkg_config.read_text())
    pkg_config.write_text(text)


@contextmanager
def staged(build: Path, prefix: Path, libdir: Path) -> Iterator[dict[Path, Path]]:
    """Yields a temporary copy of each file, by the absolute path that it is meant for."""
    options = {option["name"]: option["value"] for option in introspect(build, "buildoptions")}
    with tempfile.TemporaryDirectory() as stage:
        install = ["meson", "install", "--no-rebuild", "--quiet", "--destdir", stage]
        subprocess.run([*install, "-C", str(build)], check=True)
        # Left by sudo, it would stop the folder's owner from installing or packing again.
        (build / "meson-logs/install-log.txt").unlink(missing_ok=True)
        root = Path(stage + options["prefix"])
        libraries = root / options["libdir"]
        retarget(libraries / "pkgconfig/tracemill.pc", prefix, libdir)

        def place(file: Path) -> Path:
            if file.is_relative_to(libraries):
                return prefix / libdir / file.relative_to(libraries)
            return prefix / file.relative_to(root)

        yield {place(file): file for file in sorted(root.rglob("*")) if not file.is_dir()}


def copy(source: Path, target: Path) -> None:
    """Replaces TARGET in one step, and leaves its old bytes to a program that runs them."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".tracemill-") as folder:
        Path(shutil.copy(source, folder, follow_symlinks=False)).replace(target)


def remove(target: Path, prefix: Path) -> None:
    """Also removes the folders that are tracemill's own, once they are empty."""
    target.unlink(missing_ok=True)
    for folder in target.parents:
        if not folder.is_relative_to(prefix) or "tracemill" not in folder.relative_to(prefix).parts:
            return
        with suppress(OSError):
            folder.rmdir()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["install", "uninstall"])
    parser.add_argument("build", type=Path)
    for name in ["--prefix", "--libdir", "--destdir"]:
        parser.add_argument(name, required=True)
    args = parser.parse_args()
    prefix = Path(args.prefix or "/").expanduser().absolute()
    destdir = os.path.expanduser(args.destdir)
    root = Path(f"{destdir}{prefix}")
    os.umask(0o022)
    try:
        with staged(args.build, prefix, Path(args.libdir).expanduser()) as files:
            for place, file in files.items():
                if args.action == "install":
                    copy(file, Path(f"{destdir}{place}"))
                else:
                    remove(Path(f"{destdir}{place}"), root)
    except OSError as error:
        sys.exit(f"cannot {args.action} in {root}: {error.strerror}; use sudo, or another PREFIX")
    print(f"{args.action.capitalize()}ed tracemill in {root}")


if __name__ == "__main__":
    main()
