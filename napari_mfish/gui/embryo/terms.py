"""Tier 2 on screen: the terms with their confidence bars, the threshold and the rankscore."""

import re
from typing import Any

from qtpy.QtCore import Qt, Signal
from qtpy.QtGui import QColor
from qtpy.QtWidgets import (
    QHeaderView,
    QLabel,
    QLineEdit,
    QSlider,
    QStyledItemDelegate,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from napari_mfish.embryo.annotate import THRESHOLD
from napari_mfish.embryo.folder import FAIR_AUC, Entry
from napari_mfish.embryo.model import Model, Term
from napari_mfish.embryo.training import reliability
from napari_mfish.gui.controls import row
from napari_mfish.gui.embryo.controls import plain_tip
from napari_mfish.gui.embryo.staging import percent

_BAR = Qt.ItemDataRole.UserRole


class _BarDelegate(QStyledItemDelegate):
    """Draws a cell's confidence as a bar behind its text, with a tick at the threshold."""

    def paint(self, painter: Any, option: Any, index: Any) -> None:
        super().paint(painter, option, index)
        if index.data(_BAR) is None:
            return
        confidence, threshold = index.data(_BAR)
        box = option.rect.adjusted(1, 2, -1, -2)
        colour = QColor("#2f7fd1") if confidence > threshold else QColor(128, 128, 128, 130)
        painter.fillRect(box, QColor(128, 128, 128, 50))
        painter.fillRect(box.x(), box.y(), round(confidence * box.width()), box.height(), colour)
        painter.fillRect(box.x() + round(threshold * box.width()), box.y(), 1, box.height(), QColor("orange"))
        painter.setPen(option.palette.text().color())
        painter.drawText(box.adjusted(3, -2, 0, 2), Qt.AlignmentFlag.AlignVCenter, percent(confidence))


class TermsView(QWidget):
    terms_chosen = Signal(object)
    term_selected = Signal()
    threshold_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.tree = QTreeWidget()
        self.tree.setHeaderLabels(["Term", "Confidence", "Reliability"])
        self.tree.setToolTip("Select a term to see where the evidence lies. Tick or untick it to correct it.")
        self.tree.headerItem().setToolTip(
            2, plain_tip("On genes left out of training: good is an AUC of 0.8 or more, poor is under 0.7.")
        )
        self.tree.setRootIsDecorated(False)
        self.tree.setStyleSheet(
            "QTreeView::item { height: 18px; } QTreeView::indicator:unchecked { border: 1px solid grey; }"
        )
        self.tree.setMinimumHeight(100)
        self.tree.setItemDelegateForColumn(1, _BarDelegate(self.tree))
        header = self.tree.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.tree.itemSelectionChanged.connect(self.term_selected)
        self.tree.itemChanged.connect(lambda: self.terms_chosen.emit(self._ticked()))
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(5, 95)
        self.slider.setValue(round(100 * THRESHOLD))
        self.slider.setToolTip("Terms surer than this count as present. The paper uses 60%.")
        self.slider.valueChanged.connect(lambda: self.threshold_changed.emit())
        self._threshold_label = QLabel()
        self.rankscore = QLabel()
        self.rankscore.setToolTip("The mean confidence of the terms above the threshold. It ranks a folder.")
        self.new_term = QLineEdit()
        self.new_term.setPlaceholderText("another term, then Enter")
        self.new_term.setToolTip("Give this embryo a term that is not in the list.")
        self.new_term.returnPressed.connect(self._add_typed)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(3)
        layout.addWidget(self.tree)
        layout.addLayout(row(self._threshold_label, self.slider, self.rankscore))
        layout.addWidget(self.new_term)
        self.display(None, None)

    @property
    def threshold(self) -> float:
        return self.slider.value() / 100

    @property
    def selected(self) -> str | None:
        return next((item.text(0) for item in self.tree.selectedItems()), None)

    def display(self, entry: Entry | None, model: Model | None) -> None:
        annotation = entry.annotation if entry else None
        self._threshold_label.setText(f"Threshold {self.threshold:.0%}")
        self.rankscore.setText(f"Rankscore {annotation.rankscore(self.threshold):.2f}" if annotation else "")
        self.new_term.setEnabled(annotation is not None)
        selected, terms, ticked, confidences = self.selected, {}, {}, {}
        if entry and annotation and model:
            terms = {term.name: term for term in model.terms_in(annotation.stage_range)}
            ticked = {name.casefold(): name for name in entry.terms(self.threshold)}
            confidences = annotation.term_confidences
        own = [name for key, name in ticked.items() if key not in map(str.casefold, terms)]
        names = own + sorted(terms, key=lambda name: -confidences[name])
        self.tree.blockSignals(True)
        # Rows are reused: one of them may still be handling the click that led here.
        while self.tree.topLevelItemCount() < len(names):
            self.tree.addTopLevelItem(QTreeWidgetItem())
        for index, item in enumerate(self._items(hidden_too=True)):
            item.setHidden(index >= len(names))
            name = names[index] if index < len(names) else ""
            item.setText(0, name)
            item.setCheckState(
                0, Qt.CheckState.Checked if name.casefold() in ticked else Qt.CheckState.Unchecked
            )
            item.setData(1, _BAR, (confidences[name], self.threshold) if name in terms else None)
            item.setText(2, _grade(terms[name]) if name in terms else "")
            tip = f"{name}: {reliability(terms[name]) if name in terms else 'your own term'}."
            for column in range(3):
                item.setToolTip(column, plain_tip(tip))
            item.setSelected(name == selected)
        self.tree.blockSignals(False)

    def _items(self, *, hidden_too: bool = False) -> list[Any]:
        items = [self.tree.topLevelItem(index) for index in range(self.tree.topLevelItemCount())]
        return [item for item in items if hidden_too or not item.isHidden()]

    def _ticked(self) -> tuple[str, ...]:
        return tuple(item.text(0) for item in self._items() if item.checkState(0) == Qt.CheckState.Checked)

    def _add_typed(self) -> None:
        typed = [" ".join(name.split()) for name in re.split("[|,;]", self.new_term.text()) if name.strip()]
        self.new_term.clear()
        if typed:
            self.terms_chosen.emit(tuple({n.casefold(): n for n in (*typed, *self._ticked())}.values()))


def _grade(term: Term) -> str:
    if term.auc is None:
        return "unknown"
    return "good" if term.auc >= 0.8 else "fair" if term.auc >= FAIR_AUC else "poor"
