"""Each chromosome's tile, cut once and kept for as long as the chromosome is."""

from weakref import WeakKeyDictionary

import numpy as np
from qtpy.QtGui import QPixmap

from napari_mfish.gui.controls import pixmap
from napari_mfish.karyotype.chromosome import Chromosome
from napari_mfish.karyotype.tiles import Cutter, Style, Tile
from napari_mfish.result import Result

SCALE = 1.25


class Pictures:
    def __init__(self) -> None:
        self._cutter: tuple[object, Cutter] | None = None
        self._tiles: WeakKeyDictionary[Chromosome, dict[object, tuple[Tile, QPixmap]]] = WeakKeyDictionary()

    def cutter(self, result: Result) -> Cutter:
        """One serves all corrections of an analysis, so that the zoom does not jump."""
        if self._cutter is None or self._cutter[0] is not result.mask:
            self._cutter = result.mask, Cutter(result.spread, result.shifts, result.chromosomes, SCALE)
            self._tiles.clear()
        return self._cutter[1]

    def tile(
        self, result: Result, chromosome: Chromosome, style: Style, straighten: bool
    ) -> tuple[Tile, QPixmap]:
        cutter = self.cutter(result)
        own = self._tiles.setdefault(chromosome, {})
        if (style, straighten) not in own:
            tile = cutter.tile(chromosome, style, straighten)
            own[style, straighten] = tile, pixmap(np.dstack([tile.colour, tile.opacity]))
        return own[style, straighten]
