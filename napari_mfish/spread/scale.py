"""How large and how bright the chromosomes of a plane are, whatever the camera."""

from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from napari_mfish.runtime import in_parallel

Plane = NDArray[np.float32]
Value = TypeVar("Value", bound=np.generic)

WIDTH = 12
"""A chromosome's width in pixels of the working grid, to which every spread is resampled."""

_STEPS_PER_OCTAVE = 3
_FINEST_BLUR = 1.2  # px; a chromosome narrower than about twice this is not resolved
_WIDTH_PER_BLUR = 2.25
# A spread has dozens of chromosomes and few nuclei, so the blobs of these ranks are chromosomes.
_CHROMOSOME_RANKS = slice(8, 40)


def blur(plane: Plane, sigma: float) -> Plane:
    return cv2.GaussianBlur(plane, (0, 0), sigma, borderType=cv2.BORDER_REFLECT)


def disc(across: int) -> NDArray[np.uint8]:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (across, across))


def resize(plane: Plane, shape: tuple[int, int]) -> Plane:
    """`plane` on a grid of `shape` that covers the same field."""
    shrinking = shape[0] < plane.shape[0]
    return cv2.resize(plane, shape[::-1], interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR)


def resize_labels(labels: NDArray[Value], shape: tuple[int, int]) -> NDArray[Value]:
    return cv2.resize(labels, shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)


def bounds(points: NDArray[Value]) -> NDArray[Value]:
    """The least and the greatest (y, x) of `points`. numpy is far slower to find both sides at once."""
    return np.array([[extreme(points[..., side]) for side in (0, 1)] for extreme in (np.min, np.max)])


def near_box(
    y: NDArray[np.intp], x: NDArray[np.intp], points: NDArray[np.number], reach: float
) -> NDArray[np.bool_]:
    """Which pixels lie within `reach` of the box around (n, y and x) `points`."""
    low, high = bounds(points) + np.array([[-reach], [reach]])
    return (y >= low[0]) & (y <= high[0]) & (x >= low[1]) & (x <= high[1])


def cut_out(places: NDArray[np.intp]) -> tuple[NDArray[np.uint8], tuple[NDArray[np.intp], ...]]:
    """The smallest image that shows (n, y and x) `places` as 1, and the index of each of them in it."""
    low, high = bounds(places)
    image, where = np.zeros(high - low + 1, np.uint8), tuple((places - low).T)
    image[where] = 1
    return image, where


def nearest_marked(marked: NDArray[np.bool_]) -> NDArray[np.int32]:
    """For each pixel, the position of the nearest `marked` one among those, counted row by row."""
    others = (~marked).view(np.uint8)
    return cv2.distanceTransformWithLabels(others, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)[1] - 1


def blob_response(plane: Plane, width: float) -> Plane:
    """A band-pass that answers most to things `width` pixels wide."""
    fine = blur(plane, width / _WIDTH_PER_BLUR / 1.25)
    return fine - blur(fine, width / _WIDTH_PER_BLUR)


def typical_peak(response: Plane) -> float:
    """The height of a chromosome's peak in a `blob_response`."""
    peaks = response[(response == cv2.dilate(response, np.ones((5, 5), np.uint8))) & (response > 0)]
    ranked = np.pad(np.sort(peaks)[::-1], (0, _CHROMOSOME_RANKS.stop))
    return float(ranked[_CHROMOSOME_RANKS].mean())


def chromosome_width(dapi: Plane) -> float:
    """The width in pixels at which dozens of blobs stand out most."""
    # The root keeps bright nuclei and their texture from outweighing dim chromosomes.
    level = np.sqrt(dapi - dapi.min())
    widths, trials = [], []
    pixel = 1.0
    while min(level.shape) >= 32:
        for step in range(_STEPS_PER_OCTAVE):
            width = _WIDTH_PER_BLUR * _FINEST_BLUR * 2 ** (step / _STEPS_PER_OCTAVE)
            widths.append(width * pixel)
            trials.append((level, width))
        level = resize(level, (level.shape[0] // 2, level.shape[1] // 2))
        pixel *= 2
    peaks = in_parallel(lambda trial: typical_peak(blob_response(*trial)), trials)
    # The centre of the whole crest moves less with noise than its highest point does.
    crest = np.maximum(np.array(peaks) - 0.8 * max(peaks), 1e-12)
    return float(np.exp(np.average(np.log(widths), weights=crest)))
