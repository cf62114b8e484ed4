"""The chosen chromosome, fluor by fluor. This is how a translocation is told from an artefact."""

from dataclasses import dataclass

import numpy as np
from qtpy.QtCore import QPointF, QRectF, Qt
from qtpy.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap, QPolygonF
from qtpy.QtWidgets import QSizePolicy, QWidget

from napari_mfish.gui.controls import ink_on, pixmap
from napari_mfish.gui.desk.pictures import Pictures
from napari_mfish.gui.spread.choice import Choice
from napari_mfish.gui.spread.session import Session
from napari_mfish.karyotype.chromosome import Chromosome
from napari_mfish.result import Result
from napari_mfish.review.rereading import Reader
from napari_mfish.spread.fluors import fluor_colours, short_name
from napari_mfish.spread.genome import class_names
from napari_mfish.spread.palette import PSEUDOCOLOURS

_LINE, _DIAGRAM = 14, 40  # px: a row of text, and the column of the segments
_SLIP = 3
_INK, _FAINT, _CHOSEN = QColor(225, 225, 225), QColor(85, 85, 85), QColor(0, 160, 255)
_CENTRED = Qt.AlignmentFlag.AlignCenter
_EMPTY = "Click a chromosome, or press N for the most doubtful one."


@dataclass(frozen=True, eq=False)
class _Subject:
    chromosome: Chromosome
    strips: list[QPixmap]
    margin: float  # the share of a strip's height that lies beyond either tip
    called: int
    runner_up: int


class Inspector(QWidget):
    """From the left: the segments, DAPI, and each fluor with its profile. Underneath are the kit's codes."""

    def __init__(self, session: Session, pictures: Pictures) -> None:
        super().__init__()
        self._session, self._pictures = session, pictures
        self.subject: _Subject | None = None
        self._pressed: float | None = None
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(150)
        self.setToolTip(
            "A curve lies to the right where its fluor is on. The dots are the kit's codes.\n"
            "Click a segment, or drag over a stretch, to give only that part another class."
        )
        session.chosen.connect(self._follow)

    def y_of(self, share: float) -> float:
        strip = self._strip_box(0)
        margin = self.subject.margin if self.subject else 0
        return strip.top() + strip.height() * (margin + share * (1 - 2 * margin))

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.fillRect(self.rect(), QColor("black"))
            painter.setPen(_INK)
            if not (self.subject and (result := self._session.result)):
                doubt = self._session.choice.doubt
                text = (
                    doubt.advice
                    if doubt
                    else _EMPTY
                    if self._session.result
                    else "Press Analyse." * bool(self._session.cell)
                )
                painter.drawText(
                    self.rect().adjusted(12, 0, -12, 0), _CENTRED | Qt.TextFlag.TextWordWrap, text
                )
                return
            font = painter.font()
            font.setPixelSize(10)
            painter.setFont(font)
            self._paint_strips(painter, self.subject, result)
            self._paint_segments(painter, self.subject.chromosome, result)
            self._paint_codes(painter, self.subject, result)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.position().y()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is not None and abs(event.position().y() - self._pressed) > _SLIP:
            self._choose(*sorted(map(self._share_at, (self._pressed, event.position().y()))))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.subject and self._pressed is not None and abs(event.position().y() - self._pressed) <= _SLIP:
            segment, choice = (
                self.subject.chromosome.segment_at(self._share_at(self._pressed)),
                self._session.choice,
            )
            self._choose(
                *(
                    (0, 1)
                    if (choice.start, choice.stop) == (segment.start, segment.stop)
                    else (segment.start, segment.stop)
                )
            )
        else:
            self.mouseMoveEvent(event)
        self._pressed = None

    def _choose(self, start: float, stop: float) -> None:
        if (chromosome := self._session.choice.chromosome) and start < stop:
            self._session.choose(Choice(chromosome, start, stop))

    def _share_at(self, y: float) -> float:
        """Near a tip or the edge of a segment it is that very place, so that no sliver is left."""
        edges = [0, *(s.stop for s in self.subject.chromosome.segments)] if self.subject else [0]
        nearest = min(edges, key=lambda share: abs(self.y_of(share) - y))
        share = (y - self.y_of(0)) / (self.y_of(1) - self.y_of(0))
        return nearest if abs(self.y_of(nearest) - y) <= _SLIP else min(max(share, 0), 1)

    def _follow(self) -> None:
        result, choice = self._session.result, self._session.choice
        chromosome = choice.chromosome
        if result and choice.patch is not None:
            chromosome = Reader(result).read(choice.patch)
        if result and chromosome:
            strips = self._pictures.cutter(result).strips(chromosome)
            whole = (choice.start, choice.stop) == (0, 1)
            called = (
                chromosome.label if whole else chromosome.segment_at((choice.start + choice.stop) / 2).label
            )
            stretch = (
                chromosome.segment_at(chromosome.centromeres[0])
                if whole and chromosome.centromeres
                else choice
            )
            ranking = Reader(result).ranking(chromosome, stretch.start, stretch.stop)
            images = [pixmap(np.dstack([plane] * 3)) for plane in strips.planes]
            runner_up = next(label for label in ranking if label != called)
            self.subject = _Subject(
                chromosome, images, strips.margin / strips.planes.shape[1], called, runner_up
            )
        else:
            self.subject = None
        self.update()

    def _column(self, index: int) -> QRectF:
        """DAPI's is narrower, since it has no curve."""
        fluors = len(self.subject.strips) - 1 if self.subject else 1
        unit = (self.width() - _DIAGRAM) / (fluors + 0.68)
        left = _DIAGRAM + unit * max(index - 0.32, 0)
        return QRectF(left, _LINE, unit * (1 if index else 0.68), self.height() - 3 * _LINE - 2)

    def _strip_box(self, index: int) -> QRectF:
        """Short chromosomes are stretched a little, to make room for the mouse."""
        column, width = self._column(index), self._column(0).width() - 2
        natural = (
            width * self.subject.strips[0].height() / self.subject.strips[0].width() if self.subject else 1
        )
        height = min(1.5 * natural, column.height())
        return QRectF(column.left(), column.center().y() - height / 2, width, height)

    def _paint_strips(self, painter: QPainter, subject: _Subject, result: Result) -> None:
        names, colours = ("DAPI", *result.spread.fluors), ("#b0c0ff", *fluor_colours(result.spread.fluors))
        profile = subject.chromosome.profile
        heights = np.linspace(self.y_of(0), self.y_of(1), len(profile))
        for index, (name, colour, strip) in enumerate(zip(names, colours, subject.strips, strict=True)):
            column, box = self._column(index), self._strip_box(index)
            painter.drawPixmap(box, strip, QRectF(strip.rect()))
            painter.setPen(QColor(colour).lighter(130))
            title = painter.fontMetrics().elidedText(
                short_name(name), Qt.TextElideMode.ElideRight, int(column.width())
            )
            painter.drawText(QRectF(column.left(), 0, column.width(), _LINE), _CENTRED, title)
            if index:
                curve = box.right() + 1 + profile[:, index - 1] * (column.right() - box.right() - 4)
                outline = [
                    QPointF(box.right(), heights[0]),
                    *map(QPointF, curve, heights),
                    QPointF(box.right(), heights[-1]),
                ]
                painter.setBrush(QColor(colour).darker(220))
                painter.drawPolygon(QPolygonF(outline))

    def _paint_segments(self, painter: QPainter, chromosome: Chromosome, result: Result) -> None:
        names, choice = class_names(result.species), self._session.choice
        for segment in chromosome.segments:
            box = QRectF(
                QPointF(10, self.y_of(segment.start)), QPointF(_DIAGRAM - 6, self.y_of(segment.stop))
            )
            painter.fillRect(box, QColor(*PSEUDOCOLOURS[segment.label].tolist()))
            painter.setPen(QColor(ink_on(PSEUDOCOLOURS[segment.label])))
            painter.drawText(box.adjusted(0, -6, 0, 6), _CENTRED, names[segment.label])
        for segment in chromosome.suspected:
            box = QRectF(
                QPointF(_DIAGRAM - 5, self.y_of(segment.start)),
                QPointF(_DIAGRAM - 2, self.y_of(segment.stop)),
            )
            painter.fillRect(box, QColor(*PSEUDOCOLOURS[segment.label].tolist()))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(_INK)
        for y in map(self.y_of, chromosome.centromeres):
            painter.drawPolygon(QPolygonF([QPointF(10, y), QPointF(2, y - 4), QPointF(2, y + 4)]))
        if (choice.start, choice.stop) != (0, 1):
            painter.setPen(QPen(_CHOSEN, 1.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(
                QRectF(QPointF(8, self.y_of(choice.start)), QPointF(self.width() - 1, self.y_of(choice.stop)))
            )

    def _paint_codes(self, painter: QPainter, subject: _Subject, result: Result) -> None:
        kinds = {kind.label: index for index, kind in enumerate(result.species)}
        codes = result.kit.codes if result.kit else Reader(result).centres > 0.5
        for line, (words, label) in enumerate((("Called", subject.called), ("or else", subject.runner_up))):
            top = self.height() - (2 - line) * _LINE
            painter.setPen(_INK)
            text = f"{words} {result.species[kinds[label]].name}"
            painter.drawText(QRectF(4, top, 80, _LINE), Qt.AlignmentFlag.AlignVCenter, text)
            for index, (on, colour) in enumerate(
                zip(codes[kinds[label]], fluor_colours(result.spread.fluors), strict=True), 1
            ):
                painter.setPen(QColor(colour) if on else _FAINT)
                painter.setBrush(QColor(colour) if on else Qt.BrushStyle.NoBrush)
                painter.drawEllipse(QPointF(self._strip_box(index).center().x(), top + _LINE / 2), 4, 4)
