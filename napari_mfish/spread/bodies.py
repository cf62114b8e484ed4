"""Following each chromosome through its crossings, whose pixels belong to both."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from napari_mfish.spread.axis import Axis, trace_axis
from napari_mfish.spread.pixels import Pixels, Rows
from napari_mfish.spread.scale import WIDTH, disc, near_box, nearest_marked


@dataclass(frozen=True, eq=False)
class Body:
    """All of one chromosome's pixels. `shared` marks those under a crossing."""

    rows: Rows
    shared: NDArray[np.bool_]
    axis: Axis


def complete_bodies(pixels: Pixels, visible: Sequence[Rows]) -> list[Body]:
    """Extend the `visible` part of each chromosome over the pixels that lie on its way."""
    owner, territories = owners_of(pixels, visible)
    nearest = pixels.values(territories)
    # Patches of pixels that no chromosome owns, each grown to reach the chromosomes around it.
    patches = cv2.connectedComponents(pixels.image(owner < 0).view(np.uint8))[1]
    patch, beside = patches[pixels.mask], cv2.dilate(patches.astype(np.uint16), disc(3))[pixels.mask]

    axes, claims, adjoining = [trace_axis(pixels.places[rows]) for rows in visible], [], []
    y, x = pixels.places.T.copy()
    for index, (rows, axis) in enumerate(zip(visible, axes, strict=True)):
        near = np.setdiff1d(beside[rows], [0])
        gaps = np.convolve(axis.widths == 0, np.ones(5))[2:-2] > 0
        claimed = own = rows[:0]
        if len(near) or gaps.any():
            others = np.flatnonzero(near_box(y, x, axis.points, 2 * WIDTH) & (owner != index))
            covered, steps = axis.covers(pixels.places[others], beyond_ends=WIDTH)
            touching = np.isin(patch[others], near)
            claimed, own = (
                others[covered & (touching | gaps[steps])],
                others[touching & (nearest[others] == index)],
            )
        claims.append(claimed)
        adjoining.append(own)

    # What lies on nobody's way goes to the nearest. Anything more would leave spurs at every crossing.
    spare = np.ones(len(pixels), bool)
    spare[np.concatenate(claims)] = False
    traced = []
    for rows, axis, claimed, own in zip(visible, axes, claims, adjoining, strict=True):
        whole = np.concatenate([rows, claimed, own[spare[own]]])
        traced.append((whole, trace_axis(pixels.places[whole]) if len(whole) > len(rows) else axis))
    return mark_crossings(traced)


def owners_of(pixels: Pixels, groups: Sequence[Rows]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The group of each of the `pixels`, or -1; and an image of the group that is nearest to each place."""
    owner = np.full(len(pixels), -1)
    for index, rows in enumerate(groups):
        owner[rows] = index
    return owner, owner[owner >= 0][nearest_marked(pixels.image(owner >= 0))]


def mark_crossings(traced: Sequence[tuple[Rows, Axis]]) -> list[Body]:
    layers = np.bincount(np.concatenate([rows for rows, _ in traced]))
    return [Body(rows, layers[rows] > 1, axis) for rows, axis in traced]
