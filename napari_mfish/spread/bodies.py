"""Following each chromosome through its crossings, whose pixels belong to both."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from napari_mfish.spread.axis import Axis, trace_axis
from napari_mfish.spread.pixels import Pixels, Rows
from napari_mfish.spread.scale import WIDTH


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
    # Patches of pixels that no chromosome owns, each grown to reach the chromosomes around it.
    patches = cv2.connectedComponents(pixels.image(owner < 0).view(np.uint8))[1]
    beside = cv2.dilate(patches.astype(np.float32), np.ones((3, 3), np.uint8))[pixels.mask].astype(int)
    patch = patches[pixels.mask]
    around = [np.unique(beside[rows]) for rows in visible]
    claimants = np.bincount(np.concatenate(around), minlength=patch.max() + 1)

    traced = []
    for index, (rows, near) in enumerate(zip(visible, around, strict=True)):
        near = near[near > 0]
        axis = trace_axis(pixels.places[rows])
        gaps = np.convolve(axis.widths == 0, np.ones(5))[2:-2] > 0
        if len(near) or gaps.any():
            low, high = axis.points.min(axis=0) - 2 * WIDTH, axis.points.max(axis=0) + 2 * WIDTH
            others = np.flatnonzero(
                ((pixels.places > low) & (pixels.places < high)).all(axis=1) & (owner != index)
            )
            covered, steps = axis.covers(pixels.places[others], beyond_ends=WIDTH)
            adjoining = np.isin(patch[others], near)
            claimed = (covered & (adjoining | gaps[steps])) | (adjoining & (claimants[patch[others]] == 1))
            rows = np.concatenate([rows, others[claimed]])
            axis = trace_axis(pixels.places[rows])
        traced.append((rows, axis))
    layers = np.bincount(np.concatenate([rows for rows, _ in traced]))
    return [Body(rows, layers[rows] > 1, axis) for rows, axis in traced]
