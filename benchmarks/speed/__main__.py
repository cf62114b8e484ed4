"""python -m benchmarks.speed DATA [PART...]

DATA holds adir/ and embryos/. Each time is also given against a random forest's on the small input, measured
in the same run. The viewer needs a display, or xvfb-run. `batch` takes ten minutes, and runs only if named.
"""

import argparse
import os
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.speed.inputs import Inputs
from benchmarks.speed.table import Table

PARTS = ("api", "commands", "viewer")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)} and batch")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        for name in ("RESULTS", "KITS", "CORRECTIONS"):
            os.environ[f"NAPARI_MFISH_{name}"] = str(Path(scratch, name))
        inputs = Inputs(options.data, Path(scratch))
        table = Table(inputs)
        for part in options.parts or PARTS:
            print(f"\n{part}")
            import_module(f"benchmarks.speed.{part}").measure(inputs, table)


if __name__ == "__main__":
    main()
