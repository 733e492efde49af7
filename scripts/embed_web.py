"""Writes the files of web/ as the table of src/assets/assets.h. Usage: WEB OUTPUT DEPFILE"""

import sys
from collections.abc import Iterator
from pathlib import Path

MEDIA_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}
LEFT_OUT = {"node_modules", "test"}


def walk(folder: Path) -> Iterator[Path]:
    """Yields the folders too, since the build must notice a new file."""
    yield folder
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name in LEFT_OUT:
            continue
        if path.is_dir():
            yield from walk(path)
        elif path.suffix in MEDIA_TYPES:
            yield path


def entry(web: Path, file: Path) -> str:
    content = file.read_bytes()
    lines = content.splitlines(keepends=True)
    text = "\n".join('"' + "".join(f"\\{byte:o}" for byte in line) + '"' for line in lines)
    path, media_type = file.relative_to(web).as_posix(), MEDIA_TYPES[file.suffix]
    return f'{{ "{path}", "{media_type}", {{ ""\n{text}, {len(content)} }} }},\n'


def main(web: Path, output: Path, depfile: Path) -> None:
    paths = list(walk(web))
    entries = "".join(entry(web, path) for path in paths if path.is_file())
    output.write_text(
        '#include "assets/assets.h"\n'
        f"const struct tml_asset tml_assets[] = {{\n{entries}{{ 0 }} }};\n"
    )
    target, *needs = (str(path).replace(" ", "\\ ") for path in [output, *paths])
    depfile.write_text(f"{target}: {' '.join(needs)}\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
