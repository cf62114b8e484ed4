"""How well the outline supports two pieces being one chromosome."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from napari_mfish.compiled import kernel
from napari_mfish.errors import InputError
from napari_mfish.spread.fitted import Rule, Signs, log_odds
from napari_mfish.spread.homologues import Floats
from napari_mfish.spread.pieces import Numbers
from napari_mfish.spread.pixels import Pixels, Rows
from napari_mfish.spread.scale import WIDTH, disc

_ACROSS_CHROMOSOME = 2.2 * WIDTH  # the longest gap that another chromosome may hide
_ACROSS_BACKGROUND = 0.7 * WIDTH  # and the longest that a dim band may leave
_NEARBY = 1.3 * WIDTH
_MOST_PIECES, _MOST_IN_ONE_CLUMP = 1000, 150  # the worst real spreads have about 110 and 40


class Link(NamedTuple):
    """The log odds from shape alone, and the area that lies hidden between the two pieces."""

    odds: float
    hidden: float
    rule: Rule
    signs: Signs


Links = dict[tuple[int, int], Link]


def find_links(pixels: Pixels, numbers: Numbers, pieces: Sequence[Rows]) -> Links:
    """The pairs of `pieces` that touch, or that face each other across another chromosome."""
    objects = cv2.connectedComponents(pixels.mask.view(np.uint8))[1][pixels.mask]
    owner = objects[[rows[0] for rows in pieces]]
    # Joining takes time far beyond the count of pieces, and so many are no chromosomes anyway.
    if len(pieces) > _MOST_PIECES or np.bincount(owner).max() > _MOST_IN_ONE_CLUMP:
        raise InputError(
            "the mask falls into too many pieces. Mend it, or draw a region round one metaphase."
        )
    borders = _borders(pixels, numbers)
    image = pixels.image(numbers.astype(np.float32))
    on_rim = cv2.morphologyEx(image, cv2.MORPH_GRADIENT, disc(3), borderValue=0)[pixels.mask] > 0
    rims = [pixels.places[rows[on_rim[rows]]] for rows in pieces]
    lows, highs = (np.array([extreme(p, axis=0) for p in rims]) for extreme in (np.min, np.max))
    apart = np.maximum(lows[:, None] - highs, lows - highs[:, None]).max(axis=2)
    reach = np.where(owner[:, None] == owner, _ACROSS_CHROMOSOME, _ACROSS_BACKGROUND)
    covered = pixels.image(expit(pixels.overlap), outside=-1)
    centromeres = [np.clip(pixels.centromere[rows].max(), -6, 1) for rows in pieces]
    brightness = [max(pixels.dapi[rows].mean(), 0.05) for rows in pieces]

    links = {}
    for a, b in np.argwhere(np.triu(apart <= reach, 1)).tolist():
        gap, breadth, outside, cover, covered_share = _facing(rims[a], rims[b], covered, reach[a, b])
        if gap > reach[a, b]:
            continue
        signs = {
            "breadth": min(breadth / WIDTH, 0.6),
            "crumb": np.log(min(len(pieces[a]), len(pieces[b]), 150)),
            "two_centromeres": min(centromeres[a], centromeres[b]),
        }
        if (a, b) in borders:
            contact, dapi, length = borders[a, b]
            signs["dip"] = np.log(np.clip(dapi / min(brightness[a], brightness[b]), 0.3, 1.3))
            signs |= {"contact": contact, "border": np.log(max(length, 4) / WIDTH), "cover": max(cover, 0)}
            links[a, b] = Link(log_odds("touch", signs), 0, "touch", signs)
        else:
            signs |= {
                "gap": gap / WIDTH,
                "outside": min(outside, 4),
                "dim": cover < 0,
                "cover": min(max(cover, 0), 0.3),
                "covered": covered_share,
                "uncovered": (1 - covered_share) * gap / WIDTH,
            }
            links[a, b] = Link(log_odds("gap", signs), 0.7 * WIDTH * max(gap - 1 - outside, 0), "gap", signs)
    return links


def _borders(pixels: Pixels, numbers: Numbers) -> dict[tuple[int, int], tuple[float, float, int]]:
    """For each pair that touches: the mean log odds of contact and DAPI on its border, and the length."""
    image = np.pad(pixels.image(numbers), 1)
    y, x = pixels.places.T + 1
    others = np.stack([image[y + 1, x], image[y - 1, x], image[y, x + 1], image[y, x - 1]])
    side, rows = np.nonzero((others != numbers) & (others > 0) & (numbers > 0))
    pairs = np.sort([numbers[rows], others[side, rows]], axis=0).T - 1
    unique, which, counts = np.unique(pairs, axis=0, return_inverse=True, return_counts=True)
    contact, dapi = (np.bincount(which, values[rows]) / counts for values in (pixels.contact, pixels.dapi))
    return dict(zip(map(tuple, unique.tolist()), zip(contact, dapi, counts // 2, strict=True), strict=True))


@kernel
def _facing(
    a: NDArray[np.intp], b: NDArray[np.intp], covered: NDArray[np.float32], reach: float
) -> tuple[float, float, int, float, float]:
    """The gap between two pieces; how broadly they lie across the line through both, which is least if they
    run straight at each other; the background pixels in the gap; and its most and mean overlap."""
    from_a, from_b = np.full(len(a), np.inf), np.full(len(b), np.inf)
    for i in range(len(a)):
        for j in range(len(b)):
            squared = float((a[i, 0] - b[j, 0]) ** 2 + (a[i, 1] - b[j, 1]) ** 2)
            from_a[i], from_b[j] = min(from_a[i], squared), min(from_b[j], squared)
    gap = np.sqrt(from_a.min())
    if gap > reach:
        return gap, 0.0, 0, 0.0, 0.0
    end_a, end_b = _moments(a, from_a, (gap + 2) ** 2), _moments(b, from_b, (gap + 2) ** 2)
    near_a, near_b = _moments(a, from_a, (gap + _NEARBY) ** 2), _moments(b, from_b, (gap + _NEARBY) ** 2)
    dy, dx = near_b[0] - near_a[0], near_b[1] - near_a[1]
    variance = 0.0
    for near in (near_a, near_b):
        variance = max(
            variance, (near[2] * dx**2 + near[3] * dy**2 - 2 * near[4] * dx * dy) / (dy**2 + dx**2 + 1e-9)
        )
    outside, cover, total, steps = 0, -1.0, 0.0, int(gap) + 1
    for step in range(1, steps):
        y, x = (
            end_a[0] + (end_b[0] - end_a[0]) * step / steps,
            end_a[1] + (end_b[1] - end_a[1]) * step / steps,
        )
        value = covered[round(y), round(x)]
        outside, cover, total = outside + (value < 0), max(cover, value), total + max(value, 0)
    return gap, np.sqrt(variance), outside, cover, total / steps


@kernel
def _moments(
    places: NDArray[np.intp], distances: Floats, limit: float
) -> tuple[float, float, float, float, float]:
    """Mean y and x, their variances and their covariance, over the places within `limit`."""
    n = y = x = yy = xx = yx = 0.0
    for index in range(len(places)):
        if distances[index] <= limit:
            row, column = places[index, 0], places[index, 1]
            n, y, x, yy, xx, yx = (
                n + 1,
                y + row,
                x + column,
                yy + row * row,
                xx + column * column,
                yx + row * column,
            )
    y, x = y / n, x / n
    return y, x, yy / n - y * y, xx / n - x * x, yx / n - y * x
