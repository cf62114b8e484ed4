"""What a small network sees in the corrected planes. `training/spread_network` fits it."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import expit

from napari_mfish.networks import run_network
from napari_mfish.runtime import in_parallel
from napari_mfish.spread.correction import Planes
from napari_mfish.spread.fitted import NETWORK, fitted_file
from napari_mfish.spread.scale import Plane, resize

_STRIDE = 16
_TILE, _CONTEXT = 800, 64
_FAINTEST, _MARGIN = 0.11, 32  # of a chromosome's brightness, and px
_DARKEST = -1  # a plane of mere noise is corrected to far less, which would blind the network to the rest
_NOTHING = -10  # log odds
_PAINTED, _BRIGHT = 0.45, 0.42  # shares of a colour


@dataclass(frozen=True, eq=False)
class Maps:
    """On the working grid, the first four as log odds. All paints are treated alike, so it serves any kit."""

    chromosome: Plane
    overlap: Plane
    contact: Plane  # that two chromosomes meet here
    centromere: Plane
    colours: Plane  # (fluor, y, x): 0 is off, and 1 is on and bright


def read_planes(planes: Planes) -> Maps:
    maps = np.zeros((4 + len(planes.paints), *planes.shape), np.float32)
    maps[:4] = _NOTHING
    # Tile by tile, so that a large frame needs no more working memory than a small one.
    for (rows, seen_rows), (columns, seen_columns) in product(*map(_tiles, _stained(planes.dapi))):
        tile = _read_tile(planes, seen_rows, seen_columns)[
            :, rows.start - seen_rows.start :, columns.start - seen_columns.start :
        ]
        maps[:, rows, columns] = tile[:, : rows.stop - rows.start, : columns.stop - columns.start]
    return Maps(maps[0], maps[1], maps[2], maps[3], maps[4:])


def _stained(dapi: Plane) -> list[range]:
    """The rows and the columns around all that shows in DAPI. A third of the usual frame is empty."""
    coarse = resize(dapi, (dapi.shape[0] // 4, dapi.shape[1] // 4))
    places = 4 * np.argwhere(coarse >= min(_FAINTEST, coarse.max()))
    first, last = (
        np.maximum(places.min(axis=0) - _MARGIN, 0),
        np.minimum(places.max(axis=0) + _MARGIN, dapi.shape),
    )
    return list(map(range, first - first % _STRIDE, last))


def _tiles(span: range) -> list[tuple[slice, slice]]:
    """Along one side, each tile and the wider stretch that the network is shown for it."""
    step = _STRIDE * math.ceil(len(span) / math.ceil(len(span) / _TILE) / _STRIDE)
    return [
        (
            slice(start, min(start + step, span.stop)),
            slice(max(start - _CONTEXT, span.start), min(start + step + _CONTEXT, span.stop)),
        )
        for start in span[::step]
    ]


def _read_tile(planes: Planes, rows: slice, columns: slice) -> Plane:
    height, width = planes.dapi[rows, columns].shape
    padded = height + -height % _STRIDE, width + -width % _STRIDE
    inputs = np.zeros((1, len(planes.paints), 4, *padded), np.float32)
    sources = planes.paints, planes.mixed, planes.dapi, planes.haze

    def fill(index: int) -> None:
        seen = sources[index][..., rows, columns]
        inputs[0, :, index, :height, :width] = np.arcsinh(2 * np.maximum(seen, _DARKEST))

    in_parallel(fill, range(len(sources)))
    (shapes,), (painted,) = run_network(fitted_file(NETWORK), inputs)
    return np.stack([*shapes, *(resize(plane, padded) for plane in _colours(*painted))])


def _colours(painted: Plane, brightness: Plane) -> Plane:
    """From the log odds that a fluor is on, and its brightness, which is 1 for the usual paint.

    The odds are squashed so gently that a weak paint stays apart from an absent one. The brightness tells
    apart classes whose codes differ only in a paint that hardly shows.
    """
    return np.clip(_PAINTED * expit(painted / 2) + _BRIGHT * brightness, 0, 1)
