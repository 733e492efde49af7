"""Packs a finished build for Debian, into BUILD/deb: deb.py BUILD."""

import gzip
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from email.utils import formatdate, parseaddr
from pathlib import Path

from install import copy, introspect, staged

PROGRAM, LIBRARY, HEADERS = "tracemill", "libtracemill0", "libtracemill-dev"
SECTIONS = {PROGRAM: "devel", LIBRARY: "libs", HEADERS: "libdevel"}
CONTENTS = {
    PROGRAM: "the program and its manual",
    LIBRARY: "the shared library",
    HEADERS: "the headers and the static library",
}
DESCRIPTION = """analyser of traces and profiles: {0}
 tracemill opens a trace or a profile, and tells what ran, why it waited and
 what it cost. It reads CTF, ftrace, perf.data, pprof and more.
 .
 This package has {0}."""
LINKED_IN = ["libiberty-dev", "libnanopb-dev"]


def output(*words: str | Path, cwd: Path | None = None) -> str:
    return subprocess.check_output(words, cwd=cwd, text=True).strip()


def maintainer() -> str:
    """As in Debian's tools, DEBEMAIL may hold a name too. The default claims to reach nobody."""
    name, address = parseaddr(os.environ.get("DEBEMAIL", ""))
    name = os.environ.get("DEBFULLNAME") or name or "Local build"
    return f"{name} <{address or 'nobody@tracemill.invalid'}>"


def package_of(place: Path) -> str:
    if ".so." in place.name:
        return LIBRARY
    return HEADERS if place.parts[2] in {"include", "lib"} else PROGRAM


def write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(
        gzip.compress(text.encode(), mtime=0) if file.suffix == ".gz" else text.encode()
    )


def add(file: Path, target: Path) -> None:
    """Copies a file in the form that Debian's policy asks for."""
    if target.suffix == ".1":
        write(target.with_suffix(".1.gz"), file.read_text(encoding="utf-8"))
        return
    copy(file, Path(str(target).replace("zsh/site-functions", "zsh/vendor-completions")))
    if target.suffix == ".a":
        output("strip", "--strip-debug", "--remove-section=.comment", "-D", target)
    elif is_binary(file):
        output("strip", "--strip-unneeded", "--remove-section=.comment", target)
        target.chmod(0o755 if target.parent.name == "bin" else 0o644)


def is_binary(file: Path) -> bool:
    return not file.is_symlink() and (file.parent.name == "bin" or ".so." in file.name)


def add_documents(root: Path, licences: str, version: str) -> None:
    date = formatdate(float(os.environ.get("SOURCE_DATE_EPOCH", time.time())), localtime=True)
    entry = f"tracemill ({version}) unstable; urgency=medium\n\n  * Version {version}.\n\n"
    folder = root / "usr/share/doc" / root.name
    write(folder / "changelog.gz", f"{entry} -- {maintainer()}  {date}\n")
    write(folder / "copyright", licences)


def shared_dependencies(root: Path) -> str:
    binaries = [file for file in root.rglob("*") if is_binary(file)]
    return output("dpkg-shlibdeps", "-O", *binaries, cwd=root.parents[1]).partition("=")[2]


def static_dependencies(root: Path) -> str:
    """The packages that have what the pkg-config file names for static linking."""
    names = re.findall(r" -l(?!tracemill)(\S+)", next(root.rglob("tracemill.pc")).read_text())
    found = [
        output("cc", f"-print-file-name=lib{name}.{kind}") for name in names for kind in ["so", "a"]
    ]
    owners = output("dpkg-query", "--search", *(os.path.normpath(f) for f in found if "/" in f))
    return ", ".join(sorted({line.partition(":")[0] for line in owners.splitlines()}))


def sources_linked_in() -> str:
    form = "--showformat=${source:Package} (= ${source:Version})\n"
    return ", ".join(sorted(set(output("dpkg-query", "--show", form, *LINKED_IN).splitlines())))


def add_control(root: Path, version: str) -> None:
    files = [file for file in sorted(root.rglob("*")) if file.is_file() and not file.is_symlink()]
    (root / "DEBIAN").mkdir()
    fields = {
        "Package": root.name,
        "Source": PROGRAM,
        "Version": version,
        "Architecture": output("dpkg", "--print-architecture"),
        "Maintainer": maintainer(),
        "Installed-Size": sum(file.stat().st_size // 1024 + 1 for file in files),
        "Section": SECTIONS[root.name],
        "Priority": "optional",
        "Multi-Arch": "foreign" if root.name == PROGRAM else "same",
        "Built-Using": sources_linked_in(),
    }
    if root.name == HEADERS:
        fields["Depends"] = f"{LIBRARY} (= {version}), {static_dependencies(root)}"
    else:
        fields["Depends"] = shared_dependencies(root)
    fields["Description"] = DESCRIPTION.format(CONTENTS[root.name])
    write(root / "DEBIAN/control", "".join(f"{key}: {value}\n" for key, value in fields.items()))
    sums = [f"{hashlib.md5(f.read_bytes()).hexdigest()}  {f.relative_to(root)}\n" for f in files]
    write(root / "DEBIAN/md5sums", "".join(sums))
    if root.name == LIBRARY:
        write(root / "DEBIAN/shlibs", f"libtracemill 0 {LIBRARY} (>= {version})\n")
        write(root / "DEBIAN/triggers", "activate-noawait ldconfig\n")


def unpack(build: Path, roots: Path) -> str:
    """Fills a folder for each package, but for the licences, whose text it returns."""
    libdir = Path("lib", output("dpkg-architecture", "--query", "DEB_HOST_MULTIARCH"))
    licences = []
    with staged(build, Path("/usr"), libdir) as files:
        for place, file in files.items():
            if place.stem in {"LICENSE", "NOTICE"}:
                licences.append(f"{place.name}:\n\n{file.read_text(encoding='utf-8')}")
            else:
                add(file, roots / package_of(place) / place.relative_to("/"))
    return "\n".join(licences)


def main() -> None:
    build = Path(sys.argv[1])
    version = introspect(build, "projectinfo")["version"]
    os.umask(0o022)
    with tempfile.TemporaryDirectory() as scratch:
        roots, packages = Path(scratch, "debian"), Path(scratch, "deb")
        write(roots / "control", "")  # dpkg-shlibdeps wants one
        licences = unpack(build, roots)
        packages.mkdir()
        for name in SECTIONS:
            add_documents(roots / name, licences, version)
            add_control(roots / name, version)
            output("dpkg-deb", "--root-owner-group", "-z1", "--build", roots / name, packages)
        shutil.rmtree(build / "deb", ignore_errors=True)
        shutil.move(packages, build / "deb")
    print(*sorted((build / "deb").iterdir()), sep="\n")


if __name__ == "__main__":
    main()
