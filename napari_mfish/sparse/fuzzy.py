"""Fuzzy c-means (FCM) with fuzziness 2, and its adaptive form (AFCM) with a smooth gain field.

Points are (channel, point) and centres (cluster, channel). A point is modelled as its gain times a centre.
Sums over points use `einsum`, which, unlike BLAS, starts no threads of its own.
"""

import cv2
import numpy as np

from napari_mfish.sparse.arrays import Floats, Indices

MOST_ROUNDS = 100
SETTLED = 1e-3  # a move below this share of the centres' range ends the search
TINY = 1e-100  # keeps 0 / 0 out of a blank image

GAIN_CELLS = 48  # along each side of the image
GAIN_WIDTH = 0.02  # the smoothing Gaussian's standard deviation, as a share of the image's longer side
# The pull of the gain towards 1. Without it the gain follows the background down, until noise looks bright.
GAIN_STIFFNESS = 0.02


class GainField:
    """How bright each part of an image of `shape` is, fitted to points at `ys` and `xs`.

    Pham and Prince keep the gain smooth by penalising its derivatives. A least-squares fit with Gaussian
    weights on a coarse grid does the same job with two small blurs.
    """

    def __init__(self, ys: Indices, xs: Indices, shape: tuple[int, ...]) -> None:
        self._shape = shape
        self._cells = ys * GAIN_CELLS // shape[0] * GAIN_CELLS + xs * GAIN_CELLS // shape[1]
        self._points_per_cell = len(ys) / len(np.unique(self._cells))
        self._gains: Floats = np.ones((GAIN_CELLS, GAIN_CELLS))

    def fit(self, overlaps: Floats, energies: Floats) -> Floats:
        """Give the points' gains, from each one's product with its model, and the model's squared length."""
        prior = GAIN_STIFFNESS * self._points_per_cell * energies.max() + TINY
        self._gains = (self._local_sums(overlaps) + prior) / (self._local_sums(energies) + prior)
        return self._gains.take(self._cells)

    def image(self) -> Floats:
        """The gain at every pixel."""
        return cv2.resize(self._gains, self._shape[::-1])

    def _local_sums(self, values: Floats) -> Floats:
        sums = np.bincount(self._cells, values, self._gains.size).reshape(self._gains.shape)
        down, across = (GAIN_CELLS * min(GAIN_WIDTH * max(self._shape) / side, 1) for side in self._shape)
        return cv2.GaussianBlur(sums, (0, 0), sigmaX=across, sigmaY=down)


def fuzzy_c_means(
    points: Floats, start: Floats, *, anchor: float = 0, field: GainField | None = None
) -> Floats:
    """Move the centres from `start` until they settle.

    Parameters
    ----------
    points : (channel, point)
    start : (cluster, channel)
    anchor
        The share of each centre that its start decides, the rest being its members' weighted mean.
    field
        If given, it is fitted along with the centres (AFCM).

    Returns
    -------
    centres : (cluster, channel)
    """
    centres, gains = start, np.ones(points.shape[1])
    for _ in range(MOST_ROUNDS):
        pulls = memberships(points, centres, gains) ** 2
        means = np.einsum("kn,cn->kc", pulls, points * gains) / np.einsum("kn,n->k", pulls, gains**2)[:, None]
        before, centres = centres, anchor * start + (1 - anchor) * means
        if field is not None:
            overlaps = np.einsum("cn,cn->n", np.einsum("kc,kn->cn", centres, pulls), points)
            gains = field.fit(overlaps, np.einsum("k,kn->n", (centres**2).sum(axis=1), pulls))
        if np.abs(centres - before).max() <= SETTLED * np.ptp(centres):
            break
    return centres


def memberships(points: Floats, centres: Floats, gains: Floats | float = 1.0) -> Floats:
    """How much each point belongs to each cluster, (cluster, point). A point's memberships add up to 1."""
    distances = squared_distances(points, centres, gains)
    # A point on a centre belongs to it all but wholly, so that no cluster is left without any member.
    closeness = 1 / np.maximum(distances, 1e-12 * distances.max() + TINY)
    return closeness / closeness.sum(axis=0)


def squared_distances(points: Floats, centres: Floats, gains: Floats | float = 1.0) -> Floats:
    """From each point to its gain times each centre, (cluster, point)."""
    distances = np.einsum("kc,cn->kn", -2 * centres, points * gains)
    distances += (centres**2).sum(axis=1)[:, None] * np.square(gains)
    distances += (points**2).sum(axis=0)
    return distances
