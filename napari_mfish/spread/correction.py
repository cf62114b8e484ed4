"""The planes on the working grid: flat, registered, unmixed, free of specks, and scaled to about 1."""

from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from napari_mfish.errors import InputError
from napari_mfish.runtime import in_parallel
from napari_mfish.spread.bleed import unmixing_matrix
from napari_mfish.spread.registration import measure_shifts, shift_back
from napari_mfish.spread.scale import (
    WIDTH,
    Plane,
    blob_response,
    blur,
    chromosome_width,
    disc,
    resize,
    typical_peak,
)
from napari_mfish.spread.spread import Spread

_PEAK_OF_UNIT_CHROMOSOME = 0.16
_NARROWEST = 4  # px
_LARGEST_GRID = (650 * WIDTH) ** 2
_USUAL_DAPI = 0.6
_NUCLEUS = 1.1  # no tangle is this bright over two widths
_BACKGROUND_STEP = 4  # the background is smooth, so it is found on a grid this much coarser


@dataclass(frozen=True, eq=False)
class Planes:
    """Corrected planes. `shifts` (fluor, y and x) and `frame` are in the spread's own pixels."""

    dapi: Plane
    haze: Plane  # what flattening took from DAPI: nuclei and stray light
    mixed: Plane  # the paints before bleed-through is taken out
    paints: Plane
    shifts: NDArray[np.float64]
    unmixing: NDArray[np.float32]
    frame: tuple[int, int]

    @property
    def shape(self) -> tuple[int, int]:
        return self.dapi.shape[0], self.dapi.shape[1]

    @property
    def pixel(self) -> NDArray[np.float64]:
        """The height and width of a working pixel, in the spread's pixels."""
        return np.divide(self.frame, self.shape)


def correct_planes(spread: Spread, *, shifts: Mapping[str, tuple[float, float]] | None = None) -> Planes:
    """Correct `spread`. A fluor named in `shifts` is moved by that much and not by what is measured."""
    width = chromosome_width(spread.dapi.astype(np.float32))
    if width < _NARROWEST:  # where the strongest pattern is this fine, it is noise
        raise InputError(f"no chromosomes were found. They must be at least {_NARROWEST} pixels wide.")
    zoom = WIDTH / width
    if spread.dapi.size * zoom**2 > _LARGEST_GRID:
        raise InputError("the field is over 650 chromosome widths across. Crop it to the metaphase.")
    shape = round(spread.shape[0] * zoom), round(spread.shape[1] * zoom)
    pixel = np.divide(spread.shape, shape)

    (dapi, haze), *flat = in_parallel(
        lambda p: _flatten(resize(p.astype(np.float32), shape)), (spread.dapi, *spread.paints)
    )
    paints = np.stack(in_parallel(_remove_specks, (paint for paint, _ in flat)))
    measured = measure_shifts(dapi, paints) * pixel
    used = np.array([(shifts or {}).get(*found) for found in zip(spread.fluors, measured, strict=True)])
    registered = np.stack([shift_back(*moved) for moved in zip(paints, used / pixel, strict=True)])
    unmixing = unmixing_matrix(dapi, haze, registered)
    unmixed = np.einsum("fp,pyx->fyx", unmixing, np.concatenate([registered, dapi[None]]))
    return Planes(_even_out(dapi, haze), haze, registered, unmixed, used, unmixing, spread.shape)


def _flatten(plane: Plane) -> tuple[Plane, Plane]:
    """The plane less its background, and that background, both in units of a chromosome's brightness."""
    coarse = resize(plane, (plane.shape[0] // _BACKGROUND_STEP, plane.shape[1] // _BACKGROUND_STEP))
    ball = disc(4 * WIDTH // _BACKGROUND_STEP + 1)
    opened = blur(cv2.morphologyEx(coarse, cv2.MORPH_OPEN, ball), 1)
    level = typical_peak(blob_response(coarse - opened, WIDTH / _BACKGROUND_STEP)) / _PEAK_OF_UNIT_CHROMOSOME
    background = resize(opened, (plane.shape[0], plane.shape[1]))
    gain = np.float32(1 / level if level > 0 else 0)
    return (plane - background) * gain, (background - np.percentile(opened, 10)) * gain


def _even_out(dapi: Plane, haze: Plane) -> Plane:
    """Bring the chromosomes in a dim part of the field to the brightness of the rest."""
    shape = dapi.shape[0] // _BACKGROUND_STEP, dapi.shape[1] // _BACKGROUND_STEP
    coarse, reach = resize(np.clip(dapi, 0, 2), shape), 2 * WIDTH // _BACKGROUND_STEP
    # A bright nucleus must not put the chromosomes beside it in the shade.
    wide = cv2.morphologyEx(resize(dapi + haze, shape), cv2.MORPH_OPEN, disc(reach + 1))
    nuclei = np.clip(cv2.dilate(wide, disc(reach + 3)) / _NUCLEUS, 0, 10) ** 8
    # Brightness weighted by itself is that of the chromosomes nearby, however few they are.
    weights = coarse**2 / (1 + nuclei)
    level = (blur(weights * coarse, reach) + 2e-3 * _USUAL_DAPI) / (blur(weights, reach) + 2e-3)
    return np.multiply(dapi, resize((_USUAL_DAPI / level).astype(np.float32), (dapi.shape[0], dapi.shape[1])))


def _remove_specks(paint: Plane) -> Plane:
    """Level what is far brighter than a chromosome and less than half as wide."""
    across = WIDTH // 2 + 1
    broad = cv2.morphologyEx(paint, cv2.MORPH_OPEN, np.ones((across, across), np.uint8))
    specks = cv2.dilate((paint > 2 * broad + 1.5).astype(np.uint8), np.ones((3, 3), np.uint8))
    return np.where(specks, broad, paint)
