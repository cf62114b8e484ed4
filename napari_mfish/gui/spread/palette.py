"""The pseudocolours as a grid: a legend, or a palette to pick training pixels with."""

from collections.abc import Mapping

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QButtonGroup, QGridLayout, QPushButton, QSizePolicy, QWidget

from napari_mfish.gui.controls import ink_on
from napari_mfish.spread.genome import HUMAN, ChromosomeClass
from napari_mfish.spread.palette import PSEUDOCOLOURS


class Palette(QWidget):
    """A swatch for each class, with a count if one is given."""

    chosen = Signal(int)

    def __init__(self, tip: str, *, columns: int, checkable: bool) -> None:
        super().__init__()
        self._tip, self._columns, self._checkable = tip, columns, checkable
        self._species: tuple[ChromosomeClass, ...] = ()
        self._group = QButtonGroup(self)
        self._group.idClicked.connect(self.chosen)
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(2)
        self.show_classes(HUMAN)

    def swatch(self, label: int) -> QPushButton:
        return self._group.button(label)

    def show_classes(
        self, species: tuple[ChromosomeClass, ...], counts: Mapping[int, int] | None = None
    ) -> None:
        if species != self._species:
            self._build(species)
        for kind in species:
            self.swatch(kind.label).setText(
                kind.name if counts is None else f"{kind.name} ({counts.get(kind.label, 0)})"
            )

    def _build(self, species: tuple[ChromosomeClass, ...]) -> None:
        self._species = species
        for old in self._group.buttons():
            self._group.removeButton(old)
            old.deleteLater()
        for place, kind in enumerate(species):
            red, green, blue = PSEUDOCOLOURS[kind.label].tolist()
            ink = ink_on(PSEUDOCOLOURS[kind.label])
            swatch = QPushButton()
            swatch.setCheckable(self._checkable)
            swatch.setToolTip(self._tip.format(kind.name))
            swatch.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            swatch.setStyleSheet(
                f"QPushButton {{background: rgb({red}, {green}, {blue}); color: {ink}; padding: 1px 0;"
                f"border: 2px solid transparent}}"
                f"QPushButton:checked {{border-color: {ink}; font-weight: bold}}"
            )
            self._group.addButton(swatch, kind.label)
            self._grid.addWidget(swatch, *divmod(place, self._columns))
