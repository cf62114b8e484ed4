"""The row in which spreads are opened, and one of them is chosen."""

from pathlib import Path

from qtpy.QtWidgets import QComboBox, QFileDialog, QMenu, QPushButton, QWidget

from napari_mfish.gui.controls import button, narrow, row, tipped
from napari_mfish.gui.spread.session import Session
from napari_mfish.io.formats import SUFFIXES


class CellChooser(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._names: list[str] = []
        self.box = tipped(narrow(QComboBox()), "The cell to work on.")
        self.previous_button = button("◀", "The cell before (Page Up).", lambda: session.step(-1))
        self.next_button = button("▶", "The next cell (Page Down).", lambda: session.step(1))
        self.open_button = tipped(QPushButton("Open…"), "Open spreads, or results that were saved.")
        menu = QMenu(self)
        menu.addAction("Images…", self._ask_for_files)
        menu.addAction("A folder of spreads or results…", self._ask_for_folder)
        self.open_button.clicked.connect(
            lambda: menu.popup(self.open_button.mapToGlobal(self.open_button.rect().bottomLeft()))
        )
        self.setLayout(layout := row(self.box, self.previous_button, self.next_button, self.open_button))
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setStretch(0, 1)
        self.box.activated.connect(lambda index: session.show(session.cells[index]))
        session.listed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        cells, cell = self._session.cells, self._session.cell
        if (names := [other.key[0] for other in cells]) != self._names:
            self._names = names
            self.box.clear()
            self.box.addItems(names)
        place = cells.index(cell) if cell in cells else -1
        self.box.setCurrentIndex(place)
        self.previous_button.setEnabled(place > 0)
        self.next_button.setEnabled(0 <= place < len(cells) - 1)

    def _ask_for_files(self) -> None:
        patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in SUFFIXES)
        if files := QFileDialog.getOpenFileNames(self, "Open spreads", "", f"Images ({patterns})")[0]:
            self._session.open(list(map(Path, files)))

    def _ask_for_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Open the spreads or results of one case"):
            self._session.open([Path(folder)])
