"""The paper's ranked table for a folder, with thumbnails."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qtpy.QtCore import QAbstractTableModel, QSize, Qt, Signal
from qtpy.QtGui import QColor
from qtpy.QtWidgets import QAbstractItemView, QComboBox, QFileDialog, QTableView, QVBoxLayout, QWidget

from napari_mfish.embryo.align import THUMBNAIL
from napari_mfish.embryo.annotate import THRESHOLD, Annotation
from napari_mfish.embryo.examples import Example, read_examples
from napari_mfish.embryo.folder import Doubts, Entry, doubts, pair_up, write_annotations
from napari_mfish.embryo.model import Model
from napari_mfish.embryo.stages import RANGES
from napari_mfish.gui.controls import ask_where_to_save, button, pixmap, row
from napari_mfish.gui.embryo.controls import CAUTION_COLOUR, TABLES, in_colour, plain_tip
from napari_mfish.gui.embryo.staging import percent
from napari_mfish.gui.status import WorkStatus

_COMMONEST = 5  # terms that get a column of their own, as in the paper's table 3
_ALL, _DOUBTFUL = "All images", "Images with a note or doubt"


@dataclass(frozen=True)
class Column:
    """`cell` gives an entry's text and the value that it sorts by."""

    title: str
    width: int
    cell: Callable[[Entry], tuple[str, Any]]


def _words(title: str, width: int, text: Callable[[Entry], str]) -> Column:
    return Column(title, width, lambda entry: (text(entry), text(entry).casefold()))


def _number(
    title: str, width: int, value: Callable[[Annotation], float], text: Callable[[Any], str]
) -> Column:
    def cell(entry: Entry) -> tuple[str, float]:
        return (text(value(entry.annotation)), value(entry.annotation)) if entry.annotation else ("", -1)

    return Column(title, width, cell)


class _Rows(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.entries: list[Entry] = []
        self.columns: list[Column] = []

    def rowCount(self, parent: Any = None) -> int:
        return len(self.entries)

    def columnCount(self, parent: Any = None) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Any, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return section + 1 if role == Qt.ItemDataRole.DisplayRole else None
        title = self.columns[section].title
        return {Qt.ItemDataRole.DisplayRole: title, Qt.ItemDataRole.ToolTipRole: plain_tip(title)}.get(role)

    def data(self, index: Any, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        entry, column = self.entries[index.row()], self.columns[index.column()]
        if role == Qt.ItemDataRole.DisplayRole:
            return column.cell(entry)[0]
        if role == Qt.ItemDataRole.ToolTipRole:
            return plain_tip(
                column.cell(entry)[0] if index.column() else " ".join((f"{entry.known.image}.", *entry.notes))
            )
        if role == Qt.ItemDataRole.ForegroundRole and entry.notes:
            return QColor(CAUTION_COLOUR)
        if role == Qt.ItemDataRole.DecorationRole and index.column() == 0 and entry.embryo:
            return pixmap(in_colour(entry.embryo.picture))
        return None


class FolderTable(QWidget):
    image_chosen = Signal(object)

    def __init__(self, status: WorkStatus) -> None:
        super().__init__()
        self._status = status
        self.entries: dict[Path, Entry] = {}
        self.existing: dict[Path, Example] | None = None
        self._model: Model | None = None
        self._threshold = THRESHOLD
        self._order = ("Rankscore", Qt.SortOrder.DescendingOrder)
        self.rows = _Rows()
        self.view = QTableView()
        self.view.setModel(self.rows)
        self.view.setToolTip("Click a row to see and correct that embryo, or a heading to sort.")
        self.view.setIconSize(QSize(*THUMBNAIL[::-1]))
        self.view.verticalHeader().setDefaultSectionSize(THUMBNAIL[0] + 4)
        self.view.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.view.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.view.selectionModel().selectionChanged.connect(self._row_selected)
        self.view.horizontalHeader().setSortIndicatorShown(True)
        self.view.horizontalHeader().sortIndicatorChanged.connect(self._sort_by)
        self.filter = QComboBox()
        self.filter.addItems([_ALL, _DOUBTFUL, *(f"Stages {name}" for name in RANGES)])
        self.filter.setToolTip("Choose a range to see its five commonest terms side by side.")
        self.filter.currentIndexChanged.connect(lambda: self._arrange())
        check = button(
            "Check annotations…",
            "Open a table of existing annotations, and list the terms that are likely missing or wrong.",
            self._ask_existing,
        )
        export = button("Export…", "Save the rows shown, in this order, as a CSV table.", self._ask_export)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 0, 4, 0)
        self.buttons = (check, export)
        layout.addLayout(row(self.filter, check, export))
        layout.addWidget(self.view)

    def fill(self, entries: list[Entry], model: Model) -> None:
        if list(self.entries) != [entry.known.image for entry in entries]:
            self.existing = None
            self.filter.setCurrentIndex(0)
        self.entries, self._model = {entry.known.image: entry for entry in entries}, model
        self._arrange()

    def update_entry(self, entry: Entry, model: Model) -> None:
        """Show a correction in its row, which stays where it is."""
        image = entry.known.image
        if image in self.entries and entry.embryo and model is self._model:
            self.entries[image] = Entry(
                entry.known, entry.embryo.with_thumbnail(), entry.reading, entry.notes
            )
            self.rows.entries = [self.entries[shown.known.image] for shown in self.rows.entries]
            self.view.viewport().update()

    def set_threshold(self, threshold: float) -> None:
        self._threshold = threshold
        self._arrange()

    def check_against(self, table: Path) -> None:
        images = list(self.entries)

        def compare(read: tuple[list[Example], list[str]]) -> None:
            self.existing = pair_up(images, read[0])
            self._arrange()
            doubted = sum(self._doubts(entry) != Doubts() for entry in self.entries.values())
            found = f"{table.name} describes {len(self.existing)} of these images; {doubted} are in doubt."
            self._status.say(f"{found} {first_of(read[1])}")

        self._status.run(lambda progress: read_examples(table, need_range=False), compare)

    def export(self, path: Path) -> None:
        entries, model, threshold, existing = self.rows.entries, self._model, self._threshold, self.existing
        if model is not None:
            self._status.run(
                lambda progress: write_annotations(
                    path, entries, model, threshold=threshold, existing=existing
                ),
                lambda _: self._status.say(f"Wrote {len(entries)} rows to {path}."),
            )

    def _doubts(self, entry: Entry) -> Doubts:
        if self.existing is None or self._model is None:
            return Doubts()
        return doubts(entry, self.existing.get(entry.known.image), self._model, self._threshold)

    def _columns(self, stage_range: str | None) -> list[Column]:
        threshold = self._threshold
        columns = [
            _words("Image", 205, lambda entry: entry.known.image.name),
            _number("Range", 54, lambda one: RANGES.index(one.stage_range), RANGES.__getitem__),
            _number("Sure", 46, lambda one: one.confidence, percent),
            Column("Stage", 48, lambda e: ("1-3" if e.stage == 3 else str(e.stage or ""), e.stage or 0)),
            _number("Rankscore", 78, lambda one: one.rankscore(threshold), "{:.2f}".format),
        ]
        if self.existing is not None:
            columns += [
                _words("Likely missing", 150, lambda entry: ", ".join(self._doubts(entry).missing)),
                _words("Likely wrong", 150, lambda entry: ", ".join(self._doubts(entry).wrong)),
                _words("Range in doubt", 130, lambda entry: self._doubts(entry).stage_range),
            ]
        terms = self._model.terms_in(stage_range) if self._model and stage_range else []

        def term_column(name: str) -> Column:
            return _number(
                name,
                140,
                lambda one: one.term_confidences.get(name, 0),
                lambda confidence: f"{confidence:.2f}" if confidence > threshold else "–",
            )

        columns += [term_column(term.name) for term in terms[:_COMMONEST]]
        columns.append(_words("Terms", 220, lambda entry: ", ".join(entry.terms(threshold))))
        return [*columns, _words("Note", 320, lambda entry: " ".join(entry.notes))]

    def _arrange(self) -> None:
        shown, entries = self.filter.currentText(), list(self.entries.values())
        stage_range = shown.removeprefix("Stages ") if shown.startswith("Stages ") else None
        if stage_range:
            entries = [one for one in entries if one.annotation and one.annotation.stage_range == stage_range]
        elif shown == _DOUBTFUL:
            entries = [one for one in entries if one.notes or self._doubts(one) != Doubts()]
        columns, (title, order) = self._columns(stage_range), self._order
        titles = [column.title for column in columns]
        key = titles.index(title if title in titles else "Rankscore")
        entries.sort(
            key=lambda entry: columns[key].cell(entry)[1], reverse=order == Qt.SortOrder.DescendingOrder
        )
        same_columns = titles == [column.title for column in self.rows.columns]
        self.rows.beginResetModel()
        self.rows.entries, self.rows.columns = entries, columns
        self.rows.endResetModel()
        for index, column in enumerate([] if same_columns else columns):
            self.view.setColumnWidth(index, column.width)
        header = self.view.horizontalHeader()
        header.blockSignals(True)
        header.setSortIndicator(key, order)
        header.blockSignals(False)

    def _sort_by(self, column: int, order: Any) -> None:
        self._order = self.rows.columns[column].title, order
        self._arrange()

    def _row_selected(self, selected: Any) -> None:
        if selected.indexes():
            self.image_chosen.emit(self.rows.entries[selected.indexes()[0].row()].known.image)

    def _ask_existing(self) -> None:
        if name := QFileDialog.getOpenFileName(self, "Existing annotations", "", TABLES)[0]:
            self.check_against(Path(name))

    def _ask_export(self) -> None:
        if path := ask_where_to_save(self, "Export the table", "annotations.csv", TABLES):
            self.export(path)


def first_of(problems: list[str] | tuple[str, ...]) -> str:
    """A few of the problems, short enough for the status line."""
    more = f" And {len(problems) - 3} more." if len(problems) > 3 else ""
    return " ".join(problems[:3]) + more
