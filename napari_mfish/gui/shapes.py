"""What is drawn in napari's shapes layers."""

from functools import cache

import cv2
import numpy as np
from napari.layers import Shapes
from numpy.typing import NDArray

_ELLIPSE_CORNERS = 96


@cache
def prepare_shapes() -> None:
    """On any thread, have napari load its compiled code for shapes. After an install, that takes seconds."""
    Shapes().add_polygons([np.array([[0, 0], [4, 0], [1, 1], [0, 4]])])  # concave, which needs the most


def polygons_of(layer: Shapes) -> list[NDArray[np.float64]]:
    """Each shape as (n, y and x) corners."""
    return [
        _ellipse_in(corners) if kind == "ellipse" else np.asarray(corners, float)
        for kind, corners in zip(layer.shape_type, layer.data, strict=True)
    ]


def filled(layer: Shapes, frame: tuple[int, int]) -> NDArray[np.bool_]:
    """The pixels inside any shape. napari's `to_labels` would hold up all threads for seconds."""
    inside = np.zeros(frame, np.uint8)
    for corners in polygons_of(layer):
        cv2.fillPoly(inside, [corners[:, ::-1].round().astype(np.int32)], 1)
    return inside.view(bool)


def _ellipse_in(box: NDArray[np.float64]) -> NDArray[np.float64]:
    angles = np.linspace(0, 2 * np.pi, _ELLIPSE_CORNERS, endpoint=False)
    radii = (box[[1, 3]] - box[0]) / 2
    return box.mean(axis=0) + np.column_stack([np.cos(angles), np.sin(angles)]) @ radii
