"""Small widgets that the panels share."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from qtpy.QtGui import QImage, QPixmap
from qtpy.QtWidgets import QHBoxLayout, QPushButton, QWidget
from superqt import QCollapsible

Widget = TypeVar("Widget", bound=QWidget)


def tipped(widget: Widget, tip: str) -> Widget:
    widget.setToolTip(tip)
    return widget


def button(text: str, tip: str, action: Callable[[], object]) -> QPushButton:
    made = tipped(QPushButton(text), tip)
    made.clicked.connect(lambda: action())
    return made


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


def pixmap(rgb: NDArray[np.uint8]) -> QPixmap:
    rows, columns = rgb.shape[:2]
    data = rgb.tobytes()
    return QPixmap.fromImage(QImage(data, columns, rows, 3 * columns, QImage.Format.Format_RGB888).copy())
