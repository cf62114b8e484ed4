"""Small widgets that the panels share."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from qtpy.QtGui import QImage, QPixmap
from qtpy.QtWidgets import QComboBox, QFrame, QHBoxLayout, QPushButton, QScrollArea, QVBoxLayout, QWidget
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
