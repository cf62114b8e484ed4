"""What the network saw, small enough to keep with a result. Corrections are read from it."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from napari_mfish.spread.network import Maps
from napari_mfish.spread.scale import WIDTH, resize

_COARSER = 2  # than the working grid


@dataclass(frozen=True, eq=False)
class Readings:
    """`planes` run from 0 to 255 over the spread's `frame`: chromosome, centromere, and each fluor."""

    planes: NDArray[np.uint8]
    frame: tuple[int, int]

    @classmethod
    def of(cls, maps: Maps, frame: tuple[int, int]) -> "Readings":
        shape = maps.chromosome.shape[0] // _COARSER, maps.chromosome.shape[1] // _COARSER
        seen = np.stack([resize(plane, shape) for plane in (maps.chromosome, maps.centromere, *maps.colours)])
        seen[:2] = expit(seen[0]), expit(seen[1] / 2)
        return cls((255 * seen).round().astype(np.uint8), frame)

    @classmethod
    def blank(cls, fluors: int, frame: tuple[int, int]) -> "Readings":
        """For the papers' pipeline, which runs no network."""
        return cls(np.zeros((2 + fluors, frame[0] // _COARSER, frame[1] // _COARSER), np.uint8), frame)

    @property
    def width(self) -> float:
        """A chromosome's, in the spread's pixels."""
        return WIDTH / _COARSER * self.frame[0] / self.planes.shape[1]

    def colours(self, pixels: NDArray[np.intp]) -> NDArray[np.float32]:
        """(pixel, fluor): 0 is off and 1 is on."""
        return self._at(pixels)[2:].T

    def centromere(self, pixels: NDArray[np.intp]) -> NDArray[np.float32]:
        return self._at(pixels)[1]

    def chromatin(self, least: float) -> NDArray[np.bool_]:
        """The pixels of the frame that have at least this chance of being chromosome."""
        return cv2.resize(self.planes[0], self.frame[::-1]) > 255 * least

    def _at(self, pixels: NDArray[np.intp]) -> NDArray[np.float32]:
        y, x = ((pixels + 0.5) * np.divide(self.planes.shape[1:], self.frame)).astype(int).T
        return np.divide(self.planes[:, y, x], 255, dtype=np.float32)
