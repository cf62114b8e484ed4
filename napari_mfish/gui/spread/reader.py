"""What happens when a spread, a result or a folder of them is dropped on napari."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import napari

from napari_mfish.errors import InputError
from napari_mfish.gui.spread.layer_data import KEY, LayerData, spread_layers
from napari_mfish.io.cases import holds_cells, list_cells, result_folder
from napari_mfish.io.images import is_spread, is_truth, read_labels, read_spread, truth_file
from napari_mfish.io.open_cell import OpenCell
from napari_mfish.io.source import source_of

_NOTHING_TO_ADD = [(None,)]


def get_reader(path: str | list[str]) -> Callable[[str | list[str]], list[Any]] | None:
    """Other images and folders are left to other readers."""
    ours = (holds_cells(p) if _is_case(p) else is_spread(p) for p in _listed(path))
    return _read if all(ours) else None


def layers_of(path: Path) -> list[LayerData]:
    spread = read_spread(path)
    truth = truth_file(source) if (source := source_of(spread)) else None
    layers = spread_layers(spread, read_labels(truth) if truth else None)
    if is_truth(path):
        layers[-1][1]["visible"] = True
    return layers


def _is_case(path: Path) -> bool:
    return path.is_dir() or result_folder(path) is not None


def _first_cell(path: Path) -> list[LayerData]:
    """The panel opens the rest, and the results, when it sees these layers."""
    cells, messages = list_cells([path])
    if not cells:
        raise InputError("\n".join(messages))
    (cell := OpenCell(cells[0])).load()
    layers = spread_layers(cell.spread, cell.truth) if cell.spread else []
    for _, options, _ in layers:
        options["metadata"][KEY].case = path
    return layers


def _not_yet_shown(layers: list[LayerData], viewer: napari.Viewer | None) -> list[LayerData]:
    """Dropping all planes of a set reads it once for each, and must open it only once."""
    shown = [layer.metadata[KEY] for layer in viewer.layers if KEY in layer.metadata] if viewer else []
    seen = {(tag.spread.sources, tag.spread.scene, tag.role, tag.fluor) for tag in shown}
    opened = {(tag.spread.sources, tag.spread.scene): tag.spread for tag in shown}
    new = []
    for layer in layers:
        tag = layer[1]["metadata"][KEY]
        if tag.case is None:
            tag.spread = opened.setdefault((tag.spread.sources, tag.spread.scene), tag.spread)
        if (key := (tag.spread.sources, tag.spread.scene, tag.role, tag.fluor)) not in seen or tag.case:
            seen.add(key)
            new.append(layer)
    return new


def _listed(path: str | list[str]) -> list[Path]:
    return [Path(file).resolve() for file in ([path] if isinstance(path, str) else path)]


def _read(path: str | list[str]) -> list[Any]:
    layers = [layer for p in _listed(path) for layer in (_first_cell(p) if _is_case(p) else layers_of(p))]
    return _not_yet_shown(layers, napari.current_viewer()) or _NOTHING_TO_ADD
