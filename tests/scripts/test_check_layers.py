import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))
from check_layers import faults

LAYERS = ["base", "read/a", "read/b", "kernel", "query"]


def faults_of(path, included):
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        (root / "docs").mkdir()
        table = "".join(f"| `src/{layer}/` | a job |\n" for layer in LAYERS)
        (root / "docs/architecture.md").write_text(table)
        file = root / "src" / path
        file.parent.mkdir(parents=True)
        file.write_text(f'#include <stdio.h>\n#include "{included}"\n')
        return list(faults(root))


class Layers(unittest.TestCase):
    def test_allowed(self):
        for path, included in [
            ("kernel/x.c", "base/y.h"),
            ("read/a/deep/x.c", "read/a/y.h"),
            ("query/x.c", "read/b/y.h"),
        ]:
            self.assertEqual(faults_of(path, included), [])

    def test_refused(self):
        for path, included, cause in [
            ("base/x.h", "kernel/y.h", "base may not use kernel/y.h"),
            ("read/b/x.c", "read/a/y.h", "read/b may not use"),
            ("kernel/x.c", "read/a/y.h", "kernel may not use"),
            ("base/x.c", "base/../query/y.h", "by its path"),
            ("new/x.c", "base/y.h", "not in docs/architecture.md"),
        ]:
            (fault,) = faults_of(path, included)
            self.assertIn(cause, fault)
