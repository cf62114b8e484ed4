"""The list of a case's cells, and its table of findings by cell. Only what is on the screen is read."""

from typing import Any

from qtpy.QtCore import QAbstractListModel, QAbstractTableModel, QModelIndex, QObject, Qt, Signal
from qtpy.QtGui import QPixmap

from napari_mfish.gui.spread.session import Session
from napari_mfish.io.exports import THUMBNAIL, THUMBNAIL_SIZE
from napari_mfish.io.open_cell import OpenCell
from napari_mfish.karyotype.case import Case
from napari_mfish.karyotype.findings import SURE

Role = Qt.ItemDataRole


class CellList(QAbstractListModel):
    """A tick says that the cell counts in the case."""

    ticked = Signal(object, bool)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._cells: list[OpenCell] = []
        self._thumbnails: dict[OpenCell, QPixmap] = {}
        self.failures: dict[OpenCell, str] = {}
        session.listed.connect(self._refresh)
        session.autosave.saved.connect(self.redraw)

    def redraw(self, cell: OpenCell) -> None:
        self._thumbnails.pop(cell, None)
        self._refresh()

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return len(self._cells)

    def flags(self, index: QModelIndex) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsUserCheckable

    def data(self, index: QModelIndex, role: int = Role.DisplayRole) -> Any:
        cell = self._cells[index.row()]
        if role == Role.DecorationRole:
            return self._thumbnail(cell)
        if role not in (Role.DisplayRole, Role.CheckStateRole):
            return None
        summary = cell.listed.summary
        if role == Role.CheckStateRole:
            return summary and (Qt.CheckState.Unchecked if summary.review.excluded else Qt.CheckState.Checked)
        if summary is None:
            failure = self.failures.get(cell, "")
            return f"{cell.key[0]} · {'Failed' if failure else 'Not analysed'}\n{failure}"
        return f"{cell.key[0]} · {summary.state}\n{summary.iscn}"

    def setData(self, index: QModelIndex, value: Any, role: int = Role.EditRole) -> bool:
        self.ticked.emit(self._cells[index.row()], Qt.CheckState(value) == Qt.CheckState.Checked)
        return True

    def _thumbnail(self, cell: OpenCell) -> QPixmap:
        if cell not in self._thumbnails:
            picture = QPixmap(str(cell.folder / THUMBNAIL))
            if picture.isNull():
                picture = QPixmap(THUMBNAIL_SIZE, THUMBNAIL_SIZE)
                picture.fill(Qt.GlobalColor.black)
            self._thumbnails[cell] = picture.scaledToHeight(44, Qt.TransformationMode.SmoothTransformation)
        return self._thumbnails[cell]

    def _refresh(self) -> None:
        if self._cells != self._session.cells:
            self.beginResetModel()
            self._cells = list(self._session.cells)
            self.endResetModel()
        elif self._cells:
            self.dataChanged.emit(self.index(0), self.index(len(self._cells) - 1))


class FindingsByCell(QAbstractTableModel):
    """A row for each cell that counts, and a column for each finding, the clonal ones first."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.show_case(Case({}))

    def show_case(self, case: Case) -> None:
        self.beginResetModel()
        self.names = list(case.included)
        self._found = sorted(case.recurrences, key=lambda found: (not found.clonal, -len(found.cells)))
        self.endResetModel()

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return len(self.names)

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return len(self._found)

    def data(self, index: QModelIndex, role: int = Role.DisplayRole) -> Any:
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        sure = self._found[index.column()].cells.get(self.names[index.row()])
        return None if role != Role.DisplayRole or sure is None else "●" if sure >= SURE else "?"

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role != Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Vertical:
            return self.names[section]
        found = self._found[section]
        return f"{found.change}\n{len(found.cells)}{', clonal' * found.clonal}"
