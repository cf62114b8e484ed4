"""Running long work without holding up the window."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import suppress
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
from napari_mfish.gui.turns import GAP, Stages, give_way, resting, turn
from napari_mfish.runtime import Progress

T = TypeVar("T")

_AT_ONCE = 0.03  # seconds; what is over by then needs no dialog
_SLICE = 0.015  # seconds of `Stages` between two turns of the event loop


class Runner(QObject):
    """Runs one job at a time off the GUI thread, and on it whatever `Stages` it is given, in order."""

    busy_changed = Signal(bool)
    advanced = Signal(float, str)
    failed = Signal(str)
    _advanced = Signal(object, float, str)
    _ended = Signal(object, object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        _runners.add(self)
        self._pool = ThreadPoolExecutor(max_workers=1)
        self._job: threading.Event | None = None  # set to cancel
        self._stages: deque[Stages] = deque()
        self._in_a_stage = False
        self._next_turn = QTimer(self, singleShot=True, interval=GAP)
        self._next_turn.timeout.connect(self._take_turn)
        self._advanced.connect(self._pass_on)
        self._ended.connect(self._finish, Qt.ConnectionType.QueuedConnection)
        QApplication.instance().aboutToQuit.connect(self.cancel)

    @property
    def busy(self) -> bool:
        return self._job is not None or self.staging

    @property
    def staging(self) -> bool:
        return bool(self._stages)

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

    def in_stages(self, stages: Stages) -> None:
        self._stages.append(stages)
        self._take_turn()

    def when_free(self, action: Callable[[], object]) -> None:
        """Now, or else after the stages that are under way."""

        def later() -> Stages:
            yield
            action()

        if self.staging:
            self.in_stages(later())
        else:
            action()

    def finish_stages(self) -> None:
        """For whatever can neither wait nor be done while they are half-way."""
        self._go_on(math.inf)

    def _take_turn(self) -> None:
        if resting():
            self._next_turn.start()
        elif self.staging:
            with turn():
                self._go_on(_SLICE)

    def _go_on(self, seconds: float) -> None:
        if self._in_a_stage:
            return
        self._in_a_stage, end = True, time.perf_counter() + seconds
        try:
            while self._stages and time.perf_counter() < end:
                if self._step() and seconds < math.inf:
                    break
        finally:
            self._in_a_stage = False
            if self._stages:
                self._next_turn.start()

    def _step(self) -> bool:
        """Whether the stage asks for a pause."""
        try:
            return bool(next(self._stages[0]))
        except StopIteration:
            self._stages.popleft()
        except (InputError, OSError) as error:
            self.failed.emit(str(error))
        return False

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
            self._stages.append(hand_over())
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
    pool = ThreadPoolExecutor(max_workers=1)
    future = pool.submit(work)
    pool.shutdown(wait=False)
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
