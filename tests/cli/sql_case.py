"""What the tests of `sql` ask of the program."""

import json

from kernel_trace import KernelCase


def results(text):
    """The JSON arrays that follow one another in TEXT."""
    decoder, found, position = json.JSONDecoder(), [], 0
    while position < len(text):
        rows, position = decoder.raw_decode(text, position)
        found.append(rows)
        position += 1
    return found


class SqlCase(KernelCase):
    def ask(self, query, *flags):
        """A list for each row, of its cells as TSV has them."""
        done = self.run_program("sql", self.trace, query, "--format", "tsv", *flags)
        return [line.split("\t") for line in done.stdout.splitlines()[1:]]

    def column(self, query, *flags):
        return [row[0] for row in self.ask(query, *flags)]

    def one(self, query, *flags):
        (row,) = self.ask(query, *flags)
        return " ".join(row)

    def refused(self, query, *flags, status=1):
        done = self.run_program("sql", self.trace, query, *flags, status=status)
        self.assertEqual(done.stdout, "")
        return done.stderr
