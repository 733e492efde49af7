"""What the tests of CTF input ask of the program again and again."""

from ctf_trace import ORIGIN, write_trace
from program import Case


class TraceCase(Case):
    def trace(self, text=None, at="trace", **streams):
        """Writes a trace in the working folder, and returns its relative path."""
        write_trace(self.folder / at, text, **streams)
        return at

    def times(self, *args):
        """Of the events that are listed, in nanoseconds after ORIGIN."""
        return [int(row["time_ns"]) - ORIGIN for row in self.rows("events", *args)]

    def fields(self, *args):
        return [row["fields"] for row in self.rows("events", *args)]

    def assert_says(self, text, *parts):
        for part in parts:
            self.assertIn(part, text)

    def assert_fails(self, args, *parts, status=1):
        """It prints no data, and one line of error that has all PARTS."""
        done = self.run_program(*args, status=status)
        self.assertEqual(done.stdout, "")
        self.assertRegex(done.stderr, r"\Atracemill: [^\n]+\n\Z")
        self.assert_says(done.stderr, *parts)
