"""Sets of pixels, and their shapes."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from napari_mfish.karyotype.chromosome import Places
from napari_mfish.spread.axis import Points, nearest_steps
from napari_mfish.spread.pixels import group_rows
from napari_mfish.spread.scale import bounds, cut_out

_ROW = 1 << 32
_FEW = 1000  # pixels; between larger sets, trying every pair takes too long


def _keys(places: Places) -> NDArray[np.int64]:
    return places[:, 0].astype(np.int64) * _ROW + places[:, 1]


def union(parts: Iterable[Places]) -> Places:
    # The parts are mostly in order already, which a stable sort profits from and `np.unique` does not.
    keys = np.sort(np.concatenate([np.empty(0, np.int64), *map(_keys, parts)]), kind="stable")
    keys = keys[np.diff(keys, prepend=keys[:1] - 1) > 0]
    return np.stack(np.divmod(keys, _ROW), axis=1).astype(np.intp)


def among(places: Places, others: Places) -> NDArray[np.bool_]:
    keys, known = _keys(places), np.sort(_keys(others), kind="stable")
    return np.searchsorted(known, keys, "left") < np.searchsorted(known, keys, "right")


def without(places: Places, others: Places) -> Places:
    return places[~among(places, others)]


def positions(places: Places, part: Places) -> NDArray[np.intp]:
    """Where each pixel of `part` stands in `places`."""
    return np.searchsorted(_keys(places), _keys(part))


def grown(places: Places) -> Places:
    """With the pixels that touch them, which may lie outside the image."""
    return union(places + np.array([y, x]) for y in (-1, 0, 1) for x in (-1, 0, 1)).reshape(-1, 2)


def connected(places: Places) -> list[Places]:
    """The parts that hang together, the largest first."""
    if not len(places):
        return []
    image, where = cut_out(places)
    _, numbers = cv2.connectedComponents(image)
    return sorted((places[rows] for rows in group_rows(numbers[where])), key=len, reverse=True)


def distances(places: NDArray[np.number], points: NDArray[np.number]) -> Points:
    """From each of `places` to the nearest of `points`."""
    if places.dtype.kind == points.dtype.kind == "i" and min(len(places), len(points)) > _FEW:
        corner, last = bounds(np.concatenate([places, points]))
        away = np.ones(last - corner + 1, np.uint8)
        away[tuple((points - corner).T)] = 0
        image = cv2.distanceTransform(away, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
        return image[tuple((places - corner).T)].astype(float)
    own, theirs = np.ascontiguousarray(places, float), np.ascontiguousarray(points, float)
    return np.hypot(*(own - theirs[nearest_steps(own, theirs)]).T)


def shared_out(places: Places, seeds: list[Places]) -> list[Places]:
    """`places`, each given to the nearest of the `seeds`."""
    nearest = np.argmin([distances(places, seed) for seed in seeds], axis=0)
    return [places[nearest == index] for index in range(len(seeds))]


def even_line(line: Points, *, beyond: float = 0) -> Points:
    """Points half a pixel apart along a drawn `line`, and for `beyond` pixels past its ends."""
    line = np.asarray(line, float)
    along = np.concatenate([[0], np.hypot(*np.diff(line, axis=0).T).cumsum()])
    steps = np.linspace(0, along[-1], int(2 * along[-1]) + 2)
    even = np.stack([np.interp(steps, along, side) for side in line.T], axis=1)
    if not beyond:
        return even
    back = min(8, len(even) - 1)
    outward = even[[0, -1]] - even[[back, -1 - back]]
    tips = even[[0, -1]] + beyond * outward / np.maximum(np.hypot(*outward.T), 1e-9)[:, None]
    return even_line(np.concatenate([tips[:1], even, tips[1:]]))


def tube(line: Points, radius: float, frame: tuple[int, int]) -> Places:
    """The pixels of the `frame` within `radius` of a `line`."""
    low = np.clip(line.min(axis=0) - radius, 0, frame).astype(int)
    high = np.clip(line.max(axis=0) + radius + 2, 0, frame).astype(int)
    if (high <= low).any():
        return union([])
    image = np.zeros(high - low, np.uint8)
    cv2.polylines(image, [(line - low).round().astype(np.int32)[:, ::-1].copy()], False, 1, round(2 * radius))
    return np.argwhere(image) + low
