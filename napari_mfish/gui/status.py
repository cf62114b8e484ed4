"""The strip at the foot of a panel that runs long work and says how it went."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from qtpy.QtCore import QObject, QTimer, Signal
from qtpy.QtWidgets import (
    QGridLayout,
    QProgressBar,
    QPushButton,
    QWidget,
)

from napari_mfish.errors import InputError
from napari_mfish.gui.controls import plain_label
from napari_mfish.gui.runner import Runner

_REDRAW = 200  # ms


class _Log(QObject):
    said = Signal(str)


@cache
def _log() -> _Log:
    """The product's warnings, from whatever thread."""
    log, handler = _Log(), logging.Handler()
    handler.emit = lambda record: log.said.emit(record.getMessage())  # type: ignore[method-assign]
    logging.getLogger("napari_mfish").addHandler(handler)
    return log


class WorkStatus(QWidget):
    """A `Runner` with a progress bar, a Cancel button and a message."""

    def __init__(self) -> None:
        super().__init__()
        runner = self._runner = Runner(self)
        self.busy_changed, self.run = runner.busy_changed, runner.run
        self.in_stages, self.when_free = runner.in_stages, runner.when_free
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
        if self._runner.has_job:
            self._runner.cancel()
            self.say("Cancelled.")

    def say(self, text: str) -> None:
        self.message.setText(text)
        self.message.setVisible(bool(text))

    def forget(self) -> None:
        """Take back the message, unless it tells of a job that is running."""
        if not self._runner.has_job:
            self.say("")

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
