"""Outlines as polygons: their long axis, and the upright window around them."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from napari_mfish.embryo.images import Pixels, resized

Polygon = NDArray[np.float64]
"""Corners as (corner, 2), y then x."""

CORNERS = 64


@dataclass(frozen=True)
class Box:
    """The tightest box along a polygon's long axis. `along` is a unit vector that points rightwards."""

    centre: NDArray[np.float64]
    along: NDArray[np.float64]
    length: float
    width: float

    @property
    def axes(self) -> NDArray[np.float64]:
        """The directions in the frame of the box's own down and right."""
        return np.array([[self.along[1], -self.along[0]], self.along])


def polygon_of(mask: NDArray[np.bool_]) -> Polygon:
    """The outer edge of the largest piece of `mask`."""
    contours, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    edge = max(contours, key=cv2.contourArea)[:, 0, ::-1]
    return edge[np.linspace(0, len(edge), CORNERS, endpoint=False).astype(int)].astype(np.float64)


def area(polygon: Polygon) -> float:
    return float(cv2.contourArea(polygon.astype(np.float32)))


def extent(polygon: Polygon) -> Box:
    moments = cv2.moments(polygon[:, ::-1].astype(np.float32))
    angle = 0.5 * np.arctan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"])
    along = np.array([np.sin(angle), np.cos(angle)])
    axes = np.array([[along[1], -along[0]], along])
    turned = polygon @ axes.T
    low, high = turned.min(axis=0), turned.max(axis=0)
    width, length = np.maximum(high - low, 1)
    return Box((low + high) / 2 @ axes, along, length, width)


def cut_window(
    frame: Pixels, box: Box, size: tuple[float, float], shape: tuple[int, int]
) -> tuple[Pixels, Callable[[Polygon], Polygon]]:
    """The window of `size` frame pixels around `box`, upright and of `shape`, and the way back from it."""
    steps = box.axes * np.divide(size, shape)[:, None]
    origin = box.centre - (np.subtract(shape, 1) / 2) @ steps
    # Warping does not average, so a large frame is first shrunk to the window's scale.
    shrink = max(min(np.divide(size, shape)), 1)
    rows, columns = (max(round(side / shrink), 1) for side in frame.shape[:2])
    scale = np.divide((rows, columns), frame.shape[:2])
    matrix = np.column_stack([(steps * scale).T[::-1, ::-1], ((origin + 0.5) * scale - 0.5)[::-1]])
    window = cv2.warpAffine(
        resized(frame, (rows, columns)),
        matrix,
        shape[::-1],
        flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return window, lambda polygon: origin + polygon @ steps


def coverage(polygon: Polygon, box: Box, size: tuple[float, float], shape: tuple[int, int]) -> Pixels:
    """How much of each pixel of that window lies inside `polygon`, from 0 to 255."""
    corners = (polygon - box.centre) @ box.axes.T * np.divide(shape, size) + np.subtract(shape, 1) / 2
    sixteenths = np.rint(corners[:, ::-1] * 16).astype(np.int32)
    return cv2.fillPoly(np.zeros(shape, np.uint8), [sixteenths], 255, cv2.LINE_AA, shift=4)
