"""Makes Node projects, with the profiles and source maps that their tools would write.

In a source, `^NAME^` stands for no text, but marks where V8 places the function NAME.
"""

import json
import re
import string

from program import NO_JAVASCRIPT, Case

MARK = re.compile(r"\^([^^]*)\^")
DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"


def marks(source):
    """The name, line and UTF-16 column of each marked function."""
    for line, text in enumerate(source.split("\n")):
        for mark in MARK.finditer(text):
            yield mark[1], line, len(MARK.sub("", text[: mark.start()]).encode("utf-16-le")) // 2


def frame(name, url="", line=-1, column=-1):
    place = {"lineNumber": line, "columnNumber": column}
    return {"functionName": name, "scriptId": "9" if url else "0", "url": url, **place}


def frames(url, source):
    return [frame(name, url, line, column) for name, line, column in marks(source)]


def cpuprofile(stacks, weights):
    """A sample for each of STACKS, which lasts for so many microseconds."""
    nodes, samples = [{"id": 1, "callFrame": frame("(root)"), "children": []}], []
    for stack in stacks:
        caller = nodes[0]
        for callee in stack:
            nodes.append({"id": len(nodes) + 1, "callFrame": callee, "children": []})
            caller["children"].append(len(nodes))
            caller = nodes[-1]
        samples.append(caller["id"])
    times = {"startTime": 0, "endTime": sum(weights), "timeDeltas": [0, *weights[:-1]]}
    return json.dumps({"nodes": nodes, "samples": samples, **times})


def vlq(number):
    bits, digits = abs(number) * 2 + (number < 0), ""
    while bits >= 32:
        bits, digits = bits // 32, digits + DIGITS[32 + bits % 32]
    return digits + DIGITS[bits]


def source_map(compiled, originals, **members):
    """Maps the marks of COMPILED to those of ORIGINALS, a source for each URL, in their order."""
    targets = [
        (index, line, column)
        for index, source in enumerate(originals.values())
        for _, line, column in marks(source)
    ]
    lines, last, last_line = [[] for _ in compiled.split("\n")], (0, 0, 0, 0), 0
    for (_, line, column), target in zip(marks(compiled), targets, strict=False):
        fields = (column, *target)
        before = last if line == last_line else (0, *last[1:])
        lines[line].append("".join(vlq(a - b) for a, b in zip(fields, before, strict=True)))
        last, last_line = fields, line
    mappings = ";".join(",".join(segments) for segments in lines)
    return json.dumps({"version": 3, "sources": list(originals), "mappings": mappings, **members})


class Project(Case):
    """The project is the test's folder."""

    def write(self, path, source):
        """Returns the frames of the marked functions."""
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(MARK.sub("", source).encode())
        return frames(file.as_uri(), source)

    def write_package(self, folder, name, version):
        self.write(f"{folder}/package.json", json.dumps({"name": name, "version": version}))

    def attribute(self, profile, *flags):
        """The rows. Warnings go to `self.warnings`; a build with no grammar skips the test."""
        done = self.run_program(
            "report", "attribution", "-", *flags, "--format", "json", stdin=profile
        )
        if NO_JAVASCRIPT in done.stderr:
            self.skipTest(NO_JAVASCRIPT)
        self.warnings = done.stderr.replace(f"{self.folder}/", "")
        return json.loads(done.stdout)

    def place(self, functions, *flags, columns=("file", "function"), warning=None):
        """What becomes of each frame in FUNCTIONS. There must be this WARNING, or else none."""
        weights = [1 << n for n in range(len(functions))]
        rows = self.attribute(cpuprofile([[f] for f in functions], weights), *flags)
        self.assertRegex(self.warnings, warning or r"\A\Z")
        return [
            " ".join(row[column] or "-" for column in columns)
            for weight in weights
            for row in rows
            if row["self"] // 1000 & weight
        ]
