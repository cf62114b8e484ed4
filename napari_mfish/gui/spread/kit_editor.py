"""The table in which a lab enters its own kit."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from qtpy.QtCore import Qt, Signal
from qtpy.QtWidgets import (
    QDialog,
    QFileDialog,
    QFormLayout,
    QHeaderView,
    QLineEdit,
    QSpinBox,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)
from superqt.utils import signals_blocked

from napari_mfish.errors import InputError
from napari_mfish.gui.controls import button, row, tipped
from napari_mfish.gui.spread.layer_data import Role
from napari_mfish.gui.spread.workspace import Workspace
from napari_mfish.gui.status import WorkStatus
from napari_mfish.spread.genome import genome
from napari_mfish.spread.homologues import Floats
from napari_mfish.spread.kit import MOST_CLASSES, Kit, usual_levels
from napari_mfish.spread.kit_table import lab_file, read_kit, write_kit
from napari_mfish.spread.learning import learn_table

Codes = NDArray[np.bool_]


class KitEditor(QDialog):
    """The first row names the fluors. Under it, a tick says that the fluor paints that row's chromosome."""

    saved = Signal(str)

    def __init__(self, parent: QWidget, kit: Kit | None, workspace: Workspace | None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Kit")
        self._workspace = workspace
        self._known: tuple[Codes, Floats] | None = None  # the codes for which levels were measured
        self._may_replace = kit.name if kit else ""
        self.name = tipped(
            QLineEdit(kit.name if kit else ""), "The name under which the kit is kept and listed."
        )
        self.autosomes = tipped(
            QSpinBox(minimum=1, maximum=MOST_CLASSES - 2, keyboardTracking=False),
            "22 for human, 19 for mouse.",
        )
        self.paints = tipped(
            QSpinBox(minimum=3, maximum=15, keyboardTracking=False), "The number of fluors, without DAPI."
        )
        self.table = tipped(
            QTableWidget(), "Name the fluors in the first row, and tick those that paint each chromosome."
        )
        self.table.setStyleSheet("QTableView::indicator:unchecked { border: 1px solid grey }")
        self.table.horizontalHeader().hide()
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.verticalHeader().setMinimumSectionSize(18)
        self.table.verticalHeader().setDefaultSectionSize(18)
        self.import_button = button("Import CSV…", "Fill the table from a spreadsheet.", self._ask_for_file)
        self.learn_button = button(
            "Learn from this spread",
            "Fill the table from the spread's corrected labels, or its truth.",
            self.learn,
        )
        self.save_button = button("Save", "Keep the kit for this and every later spread.", self._save)
        self.status = WorkStatus()
        form = QFormLayout(self)
        form.addRow("Name", self.name)
        form.addRow("Autosomes", self.autosomes)
        form.addRow("Paints", self.paints)
        for widget in (self.table, row(self.import_button, self.learn_button, self.save_button), self.status):
            form.addRow(widget)
        self.resize(700, 640)

        fluors = workspace.spread.fluors if workspace else ("",) * 5
        if kit:
            self._show_kit(kit.arranged(fluors) or kit)
        else:
            self._fill(fluors, np.zeros((24, len(fluors)), bool))
        self.autosomes.valueChanged.connect(self._resize)
        self.paints.valueChanged.connect(self._resize)

    def load(self, path: Path) -> None:
        def show(kit: Kit) -> None:
            self.name.setText(kit.name)
            self._show_kit(kit)

        self.status.run(lambda _: read_kit(path), show)

    def _fluors(self) -> tuple[str, ...]:
        return tuple(self.table.item(0, column).text().strip() for column in range(self.table.columnCount()))

    def _codes(self) -> Codes:
        rows, columns = range(1, self.table.rowCount()), range(self.table.columnCount())
        return np.array(
            [[self.table.item(r, c).checkState() == Qt.CheckState.Checked for c in columns] for r in rows]
        )

    def _show_kit(self, kit: Kit) -> None:
        self._fill(kit.fluors, kit.codes)
        self._known = None if kit.levels is None else (kit.codes, kit.levels)

    def _fill(self, fluors: tuple[str, ...], codes: Codes) -> None:
        self.table.setRowCount(len(codes) + 1)
        self.table.setColumnCount(len(fluors))
        self.table.setVerticalHeaderLabels(["Fluor", *(kind.name for kind in genome(len(codes) - 2))])
        for column, fluor in enumerate(fluors):
            self.table.setItem(0, column, QTableWidgetItem(fluor))
            for place, on in enumerate(codes[:, column], 1):
                item = QTableWidgetItem()
                item.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsUserCheckable)
                item.setCheckState(Qt.CheckState.Checked if on else Qt.CheckState.Unchecked)
                self.table.setItem(place, column, item)
        for box, value in ((self.autosomes, len(codes) - 2), (self.paints, len(fluors))):
            with signals_blocked(box):
                box.setValue(value)

    def _resize(self) -> None:
        autosomes, paints, old = self.autosomes.value(), self.paints.value(), self._codes()
        old = np.pad(old, ((0, 0), (0, paints)))[:, :paints]
        codes = np.concatenate([np.pad(old[:-2], ((0, autosomes), (0, 0)))[:autosomes], old[-2:]])
        self._fill((self._fluors() + ("",) * paints)[:paints], codes)

    def _ask_for_file(self) -> None:
        if path := QFileDialog.getOpenFileName(self, "Import a kit", "", "Tables (*.csv *.tsv *.txt)")[0]:
            self.load(Path(path))

    def learn(self) -> None:
        workspace = self._workspace
        corrected = workspace and workspace.result and workspace.result.review.has_work
        roles = (Role.LABELS,) if corrected else (Role.TRUTH, Role.LABELS, Role.TRAINING)
        found = map(workspace.data, roles) if workspace else ()
        labels = next((image for image in found if image is not None and image.any()), None)
        if workspace is None or labels is None:
            self.status.say("Open a spread, and label its chromosomes or pick training pixels, first.")
            return
        fluors, codes = workspace.spread.fluors, self._codes()
        if codes.shape[1] != len(fluors):
            codes = np.zeros((len(codes), len(fluors)), bool)

        def show(table: tuple[Codes, Floats]) -> None:
            self._known = table
            self._fill(fluors, table[0])
            self.status.say("Check the table, tick any chromosome that this spread lacks, and save.")

        self.status.run(lambda _: learn_table(workspace.spread, labels, codes), show)

    def _save(self) -> None:
        name, codes, levels = self.name.text().strip(), self._codes(), None
        if self._known and self._known[0].shape == codes.shape:
            levels = np.where(codes == self._known[0], self._known[1], usual_levels(codes))
        try:
            kit, path = Kit(name, self._fluors(), codes, levels), lab_file(name)
            if path.exists() and name != self._may_replace:
                raise InputError(f"There is a kit called {name} already. Give this one another name.")
            path.parent.mkdir(parents=True, exist_ok=True)
            write_kit(kit, path)
        except (InputError, OSError) as error:
            self.status.say(str(error))
        else:
            self.saved.emit(name)
            self.accept()
