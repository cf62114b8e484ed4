"""One chromosome, cut out of its spread and stood upright."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import make_interp_spline

from napari_mfish.karyotype.chromosome import Chromosome
from napari_mfish.spread.axis import Points
from napari_mfish.spread.palette import PSEUDOCOLOURS, Picture, contrast_limits, merge_fluors
from napari_mfish.spread.scale import Plane, blur, bounds, disc
from napari_mfish.spread.spread import Spread

Style = Literal["pseudocolour", "fluors", "dapi"]
STYLES: dict[Style, str] = {
    "pseudocolour": "Pseudocolour",
    "fluors": "Merged fluors",
    "dapi": "Inverted DAPI",
}
TILE_WIDTH = 24
"""A chromosome's width in a tile of scale 1, whatever the camera."""

_STRIP_REACH, _STRIP_BEYOND = 0.8, 0.4  # widths to either side of the axis, and past its tips


@dataclass(frozen=True, eq=False)
class Tile:
    """`shares` says how far along the chromosome each row lies."""

    colour: Picture
    opacity: Picture
    shares: Points

    def row_of(self, share: float) -> int:
        return int(np.abs(self.shares - share).argmin())


@dataclass(frozen=True, eq=False)
class Strips:
    """A straightened chromosome with its surroundings: in DAPI, and then in each fluor, as (plane, y, x).

    Its tips lie `margin` rows from the top and the foot.
    """

    planes: Picture
    margin: int


class Cutter:
    """Cuts tiles from one spread, all at the zoom that suits the `chromosomes`."""

    def __init__(
        self,
        spread: Spread,
        shifts: Mapping[str, tuple[float, float]],
        chromosomes: Sequence[Chromosome],
        scale: float = 1,
    ) -> None:
        self._spread = spread
        self._shifts = np.array([shifts.get(fluor, (0.0, 0.0)) for fluor in spread.fluors])
        self._width = float(np.median([len(c.pixels) / max(c.length, 1) for c in chromosomes]))
        self._zoom = scale * TILE_WIDTH / self._width

    def tile(self, chromosome: Chromosome, style: Style = "pseudocolour", straighten: bool = False) -> Tile:
        if straighten and not chromosome.ring and len(chromosome.axis) > 2:
            reach = max(len(chromosome.pixels) / max(chromosome.length, 1), self._width)
            grid = self._grid(*self._along_axis(chromosome, 0.2 * self._width), reach)
        else:
            grid = self._grid(*self._along_chord(chromosome))
        opacity = self._outline(chromosome, grid)
        x, y, width, height = cv2.boundingRect(opacity)
        box = np.s_[y : y + max(height, 1), x : x + max(width, 1)]
        opacity, grid = opacity[box], grid[box]
        middles = grid[
            np.arange(len(grid)), (opacity.cumsum(axis=1) * 2 >= opacity.sum(axis=1)[:, None]).argmax(1)
        ]
        return Tile(self._colour(chromosome, grid, opacity, style), opacity, chromosome.shares_of(middles))

    def strips(self, chromosome: Chromosome) -> Strips:
        grid = self._strip_grid(chromosome)
        dapi = _sample(self._spread.dapi, grid)
        low, high = np.percentile(dapi, [3, 99.5])
        planes = np.stack([(dapi - low) / max(high - low, 1e-9), *self._paints(grid)])
        return Strips(
            (255 * planes.clip(0, 1)).astype(np.uint8), round(_STRIP_BEYOND * self._width * self._zoom)
        )

    def coloured_strip(self, chromosome: Chromosome) -> Picture:
        """In pseudocolour, to stand beside its `strips`."""
        grid = self._strip_grid(chromosome)
        opacity = self._outline(chromosome, grid)
        return (self._colour(chromosome, grid, opacity, "pseudocolour") * (opacity[..., None] / 255)).astype(
            np.uint8
        )

    def _strip_grid(self, chromosome: Chromosome) -> Points:
        return self._grid(
            *self._along_axis(chromosome, _STRIP_BEYOND * self._width), _STRIP_REACH * self._width
        )

    @cached_property
    def _limits(self) -> list[tuple[float, float]]:
        return [contrast_limits(paint) for paint in self._spread.paints]

    def _paints(self, grid: Points) -> list[Plane]:
        """Each is stretched as its whole plane is, so that a fluor which is off stays dark."""
        first, last = bounds(grid)
        first = np.clip(first - self._width, 0, np.subtract(self._spread.shape, 1)).astype(int)
        last, step = (last.clip(0) + self._width + 1).astype(int), max(int(self._width / 6), 1)
        around, paints = np.s_[first[0] : last[0] : step, first[1] : last[1] : step], []
        for paint, shift, (low, high) in zip(self._spread.paints, self._shifts, self._limits, strict=True):
            seen = _sample(paint, grid + shift)
            floor = max(low, min(float(np.percentile(paint[around], 10)), (low + high) / 2))
            paints.append(np.clip((seen - floor) / (high - floor), 0, 1))
        return paints

    def _colour(self, chromosome: Chromosome, grid: Points, opacity: Picture, style: Style) -> Picture:
        if style == "fluors":
            paints = np.array(self._paints(grid))
            # A weakly painted one is brightened, all fluors alike.
            usual = np.percentile(paints.max(axis=0)[opacity >= opacity.max() // 2], 90)
            return merge_fluors(list(np.minimum(paints / max(usual, 0.3), 1)), self._spread.fluors)
        # Each is stretched by itself, so that its bands show wherever in the field it lay.
        dapi = _sample(self._spread.dapi, grid)
        low, usual = np.percentile(dapi[opacity >= opacity.max() // 2], [2, 75])
        bands = np.clip(0.7 * (dapi[..., None] - low) / max(usual - low, 1e-9), 0, 1)
        if style == "dapi":
            return np.repeat(240 - 225 * bands**1.3, 3, axis=2).astype(np.uint8)
        own, corner = self._image(chromosome, chromosome.pixel_labels)
        own = np.where(own, own, cv2.dilate(own, disc(2 * self._margin + 1)))
        return (_sample(PSEUDOCOLOURS[own], grid - corner) * (0.6 + 0.4 * bands)).astype(np.uint8)

    def _outline(self, chromosome: Chromosome, grid: Points) -> Picture:
        """Smoothed, and without the spurs and crumbs that a crossing leaves."""
        inside, corner = self._image(chromosome, 255)
        smooth = blur(inside.astype(np.float32), 0.13 * self._width)
        if smooth.max() < 200:  # all of it is a crumb
            smooth = inside.astype(np.float32)
        return np.clip(5 * (_sample(smooth, grid - corner) - 85), 0, 255).astype(np.uint8)

    @property
    def _margin(self) -> int:
        return round(self._width / 3) + 1

    def _image(self, chromosome: Chromosome, values: Picture | int) -> tuple[Picture, NDArray[np.intp]]:
        corner, last = bounds(chromosome.pixels) + np.array([[-self._margin], [self._margin]])
        image = np.zeros(last - corner + 1, np.uint8)
        image[tuple((chromosome.pixels - corner).T)] = values
        return image, corner

    def _grid(self, spine: Points, across: Points, reach: float) -> Points:
        """(row, column, y and x): where in the spread each pixel of a tile is taken from."""
        offsets = np.arange(-reach, reach, 1 / self._zoom)[None, :, None]
        return spine[:, None] + offsets * across[:, None]

    def _along_chord(self, chromosome: Chromosome) -> tuple[Points, Points, float]:
        chord = chromosome.axis[-1] - chromosome.axis[0] + [1e-6, 0]
        down = chord / np.hypot(*chord)
        across, middle = np.array([-down[1], down[0]]), chromosome.pixels.mean(axis=0)
        heights, offsets = (chromosome.pixels - middle) @ down, (chromosome.pixels - middle) @ across
        rows = np.arange(heights.min() - 2, heights.max() + 2, 1 / self._zoom)[:, None]
        return middle + rows * down, np.tile(across, (len(rows), 1)), np.abs(offsets).max() + 2

    def _along_axis(self, chromosome: Chromosome, beyond: float) -> tuple[Points, Points]:
        axis, length = chromosome.axis, chromosome.length
        if not length:
            axis, length = axis[0] + [[0, 0], [1, 0]], 1
        curve = make_interp_spline(np.linspace(0, length, len(axis)), axis, k=1)
        rows = np.arange(-beyond, length + beyond, 1 / self._zoom)
        down = curve(rows + self._width / 3) - curve(rows - self._width / 3)
        return curve(rows), down[:, ::-1] * [-1, 1] / np.maximum(np.hypot(*down.T), 1e-9)[:, None]


def _sample(image: NDArray[Any], grid: Points) -> Plane:
    """Only the part of `image` that is needed is converted."""
    (top, left), (foot, right) = np.clip(bounds(grid), 0, np.subtract(image.shape[:2], 1)).astype(int)
    places = (grid - [top, left])[..., ::-1].astype(np.float32)
    crop = image[top : foot + 2, left : right + 2].astype(np.float32)
    return cv2.remap(crop, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
