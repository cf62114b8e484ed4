"""What a small network sees in the corrected planes. `training/spread_network` fits it."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import expit

from napari_mfish.networks import run_network
from napari_mfish.spread.correction import Planes
from napari_mfish.spread.fitted import NETWORK, fitted_file
from napari_mfish.spread.scale import Plane, resize

_STRIDE = 16
_TILE, _CONTEXT = 800, 64


@dataclass(frozen=True, eq=False)
class Maps:
    """Log odds on the working grid. The network treats all paints alike, so it serves any kit."""

    chromosome: Plane
    overlap: Plane
    contact: Plane  # that two chromosomes meet here
    centromere: Plane
    painted: Plane  # (fluor, y, x): that the fluor is on


def soft_colours(painted: Plane) -> Plane:
    """Log odds as 0 to 1, squashed so gently that a weak paint stays apart from an absent one."""
    return expit(painted / 2)


def read_planes(planes: Planes) -> Maps:
    maps = np.empty((4 + len(planes.paints), *planes.shape), np.float32)
    # Tile by tile, so that a large frame needs no more working memory than a small one.
    for (rows, seen_rows), (columns, seen_columns) in product(*map(_tiles, planes.shape)):
        tile = _read_tile(planes, seen_rows, seen_columns)[
            :, rows.start - seen_rows.start :, columns.start - seen_columns.start :
        ]
        maps[:, rows, columns] = tile[:, : rows.stop - rows.start, : columns.stop - columns.start]
    return Maps(maps[0], maps[1], maps[2], maps[3], maps[4:])


def _tiles(side: int) -> list[tuple[slice, slice]]:
    """Along one side, each tile and the wider stretch that the network is shown for it."""
    step = _STRIDE * math.ceil(side / math.ceil(side / _TILE) / _STRIDE)
    return [
        (slice(start, min(start + step, side)), slice(max(start - _CONTEXT, 0), start + step + _CONTEXT))
        for start in range(0, side, step)
    ]


def _read_tile(planes: Planes, rows: slice, columns: slice) -> Plane:
    height, width = planes.dapi[rows, columns].shape
    padded = height + -height % _STRIDE, width + -width % _STRIDE
    inputs = np.zeros((1, len(planes.paints), 4, *padded), np.float32)
    for index, plane in enumerate((planes.paints, planes.mixed, planes.dapi, planes.haze)):
        inputs[0, :, index, :height, :width] = np.arcsinh(2 * plane[..., rows, columns])
    (shapes,), (painted,) = run_network(fitted_file(NETWORK), inputs)
    return np.stack([*shapes, *(resize(plane, padded) for plane in painted)])
