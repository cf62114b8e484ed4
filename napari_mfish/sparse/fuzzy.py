"""Fuzzy c-means (FCM) with fuzziness 2, and its adaptive form (AFCM) with a smooth gain field."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from napari_mfish.compiled import kernel, map_chunks
from napari_mfish.runtime import Progress, silent
from napari_mfish.sparse.arrays import Floats, Indices

CHUNK_SIZE = 8192
SETTLED = 1e-3  # a move below this share of the largest centre ends the search
GRID = 32  # cells of the gain field along the image's longer side


class Clusters(NamedTuple):
    """Where the clusters settled. A point is modelled as its gain times a centre."""

    centres: Floats  # (cluster, channel)
    gains: Floats  # (point,)


def fuzzy_c_means(
    points: Floats,
    centres: Floats,
    *,
    weights: Floats | None = None,
    smooth: Callable[[Floats], Floats] | None = None,
    rounds: int = 100,
    progress: Progress = silent,
) -> Clusters:
    weights = np.ones(len(points)) if weights is None else weights
    gains = np.ones(len(points))
    for done in range(rounds):
        pulls = squared_distances(points, Clusters(centres, gains))
        pulls = 1 / (pulls + 1e-30)
        pulls = (pulls / pulls.sum(axis=1, keepdims=True)) ** 2 * weights[:, None]
        moved = pulls.T @ (points * gains[:, None]) / (pulls.T @ gains**2)[:, None]
        if smooth is not None:
            gains = smooth(((pulls @ moved) * points).sum(axis=1)) / smooth(pulls @ (moved**2).sum(axis=1))
        centres, before = moved, centres
        progress((done + 1) / rounds, "Clustering")
        if np.abs(centres - before).max() <= SETTLED * np.abs(centres).max():
            break
    return Clusters(centres, gains)


def squared_distances(points: Floats, clusters: Clusters) -> Floats:
    c, g = clusters
    return np.maximum(
        (points**2).sum(1)[:, None] - 2 * g[:, None] * (points @ c.T) + g[:, None] ** 2 * (c**2).sum(1), 0
    )


def smoother(ys: Indices, xs: Indices, width: float) -> Callable[[Floats], Floats]:
    side = max(np.ptp(ys), np.ptp(xs)) + 1
    cells = (ys - ys.min()) * GRID // side * GRID + (xs - xs.min()) * GRID // side

    def smooth(values: Floats) -> Floats:
        grid = np.bincount(cells, values, GRID * GRID).reshape(GRID, GRID)
        return ndimage.gaussian_filter(grid, width * GRID, mode="constant").ravel()[cells] + 1e-30

    return smooth
