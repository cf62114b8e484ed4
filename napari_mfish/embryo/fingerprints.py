"""Recognising an image that was trained on, even renamed, resized or saved in another format."""

import hashlib
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from napari_mfish.embryo.align import THUMBNAIL, Embryo
from napari_mfish.embryo.images import network_input

Fingerprints = NDArray[np.uint8]
"""(image, byte). Too short to give the picture back."""

BYTES = 32
_MOST_BITS_APART = 40


def fingerprints(embryos: Sequence[Embryo]) -> Fingerprints:
    """The signs of fixed random sums of each image's fine detail."""
    images = network_input(embryo.small for embryo in embryos)[:, 0]
    detail = ndimage.gaussian_filter(images, (0, 0.7, 0.7)) - ndimage.gaussian_filter(images, (0, 1.2, 1.2))
    detail /= ndimage.gaussian_filter(np.abs(detail), (0, 1.5, 1.5)) + 1e-3
    return np.packbits(detail.reshape(len(images), -1) @ _projection() > 0, axis=1)


@cache
def _projection() -> NDArray[np.float32]:
    # From a hash, since numpy does not promise the same random numbers in every version.
    stream = hashlib.shake_128(b"embryo").digest(THUMBNAIL[0] * THUMBNAIL[1] * BYTES)
    signs = np.unpackbits(np.frombuffer(stream, np.uint8)).reshape(-1, 8 * BYTES) * np.float32(2) - 1
    y, x = np.meshgrid(*(np.linspace(-1, 1, side) for side in THUMBNAIL), indexing="ij")
    interior = np.hypot(y, x).reshape(-1, 1) < 0.7  # all embryos have much the same edge
    return signs * interior


def matches(prints: Fingerprints, known: Fingerprints) -> NDArray[np.intp]:
    """For each of `prints`, the index of the first of `known` that is the same image, or -1."""
    found = np.full(len(prints), -1)
    for index, words in enumerate(prints.view(np.uint64)):
        same = np.flatnonzero(np.bitwise_count(known.view(np.uint64) ^ words).sum(axis=1) <= _MOST_BITS_APART)
        if len(same):
            found[index] = same[0]
    return found
