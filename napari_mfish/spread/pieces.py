"""Cutting the mask into pieces, none of which should span two chromosomes."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray
from skimage.measure import label
from skimage.segmentation import watershed

from napari_mfish.spread.pixels import Pixels
from napari_mfish.spread.scale import WIDTH, Plane, blur

Numbers = NDArray[np.int32]

_CUTS = (1.0, -0.5, -2.0, -3.5)  # log odds of contact; even a faint hint makes a cut, which may be mended
_SMALLEST_SEED = 0.1 * WIDTH**2
_SMALLEST_COLOUR = 0.2 * WIDTH**2


def cut_pieces(pixels: Pixels, classes: NDArray[np.intp]) -> Numbers:
    """A number from 1 for each pixel, or 0 where chromosomes cross.

    Cuts run wherever chromosomes may meet, and between large patches of two likeliest `classes`.
    """
    free, contact, seeds = _cut_by_contact(pixels)
    patches = label(np.where(seeds > 0, pixels.image(classes + 1), 0), connectivity=1)
    seeds = _refine(pixels, seeds, patches, _SMALLEST_COLOUR)

    pieces = pixels.values(watershed(np.maximum(contact, _CUTS[-1]), seeds, mask=free))
    kept = np.bincount(pieces) >= _SMALLEST_SEED
    kept[0] = False
    return (kept.cumsum() * kept).astype(np.int32)[pieces]


@lru_cache(maxsize=1)  # a cell is cut once for its survey and again for tidying
def _cut_by_contact(pixels: Pixels) -> tuple[NDArray[np.bool_], Plane, Numbers]:
    free = pixels.image(pixels.overlap < 0)
    contact = blur(pixels.image(pixels.contact), 1) / np.maximum(
        blur(pixels.mask.astype(np.float32), 1), 1e-3
    )
    seeds = _components(free)
    for cut in _CUTS:
        seeds = _refine(pixels, seeds, _components(free & (contact < cut)), _SMALLEST_SEED)
    return free, contact.astype(np.float32, copy=False), seeds


def _components(image: NDArray[np.bool_]) -> Numbers:
    return cv2.connectedComponents(image.view(np.uint8), connectivity=4)[1]


def _refine(pixels: Pixels, seeds: Numbers, finer: Numbers, smallest: float) -> Numbers:
    """Replace each seed that holds two or more large parts of `finer` by those parts."""
    old, new = pixels.values(seeds), pixels.values(finer)
    new = np.where((np.bincount(new) >= smallest)[new] & (old > 0), new, 0)
    parent = np.zeros(new.max() + 1, int)
    parent[new] = old
    divided = np.bincount(parent[1:], minlength=old.max() + 1) >= 2
    return pixels.image(np.where(divided[old], (new + old.max()) * (new > 0), old).astype(np.int32))
