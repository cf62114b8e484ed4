"""The chromatin's pixels as a flat list, with what the network saw at each."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from napari_mfish.errors import InputError
from napari_mfish.spread.correction import Planes
from napari_mfish.spread.mask import Mask, chromatin, solidity, surround
from napari_mfish.spread.network import Maps
from napari_mfish.spread.scale import WIDTH

T = TypeVar("T", bound=np.generic)
Rows = NDArray[np.intp]
"""Positions in the list of `Pixels`."""


@dataclass(frozen=True, eq=False)
class Pixels:
    """One row for each pixel of `mask`, on the working grid."""

    mask: NDArray[np.bool_]
    places: NDArray[np.intp]  # (pixel, y and x)
    colours: NDArray[np.float32]  # (pixel, fluor): 0 is off and 1 is on
    paints: NDArray[np.float32]  # these three as the corrected planes have them
    mixed: NDArray[np.float32]
    dapi: NDArray[np.float32]
    belief: NDArray[np.float32]  # these four are log odds
    overlap: NDArray[np.float32]
    contact: NDArray[np.float32]
    centromere: NDArray[np.float32]
    solidity: NDArray[np.float32]
    surround: NDArray[np.float32]

    @classmethod
    def under(cls, outline: Mask, planes: Planes, maps: Maps) -> "Pixels":
        mask = chromatin(outline, planes)
        if np.count_nonzero(mask) < WIDTH**2:
            raise InputError("no chromosomes were found.")
        flat = np.flatnonzero(mask)
        by_fluor = (
            np.ascontiguousarray(stack.reshape(len(stack), -1).take(flat, axis=1).T)
            for stack in (maps.colours, planes.paints, planes.mixed)
        )
        shapes = (
            planes.dapi,
            maps.chromosome,
            maps.overlap,
            maps.contact,
            maps.centromere,
            solidity(planes),
            surround(outline, planes),
        )
        return cls(mask, np.argwhere(mask), *by_fluor, *(plane.take(flat) for plane in shapes))

    def __len__(self) -> int:
        return len(self.places)

    def image(self, values: NDArray[T], outside: float = 0) -> NDArray[T]:
        image = np.full(self.mask.shape, outside, values.dtype)
        image.reshape(-1)[self._flat] = values
        return image

    def values(self, image: NDArray[T]) -> NDArray[T]:
        return image.take(self._flat)

    def at_edge(self, rows: Rows) -> bool:
        return bool(self._on_edge[rows].any())

    @cached_property
    def _on_edge(self) -> NDArray[np.bool_]:
        (y, x), (height, width) = self.places.T, self.mask.shape
        return (y <= 1) | (x <= 1) | (y >= height - 2) | (x >= width - 2)

    @cached_property
    def _flat(self) -> Rows:
        return np.flatnonzero(self.mask)


def group_rows(numbers: NDArray[np.integer]) -> list[Rows]:
    """The rows that have each of the numbers 1, 2 and so on."""
    order = np.argsort(numbers, kind="stable")
    return np.split(order, np.bincount(numbers, minlength=1).cumsum())[1:-1]
