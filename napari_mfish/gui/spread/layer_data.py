"""Spreads and label images as napari layer data. Our layers are known by their metadata, not their names."""

from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np
import pandas as pd
from napari.utils import Colormap, CyclicLabelColormap
from numpy.typing import ArrayLike

from napari_mfish.gui.layer_tuples import LayerData
from napari_mfish.spread.fluors import DAPI, fluor_colours
from napari_mfish.spread.genome import HUMAN, OVERLAP, ChromosomeClass, class_names
from napari_mfish.spread.palette import PSEUDOCOLOURS, contrast_limits
from napari_mfish.spread.spread import Spread
from napari_mfish.spread.training import Labels

KEY = "napari-mfish"
TO_OPEN = "napari-mfish to open"  # the file or folder of which a layer shows only the beginning
RIGHT, WRONG, HIGHLIGHTED = 1, 2, 3
ERROR_COLOURS = np.array([(0, 0, 0), (80, 80, 80), (255, 50, 30), (255, 255, 0)], np.uint8)


class Role(Enum):
    """The values are the layers' first names."""

    CHANNEL = "Channel"
    TRUTH = "Truth"
    REGION = "Region"
    MASK = "Mask"
    TRAINING = "Training pixels"
    PRUNED = "Pruned pixels"
    CONFIDENCE = "Confidence"
    LABELS = "Chromosomes"
    CHOSEN = "Chosen"
    ERRORS = "Errors"


@dataclass
class Tag:
    """`made` is what the product last put in the layer, by which the user's edits are known."""

    spread: Spread
    role: Role
    fluor: str = ""
    made: Labels | None = None


def spread_layers(spread: Spread, truth: Labels | None = None) -> list[LayerData]:
    """An additive image layer for each channel, and a hidden label layer for the truth."""
    layers: list[LayerData] = []
    names = (DAPI.name, *spread.fluors)
    colours = (DAPI.colour, *fluor_colours(spread.fluors))
    for name, colour, plane in zip(names, colours, (spread.dapi, *spread.paints), strict=True):
        options = {
            "name": name,
            "colormap": Colormap(["black", colour], name=f"M-FISH {colour}"),
            "blending": "additive",
            "contrast_limits": contrast_limits(plane),
            "gamma": 1.0 if name == DAPI.name else 1.8,
            "opacity": 0.35 if name == DAPI.name else 0.7,
            "metadata": {KEY: Tag(spread, Role.CHANNEL, name)},
        }
        layers.append((plane, options | units_of(spread.pixel_size), "image"))
    if truth is not None:
        options = {"name": Role.TRUTH.value, "visible": False, "metadata": {KEY: Tag(spread, Role.TRUTH)}}
        layers.append((truth, options | class_colours(HUMAN) | units_of(spread.pixel_size), "labels"))
    return layers


def units_of(pixel_size: tuple[float, float] | None, *, leading: bool = False) -> dict[str, Any]:
    """The options that give a layer its scale. `leading` is for one with an axis before Y and X."""
    return (
        {"scale": (1,) * leading + pixel_size, "units": ("pixel",) * leading + ("µm", "µm")}
        if pixel_size
        else {}
    )


def class_colours(species: tuple[ChromosomeClass, ...]) -> dict[str, Any]:
    """The options that give a label layer the pseudocolours, and each chromosome's name on hover."""
    names = {0: "background", **class_names(species), OVERLAP: "overlap"}
    return {
        "colormap": label_colours(PSEUDOCOLOURS),
        "features": pd.DataFrame({"index": list(names), "chromosome": list(names.values())}),
        "opacity": 1.0,
    }


def label_colours(colours: ArrayLike) -> CyclicLabelColormap:
    """RGB by label, from 0. A direct colormap would freeze napari for a second at every start, to compile."""
    opaque = np.pad(np.divide(colours, 255), ((0, 0), (0, 1)), constant_values=1)
    opaque[0] = 0
    return CyclicLabelColormap(colors=opaque)
