"""Carrying results from the working grid back to the spread's own pixels."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from napari_mfish.spread.pixels import Pixels, Rows
from napari_mfish.spread.scale import nearest_marked, resize_labels

T = TypeVar("T", bound=np.generic)


@dataclass(frozen=True, eq=False)
class Framing:
    """Each pixel of a mask in the spread's frame, and the row of `Pixels` that speaks for it."""

    frame: tuple[int, int]
    places: NDArray[np.intp]
    rows: Rows
    pixels: Pixels

    @classmethod
    def of(cls, pixels: Pixels, mask: NDArray[np.bool_]) -> "Framing":
        # A pixel of the rim, or one that the user added, goes with the nearest chromatin.
        frame = mask.shape[0], mask.shape[1]
        rows = resize_labels(nearest_marked(pixels.mask), frame)[mask].astype(np.intp)
        return cls(frame, np.argwhere(mask), rows, pixels)

    def image(self, values: NDArray[T]) -> NDArray[T]:
        image = np.zeros(self.frame, values.dtype)
        image[tuple(self.places.T)] = values[self.rows]
        return image

    def places_of(self, rows: Rows) -> NDArray[np.intp]:
        wanted = np.zeros(len(self.pixels), bool)
        wanted[rows] = True
        return self.places[np.flatnonzero(wanted[self.rows])]

    def to_frame(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        return (points + 0.5) * np.divide(self.frame, self.pixels.mask.shape) - 0.5
