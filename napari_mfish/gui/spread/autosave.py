"""Saving every change, off the GUI thread."""

import time
from contextlib import suppress

from qtpy.QtCore import QObject, QTimer, Signal

from napari_mfish.errors import InputError
from napari_mfish.gui.turns import background_thread
from napari_mfish.io.open_cell import OpenCell

_PAUSE = 0.3  # seconds, so that the window is redrawn first and quick changes are saved together
_RETRY = 3000  # ms


class Autosave(QObject):
    """Python waits for the saving thread before it exits, so closing the window loses nothing."""

    saved = Signal(object)
    failed = Signal(str)  # with an empty text once saving works again
    moved = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._pool = background_thread()
        self._waiting: set[OpenCell] = set()
        self._failed: set[OpenCell] = set()
        retry = QTimer(self, interval=_RETRY)
        retry.timeout.connect(self._retry)
        retry.start()

    def save(self, cell: OpenCell) -> None:
        if cell not in self._waiting:
            self._waiting.add(cell)
            self._pool.submit(self._save, cell, time.monotonic() + _PAUSE)

    def _retry(self) -> None:
        for cell in tuple(self._failed):
            self.save(cell)

    def _save(self, cell: OpenCell, when: float) -> None:
        time.sleep(max(when - time.monotonic(), 0))
        self._waiting.discard(cell)
        try:
            note, failure = cell.save(), ""
            self._failed.discard(cell)
        except (OSError, InputError) as error:
            self._failed.add(cell)
            cause = error.strerror if isinstance(error, OSError) else error
            note, failure = (
                "",
                f"{cell.key[0]} is NOT saved in {cell.folder}: {cause}. Choose Save… to put it elsewhere.",
            )
        with suppress(RuntimeError):  # the window has been closed
            if failure or not self._failed:
                self.failed.emit(failure)
            if note:
                self.moved.emit(note)
            self.saved.emit(cell)
