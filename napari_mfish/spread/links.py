"""How well the outline supports two pieces being one chromosome."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree
from scipy.special import expit

from napari_mfish.spread.pieces import Numbers
from napari_mfish.spread.pixels import Pixels, Rows
from napari_mfish.spread.scale import WIDTH

from napari_mfish.spread.tune import T

Links = dict[tuple[int, int], "Link"]

from typing import NamedTuple


class Link(NamedTuple):
    """Log odds from shape alone, and the length of the shared border, which is 0 across a gap."""

    odds: float
    border: int
    hidden: float  # the area between the two pieces


def find_links(pixels: Pixels, numbers: Numbers, pieces: Sequence[Rows]) -> Links:
    """The pairs of `pieces` that touch, or that face each other across another chromosome."""
    borders = _borders(pixels, numbers)
    places = [pixels.places[rows] for rows in pieces]
    lows, highs = (np.array([extreme(p, axis=0) for p in places]) for extreme in (np.min, np.max))
    apart = np.maximum(lows[:, None] - highs, lows - highs[:, None]).max(axis=2)
    objects = _objects(pixels)
    owner = np.array([objects[rows[0]] for rows in pieces])
    reach = np.where(owner[:, None] == owner, T.reach * WIDTH, 0.4 * WIDTH)
    covered = pixels.image(expit(pixels.overlap), outside=-1)

    links = {}
    for a, b in np.argwhere(np.triu(apart <= reach, 1)).tolist():
        if (a, b) in borders:
            contact, length = borders[a, b]
            links[a, b] = Link(T.touch0 - T.touch1 * contact, length, 0)
        elif (link := _across_gap(places[a], places[b], covered, reach[a, b])) is not None:
            links[a, b] = link
    return links


def _objects(pixels: Pixels) -> NDArray[np.int32]:
    import cv2

    return cv2.connectedComponents(pixels.mask.view(np.uint8))[1][pixels.mask]


def _borders(pixels: Pixels, numbers: Numbers) -> dict[tuple[int, int], tuple[float, int]]:
    """For each pair of pieces that touch, the mean log odds of contact along their border, and its length."""
    image = np.pad(pixels.image(numbers), 1)
    y, x = pixels.places.T + 1
    others = np.stack([image[y + 1, x], image[y - 1, x], image[y, x + 1], image[y, x - 1]])
    side, rows = np.nonzero((others != numbers) & (others > 0) & (numbers > 0))
    pairs = np.sort([numbers[rows], others[side, rows]], axis=0).T - 1
    unique, which, counts = np.unique(pairs, axis=0, return_inverse=True, return_counts=True)
    means = np.bincount(which, pixels.contact[rows]) / counts
    return {(a, b): (mean, n // 2) for (a, b), mean, n in zip(unique.tolist(), means, counts, strict=True)}


def _across_gap(
    a: NDArray[np.intp], b: NDArray[np.intp], covered: NDArray[np.float32], reach: float
) -> Link | None:
    distances, nearest = KDTree(b, balanced_tree=False).query(a, distance_upper_bound=reach)
    gap = distances.min()
    if gap > reach:
        return None
    facing = distances < gap + 2
    ends = a[facing].mean(axis=0), b[nearest[facing]].mean(axis=0)
    line = np.linspace(*ends, int(gap) + 2).round().astype(int)
    between = covered[line[:, 0], line[:, 1]]
    outside = np.count_nonzero(between < 0)
    # Each piece should run straight at the other, and not lie beside it.
    middles = [
        piece[np.hypot(*(piece - end).T) < T.local * WIDTH] for piece, end in zip((a, b), ends, strict=True)
    ]
    heading = middles[1].mean(axis=0) - middles[0].mean(axis=0)
    across = np.array([heading[1], -heading[0]]) / np.hypot(*heading)
    breadth = max(float((middle @ across).std()) for middle in middles) / WIDTH
    odds = (
        T.gap0
        + T.gap_cover * between.max()
        - T.gap_out * outside
        - T.gap_len * gap / WIDTH
        - T.gap_bend * max(breadth - T.gap_b0, 0)
    )
    return Link(float(odds), 0, 0.75 * WIDTH * (gap - 1 - outside))
