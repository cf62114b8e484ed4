"""The solvers' outputs side by side. They pan and zoom together, and with napari's own view.

napari's grid mode would do as much, but freezes the window for seconds while it adds a layer for each.
"""

import math
from collections.abc import Sequence

import numpy as np
from qtpy.QtCore import QPointF, QRect, QRectF, Qt, Signal
from qtpy.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QTransform, QWheelEvent
from qtpy.QtWidgets import QSizePolicy, QWidget

from napari_mfish.gui.spread.session import Session
from napari_mfish.spread.palette import Picture
from napari_mfish.spread.training import Labels

_TITLE, _SLIP = 16, 4  # px
_CHOSEN = QColor(0, 160, 255)


class Grid(QWidget):
    clicked = Signal(int, int, int)  # the view, and the row and column in the spread

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._camera = session, session.viewer.scene.camera
        self.titles: list[str] = []
        self._views: list[tuple[Labels, list[int]]] = []
        self.chosen: int | None = None
        self.point: tuple[int, int] | None = None
        self._pressed = self._last = QPointF()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(140)
        self.setToolTip("Drag to pan, and scroll to zoom. Click a pixel to have it explained.")
        self._camera.events.connect(self._follow_camera)

    def show_views(self, views: Sequence[tuple[str, Labels, Picture]]) -> None:
        """Each with its title, its labels, and their colours."""
        self.titles = [title for title, _, _ in views]
        self._views = [
            (labels, (0xFF000000 + colours.astype(np.int64) @ [1 << 16, 1 << 8, 1]).tolist())
            for _, labels, colours in views
        ]
        self.update()

    def box_of(self, index: int) -> QRectF:
        count = max(len(self.titles), 1)
        columns = max(
            range(1, count + 1), key=lambda n: min(self.width() / n, self.height() / math.ceil(count / n))
        )
        width, height = self.width() / columns, self.height() / math.ceil(count / columns)
        return QRectF(
            index % columns * width, index // columns * height + _TITLE, width - 2, height - _TITLE - 2
        )

    def to_screen(self, index: int) -> QTransform:
        """From the spread's x and y. Each view shows the largest square of what the canvas shows."""
        box, workspace = self.box_of(index), self._session.workspace
        scale = workspace.scale if workspace else (1, 1)
        y, x = np.divide(self._camera.center[-2:], scale) + 0.5
        zoom = (
            scale[0]
            * self._camera.zoom
            * min(box.width(), box.height())
            / max(min(self._session.viewer.canvas.size), 1)
        )
        return QTransform().translate(box.center().x(), box.center().y()).scale(zoom, zoom).translate(-x, -y)

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(45, 45, 45))
            font = painter.font()
            font.setPixelSize(11)
            painter.setFont(font)
            for index, (title, (labels, colours)) in enumerate(zip(self.titles, self._views, strict=True)):
                box, to_screen = self.box_of(index), self.to_screen(index)
                head = QRectF(box.left(), box.top() - _TITLE, box.width(), _TITLE)
                painter.setClipRect(box.united(head))
                painter.fillRect(head, _CHOSEN.darker(150) if index == self.chosen else QColor(45, 45, 45))
                painter.setPen(QColor("white"))
                painter.drawText(head.adjusted(3, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, title)
                painter.setClipRect(box)
                painter.fillRect(box, QColor("black"))
                seen = to_screen.inverted()[0].mapRect(box).toAlignedRect() & QRect(0, 0, *labels.shape[::-1])
                step = max(int(1 / (to_screen.m11() * self.devicePixelRatioF())), 1)
                painter.drawImage(to_screen.mapRect(QRectF(seen)), _image(labels, colours, seen, step))
                if self.point:
                    painter.setPen(QPen(QColor("white"), 1.5))
                    painter.drawEllipse(
                        to_screen.map(QPointF(self.point[1] + 0.5, self.point[0] + 0.5)), 6, 6
                    )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self._last = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (event.position() - self._pressed).manhattanLength() > _SLIP or self._last != self._pressed:
            self._pan((self._last - event.position()) / self.to_screen(0).m11())
            self._last = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._last == self._pressed and (found := self._place(event.position())):
            index, place = found
            self.clicked.emit(index, math.floor(place.y()), math.floor(place.x()))

    def wheelEvent(self, event: QWheelEvent) -> None:
        before = self._place(event.position())
        self._camera.zoom *= 1.25 ** (event.angleDelta().y() / 120)
        if before and (after := self._place(event.position())):
            self._pan(before[1] - after[1])

    def _place(self, point: QPointF) -> tuple[int, QPointF] | None:
        index = next((i for i in range(len(self.titles)) if self.box_of(i).contains(point)), None)
        return None if index is None else (index, self.to_screen(index).inverted()[0].map(point))

    def _pan(self, by: QPointF) -> None:
        if workspace := self._session.workspace:
            self._camera.center = (
                0,
                *(self._camera.center[-2:] + np.multiply([by.y(), by.x()], workspace.scale)),
            )

    def _follow_camera(self, _: object) -> None:
        self.update()


def _image(labels: Labels, colours: list[int], part: QRect, step: int) -> QImage:
    """Every `step`th pixel of that `part`, since no more would show."""
    seen = labels[part.top() : part.bottom() + 1 : step, part.left() : part.right() + 1 : step]
    rows, columns = seen.shape
    image = QImage(seen.tobytes(), columns, rows, columns, QImage.Format.Format_Indexed8).copy()
    image.setColorTable(colours)
    return image
