"""Running long work without holding up the window."""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, wait
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar
from weakref import WeakSet

import napari
from qtpy.QtCore import QObject, Qt, QTimer, Signal
from qtpy.QtWidgets import (
    QApplication,
    QProgressDialog,
    QWidget,
)

from napari_mfish.errors import InputError
from napari_mfish.gui.docks import Closing
from napari_mfish.gui.interpreter import tune_python
from napari_mfish.gui.turns import (
    GAP,
    Stages,
    background_thread,
    before_each_repaint,
    give_way,
    repaint_is_due,
    resting,
    started,
    turn,
)
from napari_mfish.runtime import Progress

T = TypeVar("T")

_AT_ONCE = 0.03  # seconds; what is over by then needs no dialog
_SLICE = 0.015  # seconds of `Stages` between two turns of the event loop


class Runner(QObject):
    """Runs one job at a time off the GUI thread, and on it any `Stages` and actions, in order."""

    busy_changed = Signal(bool)
    advanced = Signal(float, str)
    failed = Signal(str)
    _advanced = Signal(object, float, str)
    _ended = Signal(object, object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        _runners.add(self)
        self._pool = background_thread()
        self._job: threading.Event | None = None  # set to cancel
        self._stages: deque[Stages] = deque()
        self._waiting: deque[Callable[[], object]] = deque()
        self._in_a_turn = self._paused = False
        self._next_turn = QTimer(self, singleShot=True, interval=GAP)
        self._next_turn.timeout.connect(self._take_turn)
        before_each_repaint(self._hurry)
        self._advanced.connect(self._pass_on)
        self._ended.connect(self._finish, Qt.ConnectionType.QueuedConnection)
        QApplication.instance().aboutToQuit.connect(self.cancel)

    @property
    def busy(self) -> bool:
        return self.has_job or self.staging

    @property
    def has_job(self) -> bool:
        return self._job is not None

    @property
    def staging(self) -> bool:
        return bool(self._stages or self._waiting)

    def run(self, work: Callable[[Progress], T], then: Callable[[T], Stages | None]) -> None:
        """Replace any running job by `work`, and hand its result to `then` on the GUI thread."""
        tune_python()
        if self._job is not None:
            self._job.set()
        job = threading.Event()

        def progress(share: float, step: str) -> None:
            if job.is_set():
                raise CancelledError
            self._advanced.emit(job, share, step)

        def end(done: Future[T]) -> None:
            with suppress(RuntimeError):  # the window has been closed
                self._ended.emit(job, done, then)

        self._set_job(job)
        self._pool.submit(work, progress).add_done_callback(end)

    def cancel(self) -> None:
        if self._job is not None:
            self._job.set()
            self._set_job(None)

    def abandon(self) -> None:
        self.cancel()
        self._stages.clear()
        self._waiting.clear()

    def in_stages(self, stages: Stages) -> None:
        self._stages.append(stages)
        self._take_turn()

    def when_free(self, action: Callable[[], object]) -> None:
        """After what is under way or waiting. What an action or a stage asks for goes before the others."""
        if self._in_a_turn and not self.staging:
            action()
        else:
            self._waiting.append(action)
            self._take_turn()

    def _hurry(self) -> None:
        """One repaint can serve several turns."""
        if not (self._paused or repaint_is_due()):
            self._take_turn()

    def _take_turn(self) -> None:
        if self._in_a_turn or not self.staging:
            return
        self._in_a_turn = True
        try:
            if not resting():
                with turn():
                    self._go_on()
        finally:
            self._in_a_turn = False
            if self.staging:
                self._next_turn.start()

    def _go_on(self) -> None:
        self._paused, end = False, time.perf_counter() + _SLICE
        while self.staging and not self._paused and time.perf_counter() < end:
            others, self._waiting = self._waiting, deque()
            try:
                (self._step if self._stages else others.popleft())()
            except (InputError, OSError) as error:
                self.failed.emit(str(error))
            finally:
                self._waiting += others

    def _step(self) -> None:
        try:
            self._paused = bool(next(self._stages[0]))
        except StopIteration:
            self._stages.popleft()

    def _set_job(self, job: threading.Event | None) -> None:
        self._job = job
        self.busy_changed.emit(job is not None)

    def _pass_on(self, job: threading.Event, share: float, step: str) -> None:
        if job is self._job:
            self.advanced.emit(share, step)

    def _finish(self, job: threading.Event, done: Future[Any], then: Callable[[Any], Stages | None]) -> None:
        def hand_over() -> Stages:
            yield from then(done.result()) or ()

        if job is self._job:
            self._waiting.append(partial(self.in_stages, hand_over()))
            self._set_job(None)
            self._take_turn()


_runners: WeakSet[Runner] = WeakSet()


def any_work() -> bool:
    """In any panel. Scripts that drive the viewer wait on this."""
    return any(runner.busy for runner in _runners)


def end_work_with(viewer: napari.Viewer, panel: QWidget) -> None:
    """What the `panel` is doing when the `viewer` closes could only fail."""
    closing = Closing(viewer, panel)
    for runner in panel.findChildren(Runner):
        closing.closed.connect(runner.abandon)


def wait_for(work: Callable[[], T], text: str) -> T:
    """The result of `work` for a caller that must return it, such as a sample's command.

    The window stays alive behind a dialog. napari shows the message of an error, or of a cancellation.
    """
    if not QApplication.instance() or threading.current_thread() is not threading.main_thread():
        return work()
    future = started(work)
    done = wait([future], timeout=_AT_ONCE).done
    give_way()
    if done:
        return future.result()
    tune_python()
    dialog = QProgressDialog(text, "Cancel", 0, 0, QApplication.activeWindow())
    watch = QTimer(dialog, interval=20)
    watch.timeout.connect(lambda: future.done() and dialog.accept())
    watch.start()
    dialog.exec()
    watch.timeout.disconnect()
    dialog.deleteLater()
    if not future.done():
        raise InputError("Cancelled.")
    return future.result()
