"""Small widgets that the panels share."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from qtpy.QtCore import Qt
from qtpy.QtGui import QImage, QPixmap
from qtpy.QtWidgets import (
    QComboBox,
    QFileDialog,
    QFrame,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)
from superqt import QCollapsible
from superqt.utils import signals_blocked

from napari_mfish.gui.turns import rest

Widget = TypeVar("Widget", bound=QWidget)
_ROW = 17  # px


def tipped(widget: Widget, tip: str) -> Widget:
    widget.setToolTip(tip)
    return widget


def button(text: str, tip: str, action: Callable[[], object]) -> QPushButton:
    made = tipped(QPushButton(text), tip)
    made.clicked.connect(lambda: action())
    made.clicked.connect(lambda: rest())
    return made


def main_button(text: str, tip: str, action: Callable[[], object]) -> QPushButton:
    made = button(text, tip, action)
    made.setStyleSheet("font-size: 13pt; font-weight: bold; padding: 4px")
    return made


class TextTable(QTableWidget):
    """A compact table to read, in which one row is chosen."""

    def __init__(self) -> None:
        super().__init__(editTriggers=QTableWidget.EditTrigger.NoEditTriggers, showGrid=False, wordWrap=False)
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(_ROW)
        self.verticalHeader().setDefaultSectionSize(_ROW)
        self.horizontalHeader().setMinimumSectionSize(20)
        self.setStyleSheet("QHeaderView::section {padding: 0} QTableWidget::item {padding: 0}")

    def fill(self, header: Sequence[str], rows: Sequence[Sequence[str]], *, most_rows: int = 0) -> None:
        """With `most_rows` it is just as tall as its rows, up to so many."""
        chosen = min(max(self.currentRow(), 0), len(rows) - 1)
        with signals_blocked(self):
            self.setRowCount(len(rows))
            self.setColumnCount(len(header))
            self.setHorizontalHeaderLabels(header)
            for place, cells in enumerate(rows):
                for index, text in enumerate(cells):
                    self.setItem(place, index, QTableWidgetItem(text))
            self.resizeColumnsToContents()
            if most_rows:
                self.setFixedHeight(
                    self.horizontalHeader().sizeHint().height() + _ROW * min(len(rows), most_rows) + 6
                )
                self.selectRow(chosen)


def row(*widgets: QWidget) -> QHBoxLayout:
    layout = QHBoxLayout()
    layout.setSpacing(4)
    for widget in widgets:
        layout.addWidget(widget)
    return layout


def collapsible(title: str, content: QWidget, tip: str) -> QCollapsible:
    """A closed section. Its arrow is text, which unlike superqt's icon follows napari's theme."""
    section = QCollapsible(f"▸ {title}", expandedIcon=" ", collapsedIcon=" ")
    section.toggled.connect(lambda shown: section.setText(f"{'▾' if shown else '▸'} {title}"))
    section.toggleButton().setToolTip(f"Show or hide. {tip}")
    section.layout().setContentsMargins(0, 2, 0, 2)
    section.addWidget(content)
    return section


def column(*widgets: QWidget, stretch: bool = False) -> QWidget:
    """With `stretch`, spare room is left at the foot."""
    layout = QVBoxLayout(holder := QWidget())
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(2)
    for widget in widgets:
        layout.addWidget(widget)
    if stretch:
        layout.addStretch()
    return holder


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True, frameShape=QFrame.Shape.NoFrame)
    area.setWidget(content)
    return area


def narrow(box: QComboBox) -> QComboBox:
    """One whose longest entry does not widen the dock."""
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return box


def ink_on(colour: NDArray[np.uint8]) -> str:
    return "black" if colour @ [0.3, 0.6, 0.1] > 115 else "white"


def pixmap(picture: NDArray[np.uint8]) -> QPixmap:
    """Of an RGB or RGBA array."""
    rows, columns, depth = picture.shape
    form = QImage.Format.Format_RGB888 if depth == 3 else QImage.Format.Format_RGBA8888
    data = picture.tobytes()
    return QPixmap.fromImage(QImage(data, columns, rows, depth * columns, form).copy())


def ask_where_to_save(parent: QWidget, title: str, suggested: str, kinds: str) -> Path | None:
    """A name that is typed without a suffix of these `kinds` gets the first of them."""
    suffixes = re.findall(r"\*(\.[\w-]+)", kinds)
    typed = QFileDialog.getSaveFileName(parent, title, suggested, kinds)[0]
    if not typed or Path(typed).suffix.lower() in suffixes:
        return Path(typed) if typed else None
    # The dialog has not asked about replacing a file of the completed name.
    completed = Path(typed + suffixes[0])
    return ask_where_to_save(parent, title, str(completed), kinds) if completed.exists() else completed


def plain_label(text: str = "") -> QLabel:
    """A wrapping label that never reads a user's text as markup."""
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    label.setWordWrap(True)
    return label


def warning_label() -> QLabel:
    label = plain_label()
    label.setStyleSheet("background: #ffd37a; color: black; padding: 3px; border-radius: 3px")
    return label


def elided_label() -> QLabel:
    """One line, which is cut short rather than widen its dock."""
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    return label
