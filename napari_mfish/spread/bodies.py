"""Following each chromosome through its crossings, whose pixels belong to both."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from napari_mfish.spread.axis import Axis, trace_axis
from napari_mfish.spread.pixels import Pixels, Rows
from napari_mfish.spread.scale import WIDTH, disc, nearest_marked


@dataclass(frozen=True, eq=False)
class Body:
    """All of one chromosome's pixels. `shared` marks those under a crossing."""

    rows: Rows
    shared: NDArray[np.bool_]
    axis: Axis


def complete_bodies(pixels: Pixels, visible: Sequence[Rows]) -> list[Body]:
    """Extend the `visible` part of each chromosome over the pixels that lie on its way."""
    owner = np.full(len(pixels), -1)
    for index, rows in enumerate(visible):
        owner[rows] = index
    nearest = owner[owner >= 0][nearest_marked(pixels.image(owner >= 0))[pixels.mask]]
    # Patches of pixels that no chromosome owns, each grown to reach the chromosomes around it.
    patches = cv2.connectedComponents(pixels.image(owner < 0).view(np.uint8))[1]
    patch, beside = patches[pixels.mask], cv2.dilate(patches.astype(np.uint16), disc(3))[pixels.mask]

    traced = []
    for index, rows in enumerate(visible):
        near = np.setdiff1d(beside[rows], [0])
        axis = trace_axis(pixels.places[rows])
        gaps = np.convolve(axis.widths == 0, np.ones(5))[2:-2] > 0
        if len(near) or gaps.any():
            low, high = axis.points.min(axis=0) - 2 * WIDTH, axis.points.max(axis=0) + 2 * WIDTH
            y, x = pixels.places.T
            others = np.flatnonzero(
                (y > low[0]) & (y < high[0]) & (x > low[1]) & (x < high[1]) & (owner != index)
            )
            covered, steps = axis.covers(pixels.places[others], beyond_ends=WIDTH)
            adjoining = np.isin(patch[others], near)
            claimed = (covered & (adjoining | gaps[steps])) | (adjoining & (nearest[others] == index))
            rows = np.concatenate([rows, others[claimed]])
            axis = trace_axis(pixels.places[rows])
        traced.append((rows, axis))
    return mark_crossings(traced)


def mark_crossings(traced: Sequence[tuple[Rows, Axis]]) -> list[Body]:
    layers = np.bincount(np.concatenate([rows for rows, _ in traced]))
    return [Body(rows, layers[rows] > 1, axis) for rows, axis in traced]
