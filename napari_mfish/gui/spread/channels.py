"""The table in which a person says which channel is which."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from qtpy.QtCore import Signal
from qtpy.QtWidgets import QComboBox, QDialog, QGridLayout, QLabel, QVBoxLayout, QWidget

from napari_mfish.errors import InputError
from napari_mfish.gui.controls import button, pixmap, plain_label, row, tipped
from napari_mfish.gui.status import WorkStatus
from napari_mfish.io.answers import remember_channels
from napari_mfish.io.images import read_channels, read_source
from napari_mfish.spread.counterstain import evident_dapi
from napari_mfish.spread.fluors import (
    DAPI,
    FLUORS,
    IGNORED,
    own_spelling,
    unnamed_channel,
)
from napari_mfish.spread.kit_table import known_kits
from napari_mfish.spread.palette import Picture, stretch
from napari_mfish.spread.scale import resize
from napari_mfish.spread.source import Source
from napari_mfish.spread.spread import Spread

_HEIGHT, _COLUMNS = 130, 4
_LEAVE_OUT = "(leave out)"
_ADVICE = (
    "DAPI shows every chromosome, and each paint only some. "
    "If the names are right and the kit is a new one, close this and press New… beside Kit."
)


class ChannelDialog(QDialog):
    named = Signal(object)  # the spread, read with the new names

    def __init__(self, parent: QWidget, source: Source, why: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Which channel is which?")
        self._source = source
        self.boxes: list[QComboBox] = []
        self._table = QGridLayout()
        self.status = WorkStatus()
        self.kits = tipped(QComboBox(), "Name all but DAPI in the order of this kit's table.")
        self.kits.addItem("Fill in a kit's order…")
        with self.status.reporting():
            for name, kit in known_kits().items():
                self.kits.addItem(name, kit.fluors)
        self.kits.activated.connect(self._fill_from_kit)
        self.use_button = button(
            "Use these names", "They are remembered for files of the same kind.", self._use
        )
        layout = QVBoxLayout(self)
        layout.addWidget(plain_label(f"{why}\n{_ADVICE}".strip()))
        layout.addLayout(self._table)
        layout.addLayout(row(self.kits, self.use_button))
        layout.addWidget(self.status)
        self.status.run(lambda _: _previews(source), self._show)

    def _show(self, previews: list[tuple[str, str, Picture]]) -> None:
        for index, (stored, guess, picture) in enumerate(previews):
            thumbnail, box = (
                QLabel(),
                tipped(QComboBox(editable=True), "Choose its fluor, or type the kit's name for it."),
            )
            thumbnail.setPixmap(pixmap(picture))
            box.addItems(["", *(fluor.name for fluor in FLUORS), _LEAVE_OUT])
            box.setCurrentText(_LEAVE_OUT if guess == IGNORED else guess)
            line, place = divmod(index, _COLUMNS if len(previews) > 6 else 3)
            for offset, widget in enumerate((plain_label(stored), thumbnail, box)):
                self._table.addWidget(widget, 3 * line + offset, place)
            self.boxes.append(box)

    def _fill_from_kit(self) -> None:
        paints = [box for box in self.boxes if box.currentText() not in (DAPI.name, _LEAVE_OUT)]
        fluors = self.kits.currentData() or ()
        self.status.say(
            "" if len(fluors) == len(paints) else f"First mark DAPI, so that {len(fluors)} are left."
        )
        for box, fluor in zip(paints, fluors, strict=True) if len(fluors) == len(paints) else ():
            box.setCurrentText(fluor)

    def _use(self) -> None:
        names = tuple(
            IGNORED if box.currentText() == _LEAVE_OUT else box.currentText().strip() for box in self.boxes
        )

        def read(_: object) -> Spread:
            if not all(names):
                raise InputError("Give every channel a name, or leave it out.")
            spread = read_source(source := replace(self._source, channels=names))
            with suppress(OSError):  # it would only be asked again
                remember_channels(source)
            return spread

        def finish(spread: Spread) -> None:
            self.accept()
            self.named.emit(spread)

        self.status.run(read, finish)


def _previews(source: Source) -> list[tuple[str, str, Picture]]:
    """For each channel its stored name, what it is taken for so far, and a thumbnail."""
    stored = read_channels(source)
    guesses = list(map(own_spelling, stored.names))
    if DAPI.name not in guesses and (evident := evident_dapi(stored.planes)) is not None:
        guesses[evident] = DAPI.name
    rows, columns = stored.planes[0].shape
    shape = _HEIGHT, min(round(_HEIGHT * columns / rows), 2 * _HEIGHT)
    pictures = (
        np.dstack([(255 * stretch(resize(p.astype(np.float32), shape))).astype(np.uint8)] * 3)
        for p in stored.planes
    )
    names = (name or unnamed_channel(index) for index, name in enumerate(stored.names))
    return list(zip(names, source.channels or guesses, pictures, strict=True))
