"""Training pixels, as a label image and as a list."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from napari_mfish.spread.genome import OVERLAP

Labels = NDArray[np.uint8]


def classes_only(labels: NDArray[np.integer]) -> Labels:
    """`labels` without the pixels of crossings, which belong to no one class."""
    return np.where(labels == OVERLAP, 0, labels).astype(np.uint8)


def draw_training(labels: Labels, samples: int, seed: int) -> Labels:
    """Up to `samples` pixels of each class of `labels`, at random."""
    return _draw(labels, lambda _: samples, seed)


def draw_share(labels: Labels, share: float, seed: int) -> Labels:
    """That `share` of each class's pixels, at random."""
    return _draw(labels, lambda available: max(round(share * available), 1), seed)


def _draw(labels: Labels, count: Callable[[int], int], seed: int) -> Labels:
    usable = classes_only(labels)
    places = np.random.default_rng(seed).permutation(np.flatnonzero(usable))
    found, drawn = usable.take(places), np.zeros_like(usable)
    for label in np.unique(found):
        own = places[found == label]
        drawn.flat[own[: count(len(own))]] = label
    return drawn


@dataclass(frozen=True, eq=False)
class Samples:
    """The training pixels of a label image as a list."""

    places: NDArray[np.intp]  # (sample, y and x)
    labels: Labels

    @classmethod
    def of(cls, training: Labels) -> "Samples":
        return cls(np.argwhere(training), training[training > 0])

    def values(self, planes: NDArray[np.float32], frame: tuple[int, int]) -> NDArray[np.float32]:
        """What (..., y, x) `planes` hold at each sample, though their grid differ from the `frame`."""
        y, x = ((self.places + 0.5) * np.divide(planes.shape[-2:], frame)).astype(int).T
        return planes[..., y, x].T
