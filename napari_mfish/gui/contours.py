"""Outlines of a label layer. napari's own way to find them stalls the window on a large spread."""

import cv2
import numpy as np
from napari.layers import Labels
from numpy.typing import NDArray

_NEIGHBOURS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


def outline_quickly(layer: Labels) -> None:
    """The layer looks the same. There is no public way to do this."""

    def contour(labels: NDArray[np.integer], part: tuple[slice, ...]) -> NDArray[np.integer] | None:
        if layer.contour != 1 or labels.ndim != 2 or labels.dtype != np.uint8:
            return Labels._calculate_contour(layer, labels, part)
        return cv2.copyTo(labels, cv2.morphologyEx(labels, cv2.MORPH_GRADIENT, _NEIGHBOURS))[part]

    layer._calculate_contour = contour
