"""Long work on the GUI thread takes turns with the user's input, and with the repaint that it causes."""

import gc
import os
import sys
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import cache
from time import perf_counter
from typing import Any, TypeVar
from weakref import WeakSet

from qtpy.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer, Signal
from qtpy.QtWidgets import QApplication, QMainWindow

T = TypeVar("T")
Stages = Iterator[Any]
"""Work on the GUI thread that may pause between its parts, so that the window answers meanwhile."""
PAUSE = True
"""Yielded before a long part, such as adding a layer. It gets a turn to itself, after a repaint."""
GAP = 1  # ms, which is enough for the event loop to hand out all input that waits
_NICENESS = 5
_POLL, _LONGEST_UNPAINTED = 0.003, 0.07  # seconds


def run_through(stages: Stages) -> None:
    for _ in stages:
        pass


def background_thread() -> ThreadPoolExecutor:
    """It leaves the cores to the window first, as do the threads and processes that it starts."""

    def step_back() -> None:
        if sys.platform == "linux":  # elsewhere this would slow the whole process
            os.nice(_NICENESS)

    return ThreadPoolExecutor(max_workers=1, initializer=step_back)


def started(work: Callable[[], T]) -> Future[T]:
    """On a thread of its own."""
    pool = background_thread()
    future = pool.submit(work)
    pool.shutdown(wait=False)
    return future


def meanwhile(work: Callable[[], T]) -> Generator[Any, None, T]:
    """A stage that is done on another thread."""
    future = started(work)
    while not wait([future], timeout=_POLL).done:
        yield
    return future.result()


class _Rest(QTimer):
    """Runs for a moment after a turn. Qt would repaint before it looks at the input, so that waits too."""

    about_to_paint = Signal()

    def __init__(self) -> None:
        super().__init__(singleShot=True, interval=GAP, timerType=Qt.TimerType.PreciseTimer)
        self._watched: WeakSet[QObject] = WeakSet()
        self._unpainted: WeakSet[QObject] = WeakSet()
        self.paint_by = 0.0
        self.timeout.connect(self._end)

    def begin(self) -> None:
        if not self._watched:
            self.paint_by = perf_counter() + _LONGEST_UNPAINTED
        for window in QApplication.topLevelWidgets():
            if isinstance(window, QMainWindow):
                self._watched.add(window)
                window.installEventFilter(self)
        self.start()

    def eventFilter(self, window: QObject, event: QEvent) -> bool:
        if held := event.type() == QEvent.Type.UpdateRequest:
            self._unpainted.add(window)
        return held

    def _end(self) -> None:
        self.about_to_paint.emit()
        if self.isActive():
            return
        watched, unpainted = self._watched, self._unpainted
        self._watched, self._unpainted = WeakSet(), WeakSet()
        for window in watched:
            with suppress(RuntimeError):  # it has been closed
                window.removeEventFilter(self)
                if window in unpainted:
                    with turn():
                        QApplication.sendEvent(window, QEvent(QEvent.Type.UpdateRequest))


_rest = cache(_Rest)


def rest() -> None:
    """After long work."""
    _rest().begin()


def before_each_repaint(go_on: Callable[[], None]) -> None:
    """If `go_on` takes a turn, the repaint waits for it."""
    _rest().about_to_paint.connect(go_on)


def repaint_is_due() -> bool:
    return perf_counter() >= _rest().paint_by


def resting() -> bool:
    """Whether it is too soon for another turn."""
    return _rest().isActive()


@contextmanager
def turn() -> Iterator[None]:
    """Nothing else that is long, not even collecting garbage, is done in one stall with this block."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()
        rest()


def give_way() -> None:
    """For long work that cannot return to the event loop. Clicks wait, as they could undermine it."""
    rest()
    while resting():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
