"""The pseudocolours, and pictures of a spread."""

import colorsys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from napari_mfish.spread.fluors import fluor_colours
from napari_mfish.spread.genome import OVERLAP
from napari_mfish.spread.registration import shift_back
from napari_mfish.spread.spread import Spread

Picture = NDArray[np.uint8]

# Chromosomes of like size, which only colour tells apart, lie far apart in hue or lightness.
_FIXED = (
    "ffe119 e6194b 42d4f4 3cb44b f58231 4363d8 f032e6 bfef45 9a6324 469990 fabed4 911eb4 "
    "aaffc3 ff8a80 dcbeff 00703c fffac8 a00030 0096ff 808000 ffb800 8c7bff 9e9e9e 00ffb3"
)


def _pseudocolours() -> Picture:
    # Species with more than 24 classes continue round the colour wheel by the golden angle.
    wheel = [colorsys.hsv_to_rgb(0.618 * label % 1, 0.5 + 0.25 * (label % 3), 230) for label in range(256)]
    colours = np.array(wheel, np.uint8)
    colours[1:25] = [list(bytes.fromhex(code)) for code in _FIXED.split()]
    colours[0], colours[OVERLAP] = 0, 255
    return colours


PSEUDOCOLOURS = _pseudocolours()
"""RGB by label: black background, and white where chromosomes cross."""


def contrast_limits(plane: NDArray[Any]) -> tuple[float, float]:
    """From the background to the brightest chromosomes, ignoring specks."""
    step = max(1, max(plane.shape) // 400)
    low, high = np.percentile(plane[::step, ::step], [30, 99.8])
    return float(low), float(high if high > low else max(plane.max(), low + 1))


def stretch(plane: NDArray[Any]) -> NDArray[np.float32]:
    """`plane` from 0 to 1 between its contrast limits."""
    low, high = contrast_limits(plane)
    return np.clip((plane.astype(np.float32) - low) / (high - low), 0, 1)


def merge_fluors(paints: Sequence[NDArray[np.float32]], fluors: tuple[str, ...]) -> Picture:
    """`paints`, each from 0 to 1, added up in their fluors' colours."""
    colours = np.array([list(bytes.fromhex(code[1:])) for code in fluor_colours(fluors)], np.float32)
    return np.minimum(0.8 * (np.stack(paints, axis=-1) ** 1.5 @ colours), 255).astype(np.uint8)


def merged_spread(spread: Spread, shifts: Mapping[str, tuple[float, float]]) -> Picture:
    registered = [
        shift_back(stretch(paint), np.array(shifts.get(fluor, (0.0, 0.0))))
        for fluor, paint in zip(spread.fluors, spread.paints, strict=True)
    ]
    return merge_fluors(registered, spread.fluors)
