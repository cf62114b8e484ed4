"""Small pieces that the parts of the embryo panel share."""

import html
from collections.abc import Callable

import numpy as np
from qtpy.QtGui import QImage, QPixmap
from qtpy.QtWidgets import QHBoxLayout, QPushButton, QWidget

from napari_mfish.embryo.images import Pixels

TABLES = "Tables (*.csv *.tsv *.txt)"


def button(text: str, tip: str, action: Callable[[], object]) -> QPushButton:
    made = QPushButton(text)
    made.setToolTip(tip)
    made.clicked.connect(lambda: action())
    return made


def row(*widgets: QWidget) -> QHBoxLayout:
    layout = QHBoxLayout()
    layout.setSpacing(4)
    for widget in widgets:
        layout.addWidget(widget)
    return layout


def plain_tip(text: str) -> str:
    """A tooltip that wraps, and shows a user's text as it is."""
    return f"<p>{html.escape(text)}</p>" if text else ""


def in_colour(pixels: Pixels) -> Pixels:
    return pixels if pixels.ndim == 3 else np.dstack([pixels] * 3)


def pixmap(pixels: Pixels) -> QPixmap:
    rows, columns = pixels.shape[:2]
    data = in_colour(pixels).tobytes()
    return QPixmap.fromImage(QImage(data, columns, rows, 3 * columns, QImage.Format.Format_RGB888).copy())
