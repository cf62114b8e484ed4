"""What happens when a spread is dropped on napari."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import napari

from napari_mfish.gui.spread.layer_data import KEY, LayerData, spread_layers
from napari_mfish.io.images import is_spread, is_truth, read_labels, read_spread, truth_file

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


def _listed(path: str | list[str]) -> list[str]:
    return [path] if isinstance(path, str) else path


def _read(path: str | list[str]) -> list[Any]:
    # Dropping all planes of a set calls this once for each, and must open the spread only once.
    viewer = napari.current_viewer()
    shown = [layer.metadata[KEY] for layer in viewer.layers if KEY in layer.metadata] if viewer else []
    seen = {(tag.spread.sources, tag.role, tag.fluor) for tag in shown}
    opened = {tag.spread.sources: tag.spread for tag in shown}
    layers = []
    for file in _listed(path):
        for data, options, kind in layers_of(Path(file).resolve()):
            tag = options["metadata"][KEY]
            tag.spread = opened.setdefault(tag.spread.sources, tag.spread)
            if (key := (tag.spread.sources, tag.role, tag.fluor)) not in seen:
                seen.add(key)
                layers.append((data, options, kind))
    return layers or _NOTHING_TO_ADD
