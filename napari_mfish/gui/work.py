"""The strip at the foot of a panel that runs long work and says how it went."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, TypeVar

import napari
from qtpy.QtCore import QObject, Qt, QTimer, Signal
from qtpy.QtWidgets import (
    QApplication,
    QGridLayout,
    QProgressBar,
    QProgressDialog,
    QPushButton,
    QWidget,
)

from napari_mfish.errors import InputError
from napari_mfish.gui.controls import plain_label
from napari_mfish.gui.docks import Closing
from napari_mfish.gui.interpreter import tune_python
from napari_mfish.gui.turns import GAP, Stages, give_way, resting, turn
from napari_mfish.runtime import Progress

T = TypeVar("T")

_REDRAW = 200  # ms
_AT_ONCE = 0.03  # seconds; what is over by then needs no dialog
_SLICE = 0.025  # seconds of `Stages` between two turns of the event loop


class _Log(QObject):
    said = Signal(str)


@cache
def _log() -> _Log:
    """The product's warnings, from whatever thread."""
    log, handler = _Log(), logging.Handler()
    handler.emit = lambda record: log.said.emit(record.getMessage())  # type: ignore[method-assign]
    logging.getLogger("napari_mfish").addHandler(handler)
    return log


class Runner(QObject):
    """Runs one job at a time off the GUI thread."""

    busy_changed = Signal(bool)
    advanced = Signal(float, str)
    failed = Signal(str)
    _advanced = Signal(object, float, str)
    _ended = Signal(object, object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, objectName="runner")
        self._pool = ThreadPoolExecutor(max_workers=1)
        self._job: threading.Event | None = None  # set to cancel
        self._stages: Stages | None = None
        self._next_slice = QTimer(self, singleShot=True, interval=GAP)
        self._next_slice.timeout.connect(self._take_turn)
        self._advanced.connect(self._pass_on)
        self._ended.connect(self._finish, Qt.ConnectionType.QueuedConnection)
        QApplication.instance().aboutToQuit.connect(self.cancel)

    @property
    def busy(self) -> bool:
        return self._job is not None or self.staging

    @property
    def staging(self) -> bool:
        return self._stages is not None

    def run(self, work: Callable[[Progress], T], then: Callable[[T], Stages | None]) -> None:
        """Replace any running job by `work`, and hand its result to `then` on the GUI thread."""
        self.finish_stages()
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
        self._stages = None

    def in_stages(self, stages: Stages | None) -> None:
        self.finish_stages()
        self._stages = stages
        self._take_turn()

    def finish_stages(self) -> None:
        """For whatever cannot be done while a job's `then` is half-way."""
        self._go_on(math.inf)

    def _take_turn(self) -> None:
        if resting():
            self._next_slice.start()
        elif self._stages is not None:
            with turn():
                self._go_on(_SLICE)

    def _go_on(self, seconds: float) -> None:
        # While they run they are not `_stages`, so that what they call does not try to finish them.
        stages, self._stages, end = self._stages, None, time.perf_counter() + seconds
        try:
            for pause in stages or ():
                if time.perf_counter() > end or (pause and seconds < math.inf):
                    self._stages = stages
                    return self._next_slice.start()
        except (InputError, OSError) as error:
            self.failed.emit(str(error))

    def _set_job(self, job: threading.Event | None) -> None:
        self._job = job
        self.busy_changed.emit(job is not None)

    def _pass_on(self, job: threading.Event, share: float, step: str) -> None:
        if job is self._job:
            self.advanced.emit(share, step)

    def _finish(self, job: threading.Event, done: Future[Any], then: Callable[[Any], Stages | None]) -> None:
        if job is self._job:
            self._set_job(None)
            try:
                self.finish_stages()
                self.in_stages(then(done.result()))
            except (InputError, OSError) as error:
                self.failed.emit(str(error))


def end_work_with(viewer: napari.Viewer, panel: QWidget) -> None:
    """What the `panel` is doing when the `viewer` closes could only fail."""
    closing = Closing(viewer, panel)
    for runner in panel.findChildren(Runner):
        closing.closed.connect(runner.abandon)


class WorkStatus(QWidget):
    """A `Runner` with a progress bar, a Cancel button and a message."""

    def __init__(self) -> None:
        super().__init__()
        runner = self._runner = Runner(self)
        self.busy_changed, self.run = runner.busy_changed, runner.run
        self.in_stages, self.finish_stages = runner.in_stages, runner.finish_stages
        self.message = plain_label()
        self.bar = QProgressBar()
        self.cancel_button = QPushButton("Cancel")
        self.cancel_button.setToolTip("Stop this step. Everything stays as it was before.")
        self.cancel_button.clicked.connect(self.cancel)
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.bar, 0, 0)
        layout.addWidget(self.cancel_button, 0, 1)
        layout.addWidget(self.message, 1, 0, 1, 2)
        # A job that is over at once should not make the panel jump, nor be slowed by a repaint at each step.
        self._redraw = QTimer(self, interval=_REDRAW)
        self._redraw.timeout.connect(self._show_progress)
        runner.busy_changed.connect(self._restart)
        runner.advanced.connect(self._note_progress)
        runner.failed.connect(self.say)
        _log().said.connect(self._hear)
        self._restart()

    @property
    def busy(self) -> bool:
        return self._runner.busy

    @property
    def staging(self) -> bool:
        return self._runner.staging

    def cancel(self) -> None:
        if self.busy:
            self._runner.cancel()
            self.say("Cancelled.")

    def say(self, text: str) -> None:
        self.message.setText(text)
        self.message.setVisible(bool(text))

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Say what is wrong with the user's input, if the block finds something."""
        try:
            yield
        except (InputError, OSError) as error:
            self.say(str(error))

    def _hear(self, text: str) -> None:
        self._notice = f" {text}"

    def _note_progress(self, share: float, step: str) -> None:
        self._share, self._step = share, step

    def _restart(self, working: bool = False) -> None:
        self._share, self._step, self._notice = 0, "Starting", ""
        for widget in (self.bar, self.cancel_button):
            widget.hide()
        self.say("")
        (self._redraw.start if working else self._redraw.stop)()

    def _show_progress(self) -> None:
        for widget in (self.bar, self.cancel_button):
            widget.show()
        self.bar.setValue(round(100 * self._share))
        self.say(f"{self._step}…{self._notice}")


def wait_for(work: Callable[[], T], text: str) -> T:
    """The result of `work` for a caller that must return it, such as a sample's command.

    The window stays alive behind a dialog. napari shows the message of an error, or of a cancellation.
    """
    if not QApplication.instance():
        return work()
    tune_python()
    pool = ThreadPoolExecutor(max_workers=1)
    future = pool.submit(work)
    pool.shutdown(wait=False)
    done = wait([future], timeout=_AT_ONCE).done
    give_way()
    if done:
        return future.result()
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
