"""Through a napari that knows nothing of us. A time runs until the window has been redrawn."""

import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial

import napari
import numpy as np

from benchmarks.speed import viewer_embryos, viewer_spreads
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.table import Table
from benchmarks.speed.window import gesture


def measure(inputs: Inputs, table: Table) -> None:
    longest = []

    def tell(title: str, *times: tuple[float, float]) -> None:
        taken, stalls = np.transpose(times)
        worst = f", the slowest took {taken.max():.3f} s" * (len(taken) > 1)
        table.row(title, np.median(taken), f"stall {1000 * stalls.max():.0f} ms{worst}")
        longest.append((stalls.max(), title))

    def row(title: str, *actions: Callable[[], object]) -> None:
        tell(title, *map(gesture, actions))

    command = [sys.executable, "-m", "benchmarks.speed.first_use", inputs.real[0]]
    installed = os.environ | {
        name: str(inputs.fresh()) for name in ("NUMBA_CACHE_DIR", "NAPARI_MFISH_RESULTS")
    }
    for start in ("after an install", "next start, with a result"):
        for line in subprocess.check_output(command, env=installed, text=True).splitlines():
            title, taken, stall = line.split("\t")
            tell(f"{title}, {start}", (float(taken), float(stall)))

    viewer = napari.Viewer()
    viewer.window.resize(1366, 710)
    dock = partial(viewer.window.add_plugin_dock_widget, "napari-mfish")
    row("open a panel", *(partial(dock, name) for name in ("Karyotype", "Compare", "Embryos")))
    viewer_spreads.play(row, inputs, dock("Karyotype")[1], dock("Compare")[1])
    viewer_embryos.play(row, inputs, viewer, dock("Embryos")[1])
    viewer.close()
    print(f"  The longest stall is {1000 * max(longest)[0]:.0f} ms: {max(longest)[1]}.")
