"""Finding the embryo in a microscope frame.

A small U-Net marks embryos and their cores; the cores keep touching neighbours apart. It looks twice: at
the whole frame, then closely at the embryo that it chose.
"""

from enum import Enum

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from napari_mfish.embryo.files import SHIPPED
from napari_mfish.embryo.images import Pixels, network_input, resized
from napari_mfish.embryo.polygons import Polygon, cut_window, extent, polygon_of
from napari_mfish.networks import run_network

NETWORK = SHIPPED / "outline.onnx"
_LONG_SIDE = 128
_CLOSE_LOOK = (96, 128)
_SURE_CORE = 1.5  # a logit; weaker cores are smudges on the slide
_SURE_EDGE = 0.8  # and a doubtful rim is mostly slide
_SPUR = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (45, 45))  # a quarter of an embryo's width: trimmed
_FIELD_FROM = 4  # whole embryos of about one size
_MOST_CUT = 0.6  # the length of frame edge that a whole embryo may touch, in its own widths


class Kind(Enum):
    """What an image shows. The value is what the user is told."""

    EMBRYO = ""
    CLOSE_UP = "A close-up: the whole embryo is not in the frame."
    FIELD = "A field of many embryos. Crop one, or draw its outline."
    DARK = "No embryo on a light background: dark-field and fluorescence images are not supported."
    NOTHING = "No embryo was recognised."


FRAME_KINDS = (Kind.EMBRYO, Kind.CLOSE_UP, Kind.FIELD, Kind.NOTHING)  # the network's classes


def find_outline(frame: Pixels) -> tuple[Kind, Polygon | None, int]:
    """What the grey `frame` shows, its main embryo's outline if it has one, and how many are whole."""
    scale = _LONG_SIDE / max(frame.shape)
    rows, columns = (16 * max(2, round(side * scale / 16)) for side in frame.shape)
    logits, kind = _look(resized(frame, (rows, columns)))
    if kind in (Kind.FIELD, Kind.NOTHING):
        return kind, None, 0
    embryos = _separate(logits)
    whole = [mask for mask in embryos if _share_cut(mask) < _MOST_CUT]
    largest = max((mask.sum() for mask in embryos), default=0)
    whole = [mask for mask in whole if mask.sum() > 0.3 * largest]
    if len(whole) >= _FIELD_FROM:
        return Kind.FIELD, None, 0
    if not whole:
        return Kind.CLOSE_UP if embryos or kind is Kind.CLOSE_UP else Kind.NOTHING, None, 0
    rough = (polygon_of(max(whole, key=_prominence)) + 0.5) * np.divide(frame.shape, (rows, columns)) - 0.5
    return Kind.EMBRYO, _refined(frame, rough), len(whole)


def _look(view: Pixels) -> tuple[NDArray[np.float32], Kind]:
    """The logits for embryo and core, averaged over the mirror images, and the kind of frame."""
    mirrors = ((), (-1,), (-2,), (-2, -1))
    masks, kinds = run_network(NETWORK, network_input(np.flip(view, axes) for axes in mirrors))
    logits = np.mean([np.flip(mask, axes) for mask, axes in zip(masks, mirrors, strict=True)], axis=0)
    return logits, FRAME_KINDS[kinds.mean(axis=0).argmax()]


def _separate(logits: NDArray[np.float32]) -> list[NDArray[np.bool_]]:
    """A mask for each core: the embryo pixels near it, and nearer than to any other."""
    cores, count = ndimage.label(logits[1] > _SURE_CORE)
    if not count:
        return []
    distance, nearest = ndimage.distance_transform_edt(cores == 0, return_indices=True)
    owners = np.where(logits[0] > 0, cores[tuple(nearest)], 0)
    sizes = np.bincount(cores.ravel())
    masks = [
        ndimage.binary_fill_holes((owners == core) & (distance < 2 + 0.25 * np.sqrt(sizes[core])))
        for core in range(1, count + 1)
    ]
    return [mask for mask in masks if mask.sum() >= 20]


def _share_cut(mask: NDArray[np.bool_]) -> float:
    """How much of the embryo the frame cuts: ends by its width, flanks by its length."""
    box = extent(polygon_of(mask))
    lengthwise = np.abs(box.along)  # how far the long axis runs down, and across
    cut = 0.0
    for edge, direction in ((mask[0], 1), (mask[-1], 1), (mask[:, 0], 0), (mask[:, -1], 0)):
        cut += edge.sum() / np.hypot(
            box.length * lengthwise[direction], box.width * lengthwise[1 - direction]
        )
    return cut


def _prominence(mask: NDArray[np.bool_]) -> float:
    """People put the embryo that they mean in the middle."""
    off_centre = np.linalg.norm(np.divide(ndimage.center_of_mass(mask), mask.shape) - 0.5)
    return float(mask.sum() * (1 - off_centre))


def _refined(frame: Pixels, rough: Polygon) -> Polygon:
    box = extent(rough)
    step = max(box.length / 104, box.width / 72)
    view, to_frame = cut_window(frame, box, (step * _CLOSE_LOOK[0], step * _CLOSE_LOOK[1]), _CLOSE_LOOK)
    logits, _ = _look(view)
    middle = [mask for mask in _separate(logits) if mask[_CLOSE_LOOK[0] // 2, _CLOSE_LOOK[1] // 2]]
    if not middle:
        return rough
    # Enlarging the logits places the edge to a fraction of a pixel.
    own = np.where(ndimage.binary_dilation(middle[0]), logits[0].clip(-4, 4), np.float32(-4))
    fine = cv2.resize(own, None, fx=4, fy=4, interpolation=cv2.INTER_CUBIC) > _SURE_EDGE
    fine = cv2.morphologyEx(fine.astype(np.uint8), cv2.MORPH_OPEN, _SPUR) > 0
    return to_frame((polygon_of(fine) + 0.5) / 4 - 0.5) if fine.any() else rough
