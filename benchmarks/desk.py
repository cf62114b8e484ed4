"""How soon the review desk answers: python -m benchmarks.desk SLIDE

SLIDE is a folder of spreads. Each time runs from the gesture until the window has been redrawn.
"""

import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.viewer import idle, open_viewer, timed
from napari_mfish import Settings
from napari_mfish.gui.spread.layer_data import Role
from napari_mfish.gui.spread.session import Choice
from napari_mfish.io.batch import classify_files, plan_batch
from napari_mfish.review import classes, outlines

CORRECTION, NEXT_CELL = 0.1, 0.5  # the targets, in seconds


def gestures(panel: Any) -> dict[str, Callable[[], object]]:
    session, commands = panel.session, panel.desk.commands
    first, second, third, fourth = sorted(session.result.chromosomes, key=lambda c: -len(c.pixels))[:4]
    along = first.point_at(0.55) - first.point_at(0.45)
    side = session.result.readings.width * along[::-1] * [1, -1] / np.hypot(*along)

    def brush() -> None:
        session.workspace.find(Role.LABELS).data_setitem(tuple(fourth.pixels[:200].T), 21)
        session.catch_up()

    return {
        "choose": lambda: session.choose(Choice(third), find=True),
        "reassign": lambda: commands.assign("X"),
        "flip": lambda: commands.on_choice(classes.flip),
        "delete": lambda: commands.on_choice(classes.delete),
        "add": lambda: session.correct(lambda r: outlines.add(r, third.point_at(0.5))),
        "split": lambda: session.correct(
            lambda r: outlines.split(r, first.point_at(0.5) + np.array([side, -side]))
        ),
        "untangle": lambda: session.correct(lambda r: outlines.trace(r, second.axis)),
        "brush": brush,
        "undo": session.undo,
        "redo": session.redo,
    }


def main() -> None:
    times = defaultdict(list)
    with tempfile.TemporaryDirectory() as out, open_viewer() as (_, panel):
        list(classify_files(plan_batch([Path(sys.argv[1])], Path(out), Settings())[:8]))
        timed(lambda: panel.open([Path(out)]), lambda: panel.status.busy)
        for _ in panel.session.cells[1:]:
            for name, gesture in gestures(panel).items():
                idle(0.5)
                times[name].append(timed(gesture)[0])
            idle(1)
            times["next cell"].append(timed(lambda: panel.session.step(1), lambda: panel.status.busy)[0])
    print(f"{'':10} {'median ms':>10} {'worst ms':>10} {'median / target':>16}")
    for name, seconds in times.items():
        target = NEXT_CELL if name == "next cell" else CORRECTION
        usual = np.median(seconds)
        print(f"{name:10} {1000 * usual:10.0f} {1000 * max(seconds):10.0f} {usual / target:16.2f}")


if __name__ == "__main__":
    main()
