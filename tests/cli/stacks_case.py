"""What the tests of folded stacks, pprof and their exports share."""

import tarfile

from program import ROOT, Case


class StacksCase(Case):
    def write(self, content, name="p"):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def top(self, *args, key="function"):
        return {row[key]: (row["self"], row["total"]) for row in self.rows("top", *args)}

    def export(self, format, *args, stdin=None):
        done = self.run_program("export", *args, "--to", format, stdin=stdin)
        return done.stdout.encode(errors="surrogateescape")

    def folded(self, *args, stdin=None):
        return self.export("folded", *args, stdin=stdin).decode()

    def warnings(self, *args):
        return self.run_program("info", *args).stderr

    def refusal(self, *args):
        return self.error_of("info", *args)

    def recording(self):
        """Unpacks a real profile of Node and its energy log, and returns their paths."""
        names = ["profile.cpuprofile", "metrics.mcollection"]
        with tarfile.open(ROOT / "examples/callbacks.tar.xz") as archive:
            return [self.write(archive.extractfile(f"callbacks/{n}").read(), n) for n in names]
