"""The layers that show a spread, a result or a folder of them."""

import math
from pathlib import Path
from typing import Any

import napari
import numpy as np
from napari.utils.notifications import show_info

from napari_mfish.errors import InputError, UnclearChannels
from napari_mfish.gui.layer_tuples import LayerData, with_metadata
from napari_mfish.gui.spread.layer_data import KEY, TO_OPEN, spread_layers, units_of
from napari_mfish.io.answers import with_remembered_channels
from napari_mfish.io.cases import list_cells
from napari_mfish.io.finding import find_spreads, is_spread, result_folder, truth_file
from napari_mfish.io.formats import open_scenes
from napari_mfish.io.formats.scene import LARGEST_PLANE
from napari_mfish.io.images import read_channels, read_labels, read_source
from napari_mfish.io.open_cell import OpenCell
from napari_mfish.spread.fluors import unnamed_channel
from napari_mfish.spread.source import Source
from napari_mfish.words import counted

_MOST_LAYERS = 32


def layers_of(path: Path) -> list[LayerData]:
    """Those of the first spread. They tell the panel if there is more to open."""
    if path.is_dir() or result_folder(path):
        return _with_more(_first_cell(path), path)
    sources = find_spreads([path])
    if not any(map(is_spread, sources)) and not sources[0].planes:
        return _plain_image(path)
    source = with_remembered_channels(next(filter(is_spread, sources), sources[0]))
    try:
        truth = truth_file(source)
        layers = spread_layers(read_source(source), read_labels(truth) if truth else None)
    except UnclearChannels:
        return _with_more(_unnamed(source), path)
    if truth and truth.name == path.name:
        layers[-1][1]["visible"] = True
    return _with_more(layers, path) if len(sources) > 1 else layers


def _with_more(layers: list[LayerData], path: Path) -> list[LayerData]:
    return with_metadata(layers, TO_OPEN, path)


def _first_cell(path: Path) -> list[LayerData]:
    cells, messages = list_cells([path])
    for listed in cells:
        try:
            (cell := OpenCell(listed)).load()
        except InputError as error:
            if isinstance(error, UnclearChannels) and listed.source:
                return _unnamed(listed.source)
            messages.append(str(error))
        else:
            return spread_layers(cell.spread, cell.truth) if cell.spread else []
    raise InputError("\n".join(messages[:5]))


def _unnamed(source: Source) -> list[LayerData]:
    stored = read_channels(source)
    return [
        (plane, {"name": name or unnamed_channel(index), "blending": "additive"}, "image")
        for index, (name, plane) in enumerate(zip(stored.names, stored.planes, strict=True))
    ]


def _plain_image(path: Path) -> list[LayerData]:
    """A microscope's file that is no spread still shows: a layer a channel, and a slider for scenes."""
    with open_scenes(path) as scenes:
        first = scenes[0]
        alike = [scene for scene in scenes if scene.stack is first.stack]
        alike = alike[: max(LARGEST_PLANE // math.prod(first.stack.shape) // len(first.channels), 1)]
        options = {"blending": "additive", **units_of(first.pixel_size, leading=len(alike) > 1)}
        layers: list[LayerData] = [
            (
                np.squeeze([scene.read(index) for scene in alike]),
                {"name": name or unnamed_channel(index), **options},
                "image",
            )
            for index, name in enumerate(first.channels[:_MOST_LAYERS])
        ]
    show_info(
        f"{path.name} has {counted(len(first.channels), 'channel')}; M-FISH needs 4 to 16. "
        f"Showing {len(alike)} of its {counted(len(scenes), 'scene')}."
    )
    return layers


def not_yet_shown(layers: list[LayerData], viewer: napari.Viewer) -> list[LayerData]:
    """Dropping all planes of a set reads it once for each, and must open it only once."""
    shown = [layer.metadata for layer in viewer.layers]
    seen = {tag.spread.source for told in shown if (tag := told.get(KEY))}
    asked = {told.get(TO_OPEN) for told in shown} - {None}

    def is_new(told: dict[str, Any]) -> bool:
        if TO_OPEN in told:
            return KEY in told or not any(
                set(find_spreads([path])) & set(find_spreads([told[TO_OPEN]])) for path in asked
            )
        return KEY not in told or told[KEY].spread.source not in seen

    return layers if is_new(layers[0][1].get("metadata", {})) else []
