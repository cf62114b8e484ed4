"""What happens when a spread is dropped on napari."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import napari

from napari_mfish.errors import InputError
from napari_mfish.gui.spread.layer_data import KEY, LayerData, spread_layers
from napari_mfish.io.images import find_spreads, is_spread, is_truth, read_labels, read_spread, truth_file
from napari_mfish.runtime import Progress

_MOST_AT_ONCE = 20
_NOTHING_TO_ADD = [(None,)]


def get_reader(path: str | list[str]) -> Callable[[str | list[str]], list[Any]] | None:
    """Other TIFF images are left to other readers."""
    return _read if all(is_spread(Path(file)) for file in _listed(path)) else None


def layers_of(path: Path) -> list[LayerData]:
    spread, truth = read_spread(path), truth_file(path)
    layers = spread_layers(spread, read_labels(truth) if truth else None)
    if is_truth(path):
        layers[-1][1]["visible"] = True
    return layers


def read_all(paths: Sequence[Path], progress: Progress) -> tuple[list[LayerData], list[str]]:
    """The layers of the spreads in `paths`, and a message for each that cannot be opened."""
    files, layers = find_spreads(paths), []
    messages = [] if files else [f"There is no TIFF image in {', '.join(map(str, paths))}."]
    if len(files) > _MOST_AT_ONCE:
        messages.append(f"Opened the first {_MOST_AT_ONCE} of {len(files)} spreads.")
    for done, file in enumerate(files := files[:_MOST_AT_ONCE]):
        progress(done / len(files), f"Reading {file.name}")
        try:
            layers += layers_of(file.resolve())
        except InputError as error:
            messages.append(str(error))
    return layers, messages


def not_yet_shown(layers: list[LayerData], viewer: napari.Viewer | None) -> list[LayerData]:
    """Dropping all planes of a set reads it once for each, and must open it only once."""
    shown = [layer.metadata[KEY] for layer in viewer.layers if KEY in layer.metadata] if viewer else []
    seen = {(tag.spread.sources, tag.role, tag.fluor) for tag in shown}
    opened = {tag.spread.sources: tag.spread for tag in shown}
    new = []
    for layer in layers:
        tag = layer[1]["metadata"][KEY]
        tag.spread = opened.setdefault(tag.spread.sources, tag.spread)
        if (key := (tag.spread.sources, tag.role, tag.fluor)) not in seen:
            seen.add(key)
            new.append(layer)
    return new


def _listed(path: str | list[str]) -> list[str]:
    return [path] if isinstance(path, str) else path


def _read(path: str | list[str]) -> list[Any]:
    layers = [layer for file in _listed(path) for layer in layers_of(Path(file).resolve())]
    return not_yet_shown(layers, napari.current_viewer()) or _NOTHING_TO_ADD
