"""The pixels that one chromosome covers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from napari_mfish.samples.spread.body import Body, Points
from napari_mfish.samples.spread.chromatin import Floats

_FRINGE = 3.5


@dataclass(frozen=True, eq=False)
class Footprint:
    """For each pixel in or near the outline: its sample of the body's arrays, its `depth` inside the
    outline (negative outside), and how much `dapi` and `paint` it holds, about 1 on a chromatid."""

    pixels: tuple[NDArray[np.intp], NDArray[np.intp]]
    samples: NDArray[np.intp]
    depth: Floats
    dapi: Floats
    paint: Floats


def in_pixels(points: Points, scale: float) -> Floats:
    """Positions at scale 1 as (point, 2) rows and columns of the scaled frame."""
    return (np.column_stack([points.imag, points.real]) + 0.5) * scale - 0.5


def footprint(body: Body, separation: float, shape: tuple[int, int], scale: float) -> Footprint:
    reach = body.radius.max() + _FRINGE
    axis = in_pixels(body.axis, scale)
    low = np.maximum(axis.min(axis=0) - reach * scale, 0).astype(int)
    high = np.minimum(axis.max(axis=0) + reach * scale + 2, shape).astype(int)
    ys, xs = np.mgrid[low[0] : high[0], low[1] : high[1]].reshape(2, -1)
    points = (xs + 0.5) / scale - 0.5 + 1j * ((ys + 0.5) / scale - 0.5)

    # The nearest of a few points on the axis is close enough to measure along and across from.
    nearest = 6 * np.abs(points.astype(np.complex64)[:, None] - body.axis[::6].astype(np.complex64)).argmin(1)
    local = (points - body.axis[nearest]) / (np.gradient(body.axis)[nearest] / body.along[1])
    along, across = body.along[nearest] + local.real, np.abs(local.imag)
    samples = (along / body.along[1]).round().clip(0, len(body.along) - 1).astype(np.intp)

    # Each chromatid is a rod with round ends. The two close up at the centromere.
    radius = body.radius[samples]
    offset = separation * radius**2 / body.radius.max()
    thickness = radius - offset
    past_end = np.maximum(np.abs(along - body.length / 2) - body.length / 2 + thickness, 0) * (not body.ring)
    depth = thickness - np.hypot(np.maximum(across - offset, 0), past_end)
    near = depth > -_FRINGE
    rods = np.hypot(across[near] + [[-1], [1]] * offset[near], past_end[near]) / thickness[near]
    # Paint also binds to the loose loops around a chromatid, where DAPI shows little.
    dapi, paint = (np.sqrt(np.exp(-2 * (rods / girth) ** 3).sum(axis=0)) for girth in (0.88, 1.15))
    return Footprint((ys[near], xs[near]), samples[near], depth[near], dapi, paint)
