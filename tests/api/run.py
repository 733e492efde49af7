"""Runs test_NAME.py with the package on its path, under a Python that has what it needs."""

import os
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
READERS = ROOT / "build-readers" / "bin"
SKIPPED = 77

name, python = sys.argv[1], Path(sys.executable)
if name in ("fleet", "frames"):
    if not (READERS / "dask").exists():
        print("build-readers/ lacks pyarrow, pandas, Polars and Dask; .ci/run makes it")
        sys.exit(SKIPPED)
    python = READERS / "python"
os.environ.setdefault("TRACEMILL", str(ROOT / "build" / "tracemill"))
os.environ.setdefault("TRACEMILL_LIBRARY", str(ROOT / "build" / "libtracemill.so"))
os.environ["PYTHONPATH"] = os.pathsep.join(map(str, [HERE, ROOT / "python", HERE.parent / "cli"]))
os.execv(python, [python, "-B", "-m", "unittest", f"test_{name}", *sys.argv[2:]])
