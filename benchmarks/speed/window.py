"""Timing what happens in a real window."""

import time
from collections.abc import Callable

import numpy as np
from qtpy.QtCore import QEventLoop, QObject, Qt, QTimer
from qtpy.QtWidgets import QApplication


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
    """Like `timed`, after a pause, and until every panel has ended the work that `action` started."""
    idle(0.5)
    workers: list[QObject] = []

    def busy() -> bool:
        if not any(worker.busy for worker in workers):
            windows = QApplication.topLevelWidgets()
            found = (child for window in windows for child in window.findChildren(QObject, "runner"))
            workers[:] = [worker for worker in found if worker.busy]
        return bool(workers)

    return timed(action, busy)
