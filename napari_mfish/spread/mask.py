"""Which pixels are chromosome."""

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from napari_mfish.spread.correction import Planes
from napari_mfish.spread.network import Maps
from napari_mfish.spread.scale import WIDTH, Plane, blur, disc, resize

Mask = NDArray[np.bool_]

RIM = WIDTH // 3
"""How far the mask may reach beyond the chromatin, in pixels of the working grid."""
_SMALLEST = 0.15 * WIDTH**2  # px; a quarter of the smallest chromosome
_LEAST_BELIEF = 0.7
_MOST_SOLIDITY = 0.85
_USUAL_BRIGHTNESS = 0.6
_EDGE = 0.25  # of the brightest DAPI nearby


def chromosome_mask(planes: Planes, maps: Maps) -> Mask:
    """The mask in the spread's frame, without specks, nuclei, and paint that has spread far from DAPI."""
    core = chromatin(maps.chromosome > 0, planes)
    count, objects, stats, _ = cv2.connectedComponentsWithStats(core.view(np.uint8))
    areas = stats[:, cv2.CC_STAT_AREA]

    def mean(values: Plane) -> NDArray[np.float64]:
        return np.bincount(objects[core], values[core], count) / np.maximum(areas, 1)

    kept = (
        (areas >= _SMALLEST)
        & (mean(expit(maps.chromosome)) > _LEAST_BELIEF)
        & (mean(solidity(planes)) < _MOST_SOLIDITY)
    )
    near = cv2.dilate(kept[objects].view(np.uint8), disc(2 * RIM - 1))
    return resize(np.where(near, maps.chromosome, np.float32(-2)), planes.frame) > 0


def chromatin(mask: Mask, planes: Planes) -> Mask:
    """The part of `mask` that is bright in DAPI for its surroundings.

    Outlines are generous in some cells and tight in others, so shapes and sizes are read from this.
    """
    dapi = blur(planes.dapi, 1.0)
    # Bright heterochromatin must not put the arms beside it in the shade.
    nearby = cv2.dilate(np.minimum(dapi, _USUAL_BRIGHTNESS), disc(WIDTH + 1))
    return mask & (dapi > _EDGE * nearby)


def solidity(planes: Planes) -> Plane:
    """The share of DAPI that belongs to something far wider than a chromosome: about 1 in a nucleus."""
    half = planes.shape[0] // 2, planes.shape[1] // 2
    dapi = blur(resize(planes.dapi + np.maximum(planes.haze, 0), half), 0.7)
    wide = cv2.morphologyEx(dapi, cv2.MORPH_OPEN, disc(WIDTH - 1))
    return resize(np.clip(wide / np.maximum(dapi, 0.05), 0, 1), planes.shape)


def surround(mask: Mask, planes: Planes) -> Plane:
    """How bright DAPI is nearby, outside the `mask`: about 1 for a spot within a nucleus."""
    shape = planes.shape[0] // 4, planes.shape[1] // 4
    outside = (resize(mask.astype(np.float32), shape) < 0.05).astype(np.float32)
    dapi, reach = resize(planes.dapi + planes.haze, shape), WIDTH / 6
    return resize(blur(dapi * outside, reach) / (blur(outside, reach) + 1e-3), planes.shape)


def resize_mask(mask: Mask, shape: tuple[int, int]) -> Mask:
    return resize(mask.astype(np.float32), shape) > 0.5


def confine(mask: Mask, region: Mask) -> Mask:
    """The objects of `mask` that lie mostly inside `region`, so that a rough outline cuts none in two."""
    count, objects = cv2.connectedComponents(mask.view(np.uint8))
    inside = np.bincount(objects[mask], region[mask], count) > np.bincount(objects[mask], None, count) / 2
    return inside[objects] & mask
