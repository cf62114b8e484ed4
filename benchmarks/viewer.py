"""A real viewer for the benchmarks that time the GUI. They need a display, or xvfb-run."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import napari
import numpy as np
from qtpy.QtCore import QEventLoop, Qt, QTimer
from qtpy.QtWidgets import QApplication


@contextmanager
def open_viewer(widget: str = "Karyotype") -> Iterator[tuple[napari.Viewer, Any]]:
    """A 1366 × 768 screen's worth, which keeps its results out of the user's own folder."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        os.environ["NAPARI_MFISH_RESULTS"] = scratch
        viewer = napari.Viewer()
        viewer.window.resize(1366, 710)
        _, panel = viewer.window.add_plugin_dock_widget("napari-mfish", widget)
        idle(0.3)
        yield viewer, panel
        idle(1)
        viewer.close()


def idle(seconds: float) -> None:
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def timed(action: Callable[[], object], busy: Callable[[], bool] = lambda: False) -> tuple[float, float]:
    """The seconds until `action` is over and drawn, and the longest for which the GUI thread stalled."""
    loop, ticks = QEventLoop(), [time.perf_counter()]

    def tick() -> None:
        ticks.append(time.perf_counter())
        if not busy():
            loop.quit()

    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    action()
    timer.start()
    loop.exec()
    timer.stop()
    QApplication.processEvents()
    ticks.append(time.perf_counter())
    return ticks[-1] - ticks[0], float(np.diff(ticks).max())
