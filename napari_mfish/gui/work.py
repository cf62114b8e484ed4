"""The strip at the foot of a panel that runs long work and says how it went."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import Any, TypeVar

from qtpy.QtCore import Qt, QTimer, Signal
from qtpy.QtWidgets import (
    QApplication,
    QGridLayout,
    QLabel,
    QProgressBar,
    QProgressDialog,
    QPushButton,
    QWidget,
)

from napari_mfish.errors import InputError
from napari_mfish.runtime import Progress

T = TypeVar("T")


def plain_label(text: str = "") -> QLabel:
    """A wrapping label that never reads a user's text as markup."""
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    label.setWordWrap(True)
    return label


class WorkStatus(QWidget):
    """Runs one job at a time off the GUI thread, with a progress bar, a Cancel button and a message."""

    busy_changed = Signal(bool)
    _advanced = Signal(object, float, str)
    _ended = Signal(object, object, object)

    def __init__(self) -> None:
        super().__init__()
        self._pool = ThreadPoolExecutor(max_workers=1)
        self._job: threading.Event | None = None  # set to cancel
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
        self._advanced.connect(self._show_progress)
        self._ended.connect(self._finish, Qt.ConnectionType.QueuedConnection)
        self._set_job(None)

    @property
    def busy(self) -> bool:
        return self._job is not None

    def run(self, work: Callable[[Progress], T], then: Callable[[T], None]) -> None:
        """Replace any running job by `work`, and hand its result to `then` on the GUI thread."""
        if self._job is not None:
            self._job.set()
        job = threading.Event()

        def progress(share: float, step: str) -> None:
            if job.is_set():
                raise CancelledError
            self._advanced.emit(job, share, step)

        self._set_job(job)
        self._show_progress(job, 0, "Starting")
        self._pool.submit(work, progress).add_done_callback(lambda done: self._ended.emit(job, done, then))

    def cancel(self) -> None:
        if self._job is not None:
            self._job.set()
            self._set_job(None)
            self.say("Cancelled.")

    def say(self, text: str) -> None:
        self.message.setText(text)
        self.message.setVisible(bool(text))

    def _set_job(self, job: threading.Event | None) -> None:
        self._job = job
        self.bar.setVisible(self.busy)
        self.cancel_button.setVisible(self.busy)
        self.busy_changed.emit(self.busy)

    def _show_progress(self, job: threading.Event, share: float, step: str) -> None:
        if job is self._job:
            self.bar.setValue(round(100 * share))
            self.say(f"{step}…")

    def _finish(self, job: threading.Event, done: Future[Any], then: Callable[[Any], None]) -> None:
        if job is not self._job:
            return
        self._set_job(None)
        self.say("")
        try:
            then(done.result())
        except (InputError, OSError) as error:
            self.say(str(error))


def wait_for(work: Callable[[], T], text: str) -> T:
    """The result of `work` for a caller that must return it, such as a sample's command.

    The window stays alive behind a dialog. napari shows the message of an error, or of a cancellation.
    """
    dialog = QProgressDialog(text, "Cancel", 0, 0, QApplication.activeWindow())
    pool = ThreadPoolExecutor(max_workers=1)
    future = pool.submit(work)
    pool.shutdown(wait=False)
    watch = QTimer(dialog, interval=20)
    watch.timeout.connect(lambda: future.done() and dialog.accept())
    watch.start()
    dialog.exec()
    dialog.deleteLater()
    if not future.done():
        raise InputError("Cancelled.")
    return future.result()
