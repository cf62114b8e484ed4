"""Which pixels are chromosome."""

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from napari_mfish.spread.network import Maps
from napari_mfish.spread.scale import WIDTH, resize

Mask = NDArray[np.bool_]

_SMALLEST = 0.2 * WIDTH**2  # px; a third of the smallest chromosome
_LEAST_BELIEF = 0.8


def chromosome_mask(maps: Maps, frame: tuple[int, int]) -> Mask:
    """The mask on a grid of `frame`, without specks and without objects that the network doubts."""
    found = maps.chromosome > 0
    count, objects, stats, _ = cv2.connectedComponentsWithStats(found.view(np.uint8))
    areas = stats[:, cv2.CC_STAT_AREA]
    belief = np.bincount(objects[found], expit(maps.chromosome[found]), count) / np.maximum(areas, 1)
    dropped = found & ((areas < _SMALLEST) | (belief < _LEAST_BELIEF))[objects]
    return resize(np.where(dropped, np.float32(-5), maps.chromosome), frame) > 0


def resize_mask(mask: Mask, shape: tuple[int, int]) -> Mask:
    return resize(mask.astype(np.float32), shape) > 0.5


def confine(mask: Mask, region: Mask) -> Mask:
    """The objects of `mask` that lie mostly inside `region`, so that a rough outline cuts none in two."""
    count, objects = cv2.connectedComponents(mask.view(np.uint8))
    inside = np.bincount(objects[mask], region[mask], count) > np.bincount(objects[mask], None, count) / 2
    return inside[objects] & mask
