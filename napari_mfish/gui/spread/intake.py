"""Getting cells ready to be shown, among them those whose layers napari has added."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import napari
from napari.layers import Layer

from napari_mfish.errors import InputError
from napari_mfish.gui.docks import remove_layers
from napari_mfish.gui.shapes import prepare_shapes
from napari_mfish.gui.spread.layer_data import TO_OPEN, Role
from napari_mfish.gui.spread.workspace import Workspace, tag_of
from napari_mfish.gui.turns import meanwhile
from napari_mfish.io.open_cell import OpenCell
from napari_mfish.review.rereading import rehearse
from napari_mfish.spread.spread import Spread


def load_cell(cell: OpenCell) -> None:
    """With the compiled code that showing and correcting it will need."""
    cell.load()
    if cell.result:
        rehearse(cell.result)
    if cell.edits.region:
        prepare_shapes()


@dataclass(frozen=True)
class Newcomers:
    """`beginnings` are the layers that show only the beginning of a file or a folder."""

    viewer: napari.Viewer
    spreads: list[Spread]
    beginnings: dict[Layer, Path]

    @classmethod
    def take(cls, viewer: napari.Viewer, own: Spread | None) -> "Newcomers | None":
        spreads = {
            tag.spread: None for layer in viewer.layers if (tag := tag_of(layer)) and tag.spread is not own
        }
        beginnings = {
            layer: layer.metadata.pop(TO_OPEN) for layer in viewer.layers if TO_OPEN in layer.metadata
        }
        return cls(viewer, list(spreads), beginnings) if spreads or beginnings else None

    @property
    def paths(self) -> list[Path]:
        """What is still to be opened."""
        return list(dict.fromkeys(self.beginnings.values()))

    def adopting(
        self, case: Sequence[OpenCell], say: Callable[[str], None]
    ) -> Generator[Any, None, list[OpenCell]]:
        """The spreads' cells, which the `case` may have already. The last is loaded, and keeps its layers."""
        yield from remove_layers(self.viewer, [layer for layer in self.beginnings if not tag_of(layer)])
        known, cells = {cell.key: cell for cell in case}, []
        for spread in self.spreads:
            layers = Workspace(self.viewer, spread)
            cell = yield from meanwhile(partial(OpenCell.of, spread))
            cells.append(cell := known.get(cell.key, cell))
            cell.spread = cell.spread or spread
            cell.truth = next((layer.data for layer in layers.layers(Role.TRUTH)), cell.truth)
            if spread is self.spreads[-1]:
                try:
                    yield from meanwhile(partial(load_cell, cell))
                except InputError as error:
                    say(str(error))
                    cell.start_afresh()
            if spread is not self.spreads[-1] or cell.spread is not spread:
                yield from remove_layers(self.viewer, layers.layers())
        return cells
