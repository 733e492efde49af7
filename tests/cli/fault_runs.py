"""Runs commands in the programs of tests/faults, where chosen calls fail, and judges the result."""

import collections
import http.client
import json
import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from program import PROGRAM

FAULTY = PROGRAM.parent / "tests/faults/tracemill-faulty"
CLIENT = PROGRAM.parent / "tests/faults/client"
TIMEOUT_S = 120
CAUSES = re.compile(
    "out of memory|Cannot allocate memory|Too many open files|Input/output error|"
    "No space left on device|No locks available|check its disk"
)
ON_FILES = re.compile("^open|^p?read|dir|stat|write|sync|temp|close|rename|link|flock|truncate")


@dataclass
class Job:
    """A command. Its folder starts with the FILES, or with what it leaves if it IS_REPEATED."""

    words: list
    stdin: bytes = b""
    files: tuple = ()
    is_repeated: bool = False
    requests: tuple = ()  # to the viewer
    program: Path = FAULTY


@dataclass
class Run:
    status: int
    stdout: bytes
    stderr: str
    files: dict  # None stands for a folder
    log: list


def fetch(url, request):
    link = http.client.HTTPConnection(url.netloc, timeout=TIMEOUT_S)
    try:
        link.request("GET", f"{url.path}api/{request}")
        return json.load(link.getresponse())
    except ConnectionError:  # as when there is no memory for a refusal
        return {"error": "out of memory"}
    finally:
        link.close()


def visit(viewer, requests):
    """Like Popen.communicate(), with the status. The first request that fails is sent again."""
    url = urlsplit(viewer.stdout.readline().decode().strip())
    results, errors, warnings = [], [], []
    while url.netloc and len(results) < len(requests) and len(errors) < 2:
        reply = fetch(url, requests[len(results)])
        if "error" in reply:
            errors.append(reply["error"])
        else:
            results.append(f"{reply['result']}\n")
            warnings += [f"warning: {warning}" for warning in reply["warnings"]]
    if url.netloc:
        viewer.terminate()
    stderr = viewer.communicate(timeout=TIMEOUT_S)[1]
    stderr += "".join(f"tracemill: {message}\n" for message in errors + warnings).encode()
    return "".join(results).encode(), stderr, viewer.returncode or int(len(results) < len(requests))


def run(job, files, fault=None):
    with tempfile.TemporaryDirectory() as scratch:
        folder, log = Path(scratch, "work"), Path(scratch, "log")
        (folder / "tmp").mkdir(parents=True)
        for name, content in files.items():
            if content is not None:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
        env = {**os.environ, "HOME": folder, "TMPDIR": folder / "tmp", "FAULT_LOG": log}
        env.update(XDG_CACHE_HOME=folder / "cache", XDG_DATA_HOME=folder, DEBUGINFOD_URLS="")
        env["LSAN_OPTIONS"] = "use_stacks=0:use_registers=0"  # a stale pointer would hide a leak
        env.update({"FAULT": fault} if fault else {})
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        with subprocess.Popen([job.program, *job.words], cwd=folder, env=env, **pipes) as process:
            try:
                if job.requests:
                    stdout, stderr, status = visit(process, job.requests)
                else:
                    stdout, stderr = process.communicate(job.stdin, TIMEOUT_S)
                    status = process.returncode
            except (subprocess.TimeoutExpired, TimeoutError):
                stdout, stderr, status = b"", b"it hung\n", -1
            finally:
                process.kill()
        left = {
            str(path.relative_to(folder)): None if path.is_dir() else path.read_bytes()
            for path in folder.rglob("*")
        }
        for name in ("tmp", "cache", "cache/tracemill"):
            left.pop(name, None)
        return Run(
            status, stdout, stderr.decode(errors="replace"), left, log.read_text().splitlines()
        )


def indexes(files):
    return {name: content for name, content in files.items() if name.startswith("cache/")}


def outputs(files):
    """An HTML report repeats warnings, even those about the cache."""
    return {
        name: content and re.sub(rb'<p class="message warning">.* the index .*\n', b"", content)
        for name, content in files.items()
        if not name.startswith("cache/")
    }


class Trial:
    """A job with its undisturbed run."""

    def __init__(self, job):
        self.job, self.before = job, dict(job.files)
        if job.is_repeated:
            self.before = run(job, self.before, "short").files
        self.right = run(job, self.before)

    def places(self, known):
        """Yields enough places for a failure to pass through each return address that is not
        KNOWN, both of memory and of files; and with each, the number of calls made there."""
        counts = collections.Counter(self.right.log)
        for place in counts:
            function, *addresses = place.split()
            kind = self.job.program, bool(ON_FILES.search(function))
            passed = {(kind, address) for address in addresses}
            if not passed <= known:
                known |= passed
                yield place, counts[place]

    def flaw(self, got):
        """What is wrong with the run GOT, or None."""
        right, lines = self.right, got.stderr.splitlines()
        if got.status not in (0, 1, right.status):
            return f"the status is {got.status}"
        if any(
            not line.startswith(("tracemill: ", " ")) and line not in right.stderr for line in lines
        ):
            return "a sanitizer or a library spoke"
        is_done = got.status == right.status
        if not indexes(got.files).items() <= indexes(right.files).items():
            return f"the cache has a partial or wrong file: {list(indexes(got.files))}"
        allowed = [right.files] if is_done else [right.files, self.before]
        if outputs(got.files) not in map(outputs, allowed):
            return f"an output is partial, wrong or left over: {list(outputs(got.files))}"
        if not is_done:
            if not CAUSES.search(got.stderr):
                return "the message does not name the cause"
            return None if right.stdout.startswith(got.stdout) else "it failed after wrong output"
        if got.stdout != right.stdout:
            return "the output differs"
        is_told = set(right.stderr.splitlines()) <= set(lines) or "a warning was lost" in got.stderr
        return None if is_told else "a warning was hidden"

    def report(self, fault, got):
        """For a person: the command, the flaw, and the source of the failed call."""
        addresses = [f"{int(word, 16) - 1:x}" for word in "".join(got.log).split()[1:]]
        where = ""
        if addresses and shutil.which("addr2line"):
            words = ["addr2line", "-fips", "-e", self.job.program, *addresses]
            where = subprocess.run(words, capture_output=True, text=True, check=False).stdout
        command = " ".join(map(str, self.job.words))
        return f"FAULT='{fault}' {command}: {self.flaw(got)}\n{got.stderr}{where}"
