"""Starting napari with the M-FISH panel docked."""

import gc
import sys
from collections.abc import Sequence
from itertools import count
from pathlib import Path

import napari
from qtpy.QtCore import QObject, QTimer

from napari_mfish.gui.docks import canvas_of, prepare_layers
from napari_mfish.gui.spread.panel import SpreadPanel

_COLLECT_EVERY, _FULLY_EVERY = 250, 120  # ms, and collections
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
    turns, frozen_modules = count(1), 0

    def collect() -> None:
        nonlocal frozen_modules
        if len(sys.modules) > frozen_modules + _MANY_MODULES:
            frozen_modules = len(sys.modules)
            gc.freeze()
        gc.collect(1 if next(turns) % _FULLY_EVERY else 2)

    timer = QTimer(owner, interval=_COLLECT_EVERY)
    timer.timeout.connect(collect)
    timer.destroyed.connect(lambda: gc.enable())
    timer.start()
    gc.disable()
