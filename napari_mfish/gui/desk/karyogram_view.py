"""The karyogram that follows every correction, and takes some by mouse."""

from dataclasses import dataclass

import numpy as np
from qtpy.QtCore import QPointF, QRectF, Qt
from qtpy.QtGui import (
    QColor,
    QContextMenuEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QPolygonF,
    QTransform,
)
from qtpy.QtWidgets import QMenu, QSizePolicy, QWidget

from napari_mfish.gui.desk.commands import Commands
from napari_mfish.gui.desk.pictures import SCALE, Pictures
from napari_mfish.gui.spread.choice import Choice
from napari_mfish.gui.turns import Stages
from napari_mfish.karyotype.chromosome import Chromosome
from napari_mfish.karyotype.karyogram import paper_and_ink
from napari_mfish.karyotype.layout import MARKED, UNPLACED, Layout, Placed, Slot, arrange
from napari_mfish.karyotype.tiles import Style, Tile
from napari_mfish.result import Result
from napari_mfish.review import classes

_CHOSEN, _CONFIRMED = QColor(0, 160, 255), QColor(60, 190, 90)
_SLIP, _HANDLE = 5, 9  # px on the screen
_WIDE = 1.7  # times its height; so wide a dock shows two long rows instead of the standard four


@dataclass(frozen=True, eq=False)
class _Shown:
    chromosome: Chromosome
    tile: Tile
    pixmap: QPixmap
    placed: Placed

    @property
    def box(self) -> QRectF:
        return QRectF(self.placed.left, self.placed.top, self.pixmap.width(), self.pixmap.height())


class KaryogramView(QWidget):
    def __init__(self, commands: Commands, pictures: Pictures) -> None:
        super().__init__()
        self._commands, self._pictures, self._session = commands, pictures, commands.session
        self.style_name: Style = "pseudocolour"
        self.straighten = False
        self._layout: Layout | None = None
        self._shown: dict[Chromosome, _Shown] = {}
        self._to_screen = QTransform()
        self._grip: tuple[_Shown, int | None, QPointF] | None = None  # with the centromere that is held
        self._dragged_to: QPointF | None = None
        self.menu = QMenu(self)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(140)
        self._session.preparations.append(self.cut_tiles)
        self._session.changed.connect(self.refresh)
        self._session.chosen.connect(lambda: self.update())

    def refresh(self) -> None:
        result, self._layout, self._shown = self._session.result, None, {}
        if result and (cell := result.cell):
            cut = [self._pictures.tile(result, c, self.style_name, self.straighten) for c in cell.chromosomes]
            tiles = [tile for tile, _ in cut]
            abreast = 2 if self.width() > _WIDE * self.height() else 1
            self._layout = layout = arrange(cell, tiles, scale=SCALE, abreast=abreast, spare_slots=True)
            zoom = self._zoom(layout)
            left, top = (self.width() - zoom * layout.width) / 2, (self.height() - zoom * layout.height) / 2
            self._to_screen = QTransform(zoom, 0, 0, zoom, left, top)
            self._shown = {
                cell.chromosomes[p.index]: _Shown(cell.chromosomes[p.index], *cut[p.index], p)
                for p in layout.placed
            }
        self.update()

    def box_of(self, chromosome: Chromosome) -> QRectF:
        return self._to_screen.mapRect(self._shown[chromosome].box)

    def slot_box(self, name: str) -> QRectF:
        return next(
            self._slot_box(slot) for slot in (self._layout.slots if self._layout else ()) if slot.name == name
        )

    def handle_of(self, chromosome: Chromosome, which: int = 0) -> QPointF:
        """The tip of the arrow that marks a centromere."""
        shown = self._shown[chromosome]
        row = shown.tile.row_of(chromosome.centromeres[which])
        return self._to_screen.map(QPointF(shown.placed.left, shown.placed.top + row))

    def resizeEvent(self, _: object) -> None:
        self.refresh()

    def paintEvent(self, _: QPaintEvent) -> None:
        paper, ink = (QColor(*colour) for colour in paper_and_ink(self.style_name))
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.fillRect(self.rect(), paper)
            painter.setPen(ink)
            if self._layout is None:
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "This cell has no karyogram yet.")
                return
            for slot in self._layout.slots:
                left, right = (self._to_screen.map(QPointF(x, slot.foot)) for x in (slot.left, slot.right))
                painter.drawLine(left, right)
                caption = QRectF(left.x() - 20, left.y(), right.x() - left.x() + 40, 16)
                painter.drawText(caption, Qt.AlignmentFlag.AlignCenter, slot.name)
            for shown in self._shown.values():
                self._paint_chromosome(painter, shown)
            self._paint_choice(painter)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, chosen = event.position(), self._session.choice.chromosome
        self._grip = self._dragged_to = None
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if chosen in self._shown:
            for which in range(len(chosen.centromeres)):
                away = self.handle_of(chosen, which) - point
                if -1 <= away.x() <= _HANDLE + 2 and abs(away.y()) <= _HANDLE:
                    self._grip = self._shown[chosen], which, point
                    return
        shown = self._choose_at(point)
        self._grip = (shown, None, point) if shown else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip and (self._dragged_to or (event.position() - self._grip[2]).manhattanLength() > _SLIP):
            self._dragged_to = event.position()
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        grip, point, self._grip, self._dragged_to = self._grip, event.position(), None, None
        self.update()
        if grip is None or grip[0].chromosome is not self._session.choice.chromosome:
            return
        shown, which, start = grip
        if which is not None and point.y() != start.y():
            shares = list(shown.chromosome.centromeres)
            shares[which] = self._share_at(shown, point)
            self._commands.on_choice(classes.set_centromeres, tuple(shares))
        elif which is None and (slot := self._slot_at(point)) and slot.name != shown.placed.slot.name:
            if slot.name in UNPLACED:
                self._commands.on_choice(classes.set_mark, slot.name)
            else:
                self._commands.on_choice(
                    lambda r, c: classes.move_to_class(r, c, classes.label_named(r, slot.name))
                )

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._choose_at(event.position()):
            self._commands.on_choice(classes.flip)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if not (shown := self._choose_at(QPointF(event.pos()))):
            return
        do, chromosome, here = (
            self._commands.on_choice,
            shown.chromosome,
            self._share_at(shown, QPointF(event.pos())),
        )
        self.menu.clear()
        self.menu.addAction("Accept", lambda: do(classes.accept))
        self.menu.addAction("Flip", lambda: do(classes.flip))
        self.menu.addAction("Centromere here", lambda: do(classes.set_centromeres, (here,)))
        if len(chromosome.centromeres) == 1:
            both = (*chromosome.centromeres, here)
            self.menu.addAction("Second centromere here", lambda: do(classes.set_centromeres, both))
        self.menu.addSeparator()
        for mark, title in classes.MARKS.items():
            on = classes.has_mark(chromosome, mark)
            action = self.menu.addAction(
                title, lambda *_, mark=mark, on=on: do(classes.set_mark, mark, not on)
            )
            action.setCheckable(True)
            action.setChecked(on)
        self.menu.addSeparator()
        self.menu.addAction("Delete as debris", lambda: do(classes.delete))
        self.menu.popup(event.globalPos())

    def cut_tiles(self, result: Result) -> Stages:
        for chromosome in result.cell.chromosomes if result.cell else ():
            self._pictures.tile(result, chromosome, self.style_name, self.straighten)
            yield

    def _zoom(self, layout: Layout) -> float:
        return min(self.width() / layout.width, (self.height() - 6) / layout.height, 2)

    def _slot_box(self, slot: Slot) -> QRectF:
        box = QRectF(slot.left, slot.top, slot.right - slot.left, slot.foot - slot.top)
        return self._to_screen.mapRect(box).adjusted(-4, -2, 4, 14)

    def _slot_at(self, point: QPointF) -> Slot | None:
        slots = self._layout.slots if self._layout else ()
        return next((slot for slot in slots if self._slot_box(slot).contains(point)), None)

    def _choose_at(self, point: QPointF) -> _Shown | None:
        under = (s for c, s in self._shown.items() if self.box_of(c).adjusted(-2, -5, 2, 10).contains(point))
        shown = next(under, None)
        self._session.bring_forward()
        self._session.choose(Choice(shown.chromosome if shown else None), find=True)
        return shown

    def _share_at(self, shown: _Shown, point: QPointF) -> float:
        row = self._to_screen.inverted()[0].map(point).y() - shown.placed.top
        return float(shown.tile.shares[np.clip(round(row), 0, len(shown.tile.shares) - 1)])

    def _paint_chromosome(self, painter: QPainter, shown: _Shown) -> None:
        box, placed = self.box_of(shown.chromosome), shown.placed
        painter.drawPixmap(box, shown.pixmap, QRectF(shown.pixmap.rect()))
        marks = "▲" * placed.rearranged + "?" * placed.doubtful or "✓" * shown.chromosome.confirmed
        if marks:
            foot = self._to_screen.map(QPointF(0, placed.slot.foot)).y()
            painter.setPen(_CONFIRMED if shown.chromosome.confirmed else QColor(*MARKED))
            painter.drawText(
                QRectF(box.center().x() - 15, foot - 14, 30, 15), Qt.AlignmentFlag.AlignCenter, marks
            )

    def _paint_choice(self, painter: QPainter) -> None:
        chosen, doubt = self._session.choice.chromosome, self._session.choice.doubt
        for other in doubt.chromosomes if doubt else ():
            painter.setPen(QPen(_CHOSEN, 1, Qt.PenStyle.DashLine))
            painter.drawRect(self.box_of(other).adjusted(-1, -2, 1, 2))
        if chosen not in self._shown:
            return
        box, held = self.box_of(chosen), self._grip[1] if self._grip else None
        painter.setPen(QPen(_CHOSEN, 1.5))
        painter.drawRect(box.adjusted(-1, -2, 1, 2))
        if self._dragged_to and held is None:
            if slot := self._slot_at(self._dragged_to):
                painter.drawRoundedRect(self._slot_box(slot), 4, 4)
            box.moveCenter(self._dragged_to)
            painter.drawPixmap(box, self._shown[chosen].pixmap, QRectF(self._shown[chosen].pixmap.rect()))
            return
        painter.setBrush(_CHOSEN)
        for which in range(len(chosen.centromeres)):
            tip = self.handle_of(chosen, which)
            if self._dragged_to and held == which:
                tip.setY(min(max(self._dragged_to.y(), box.top()), box.bottom()))
            painter.drawPolygon(QPolygonF([tip, tip + QPointF(-_HANDLE, -5), tip + QPointF(-_HANDLE, 5)]))
