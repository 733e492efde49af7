"""What the tests of profiles in JSON share."""

import json

from program import Case


def node(number, name, url="file:///a.js", line=0, column=0, script="7", **members):
    """A node of V8's flat form."""
    frame = {
        "functionName": name,
        "scriptId": script,
        "url": url,
        "lineNumber": line,
        "columnNumber": column,
    }
    return {"id": number, "callFrame": frame, **members}


def root(**members):
    return node(1, "(root)", "", -1, -1, "0", **members)


def backwards(value):
    """VALUE, with the members of each object in the opposite order."""
    if isinstance(value, dict):
        return {key: backwards(value[key]) for key in reversed(value)}
    return [backwards(item) for item in value] if isinstance(value, list) else value


class JsonCase(Case):
    """A PROFILE is a value, or JSON as text or bytes."""

    def save(self, profile):
        text = profile if isinstance(profile, str | bytes) else json.dumps(profile)
        (self.folder / "p.json").write_bytes(text.encode() if isinstance(text, str) else text)
        return "p.json"

    def info(self, profile, *args):
        return super().info(self.save(profile), *args)

    def top(self, profile, *args):
        return self.rows("top", self.save(profile), *args)

    def weights(self, profile, *args):
        """The self weight of each function that has one."""
        return {row["function"]: row["self"] for row in self.top(profile, *args) if row["self"]}

    def stacks(self, profile, *args):
        """The weight of each stack that has one."""
        self.run_program("export", self.save(profile), "--to", "folded", "-o", "out", *args)
        lines = (self.folder / "out").read_text().splitlines()
        (self.folder / "out").unlink()
        pairs = (line.rsplit(" ", 1) for line in lines)
        return {stack: int(weight) for stack, weight in pairs if int(weight)}

    def assert_refused(self, profile, pattern):
        """Even --salvage does not read it."""
        done = self.run_program("info", self.save(profile), "--salvage", status=1)
        self.assertRegex(done.stderr, f"p.json: .*{pattern}.*; ")

    def assert_damaged(self, profile, pattern, salvaged):
        """SALVAGED is the self weights with --salvage."""
        done = self.run_program("info", self.save(profile), status=1)
        self.assertRegex(done.stderr, rf"p.json: byte \d+: .*{pattern}.*; .*--salvage")
        self.assertEqual(done.stderr.count("--salvage"), 1)
        self.assertEqual(self.weights(profile, "--salvage"), salvaged)
