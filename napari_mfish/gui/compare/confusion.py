"""A confusion matrix whose cells can be clicked."""

from qtpy.QtCore import QPointF, QRectF, Qt, Signal
from qtpy.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from qtpy.QtWidgets import QWidget

from napari_mfish.comparison.scores import Confusion
from napari_mfish.spread.genome import ChromosomeClass

_HEAD, _FOOT = 15, 16  # px
_CENTRED = Qt.AlignmentFlag.AlignCenter


class ConfusionView(QWidget):
    chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._confusion: Confusion | None = None
        self._names: list[str] = []
        self.cell: tuple[int, int] | None = None
        self._hovered: tuple[int, int] | None = None
        self.setMouseTracking(True)
        self.setMinimumHeight(230)
        self.setToolTip(
            "Rows are the truth, and columns what the solver gave. Click a cell to see its pixels."
        )

    def show_confusion(self, confusion: Confusion | None, species: tuple[ChromosomeClass, ...] = ()) -> None:
        self._confusion, self._names = confusion, [*(kind.name for kind in species), "–"]
        self._hovered = None
        self.update()

    def box_of(self, row: int, column: int) -> QRectF:
        across = (self.width() - _HEAD) / len(self._names)
        down = (self.height() - _HEAD - _FOOT) / max(len(self._names) - 1, 1)
        return QRectF(_HEAD + column * across, _HEAD + row * down, across, down)

    def paintEvent(self, _: QPaintEvent) -> None:
        if self._confusion is None:
            return
        counts = self._confusion.counts
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor("black"))
            font = painter.font()
            font.setPixelSize(8)
            painter.setFont(font)
            painter.setPen(QColor(225, 225, 225))
            for place, name in enumerate(self._names):
                box = self.box_of(place, place)
                painter.drawText(QRectF(box.left() - 2, 0, box.width() + 4, _HEAD), _CENTRED, name)
                if place < len(counts):
                    painter.drawText(QRectF(0, box.top() - 2, _HEAD, box.height() + 4), _CENTRED, name)
            for row, column in zip(*counts.nonzero(), strict=True):
                # The root lets a few per cent show.
                strength = round(40 + 215 * (counts[row, column] / counts[row].sum()) ** 0.5)
                colour = QColor(60, 200, 110, strength) if row == column else QColor(255, 70, 50, strength)
                painter.fillRect(self.box_of(row, column).adjusted(0, 0, -1, -1), colour)
            font.setPixelSize(11)
            painter.setFont(font)
            painter.drawText(QRectF(0, self.height() - _FOOT, self.width(), _FOOT), _CENTRED, self._caption())
            if self.cell:
                painter.setPen(QPen(QColor("yellow"), 1.5))
                painter.drawRect(self.box_of(*self.cell).adjusted(-1, -1, 0, 0))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hovered = self._cell_at(event.position())
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        cell = self._cell_at(event.position())
        self.cell = None if cell == self.cell else cell
        self.update()
        self.chosen.emit()

    def _caption(self) -> str:
        if self._confusion is None or (cell := self._hovered or self.cell) is None:
            return "Rows: true class. Columns: class given."
        given = self._names[cell[1]] if cell[1] < len(self._names) - 1 else "no class"
        return f"Pixels of {self._names[cell[0]]} that were given {given}: {self._confusion.counts[cell]}"

    def _cell_at(self, point: QPointF) -> tuple[int, int] | None:
        first = self.box_of(0, 0)
        row, column = int((point.y() - _HEAD) // first.height()), int((point.x() - _HEAD) // first.width())
        return (row, column) if 0 <= row < len(self._names) - 1 and 0 <= column < len(self._names) else None
