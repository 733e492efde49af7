"""What the tests of `tracemill pmu` share."""

import made_machine
from program import Case


class PmuCase(Case):
    """It starts with a server as its `machine`, and no catalogue installed."""

    def setUp(self):
        super().setUp()
        self.env["XDG_DATA_HOME"] = str(self.folder / "data")
        self.machine = made_machine.server(self.folder / "server")

    def use_hybrid(self):
        self.machine = made_machine.hybrid(self.folder / "hybrid")

    def pmu(self, *args, status=0):
        return self.run_program("pmu", *args, *self.machine.flags, status=status)

    def resolve(self, *args):
        return self.rows("pmu", "resolve", *args, *self.machine.flags)

    def configs(self, *args):
        """The config on each PMU."""
        return {row["pmu"]: int(row["config"], 16) for row in self.resolve(*args)}

    def words(self, *args):
        """The three configs on the first PMU."""
        row = self.resolve(*args)[0]
        return tuple(int(row[word], 16) for word in ("config", "config1", "config2"))

    def catalog(self, *events, name="own.json"):
        """The flags for a catalogue of EVENTS."""
        (self.folder / name).write_text(made_machine.catalog(events))
        return ["--catalog", name]

    def assert_refused(self, args, message):
        done = self.pmu("resolve", *args, status=1)
        self.assertIn(message, done.stderr)
        self.assertEqual(done.stdout, "")
