"""Timing what happens in a real window."""

import sys
import time
from collections.abc import Callable

import numpy as np
from qtpy.QtCore import QEventLoop, Qt, QTimer
from qtpy.QtWidgets import QApplication

_QUIET_TICKS = 5


def idle(seconds: float) -> None:
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def timed(action: Callable[[], object], busy: Callable[[], bool] = lambda: False) -> tuple[float, float]:
    """The seconds until `action` is over and drawn, and the longest for which the GUI thread stalled."""
    loop, ticks = QEventLoop(), [time.perf_counter()]

    def tick() -> None:
        ticks.append(time.perf_counter())
        if loop.isRunning() and not busy():
            loop.quit()

    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start()
    action()
    loop.exec()
    timer.stop()
    QApplication.processEvents()
    ticks.append(time.perf_counter())
    return ticks[-1] - ticks[0], float(np.diff(ticks).max())


def gesture(action: Callable[[], object]) -> tuple[float, float]:
    """Like `timed`, after a pause, and until no panel has had work for a moment."""
    idle(0.5)
    quiet_ticks = 0

    def busy() -> bool:
        nonlocal quiet_ticks
        module = sys.modules.get("napari_mfish.gui.runner")  # importing it would spoil a first use
        quiet_ticks = 0 if module and module.any_work() else quiet_ticks + 1
        return quiet_ticks < _QUIET_TICKS

    return timed(action, busy)
