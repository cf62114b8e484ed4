"""How soon six solvers stand side by side: python -m benchmarks.compare SPREAD"""

import sys
from pathlib import Path

from benchmarks.viewer import idle, open_viewer, timed

TARGET = 3.0  # seconds


def main() -> None:
    with open_viewer("Compare") as (_, panel):
        timed(lambda: panel.session.open([Path(sys.argv[1])]), lambda: panel.main.status.busy)
        for run in ("first", "second"):
            idle(1)
            seconds, stall = timed(panel.compare, lambda: panel.status.busy)
            print(f"{run}: {seconds:.2f} s, {seconds / TARGET:.2f} of the target; stall {stall:.2f} s")
        print(*panel.grid.titles, sep="\n")


if __name__ == "__main__":
    main()
