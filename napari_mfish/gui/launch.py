"""Starting napari with the M-FISH panel docked."""

import gc
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import napari
from qtpy.QtCore import QObject, QTimer

from napari_mfish.gui.docks import canvas_of, prepare_layers
from napari_mfish.gui.spread.panel import SpreadPanel

_COLLECT_EVERY = 250  # ms
_FULLY_IN_A_LULL, _FULLY_ANYWAY = 120, 1200  # collections
_LULL = 0.01  # seconds of work between two of them
_MANY_MODULES = 30


def start_viewer() -> tuple[napari.Viewer, SpreadPanel]:
    """Also sets what holds for the whole process, as a plugin in someone else's napari should not."""
    prepare_layers()
    viewer = napari.Viewer(title="napari-mfish")
    _, panel = viewer.window.add_plugin_dock_widget("napari-mfish", "Karyotype")
    # Each call from Qt into Python waits this long for a worker, and one redraw makes hundreds.
    sys.setswitchinterval(0.0002)
    _collect_between_events(canvas_of(viewer))
    return viewer, panel


def run_viewer(paths: Sequence[Path]) -> None:
    """Open the spreads in `paths`, or else the sample."""
    viewer, panel = start_viewer()
    if paths:
        panel.open(paths)
    else:
        viewer.open_sample("napari-mfish", "spread")
    napari.run()


def _collect_between_events(owner: QObject) -> None:
    """Python would collect garbage in the midst of the longest work, walking through all that is imported."""
    frozen_modules, waited, used = 0, 0, time.process_time()

    def collect() -> None:
        nonlocal frozen_modules, waited, used
        if len(sys.modules) > frozen_modules + _MANY_MODULES:
            frozen_modules = len(sys.modules)
            gc.freeze()
        # A full collection walks through every layer, so it waits for a lull.
        fully = waited >= (_FULLY_IN_A_LULL if time.process_time() - used < _LULL else _FULLY_ANYWAY)
        gc.collect(2 if fully else 1)
        waited, used = 0 if fully else waited + 1, time.process_time()

    timer = QTimer(owner, interval=_COLLECT_EVERY)
    timer.timeout.connect(collect)
    timer.destroyed.connect(lambda: gc.enable())
    timer.start()
    gc.disable()
