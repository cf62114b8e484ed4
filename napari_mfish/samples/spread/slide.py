"""The fluorescence on the slide, as (plane, y, x) with DAPI first and a painted chromatid at about 1."""

import cv2
import numpy as np
from numpy.typing import NDArray

from napari_mfish.samples.spread.body import Body
from napari_mfish.samples.spread.chromatin import Floats
from napari_mfish.samples.spread.conditions import Conditions
from napari_mfish.samples.spread.footprint import Footprint

Planes = NDArray[np.float32]


def stain(
    bodies: list[Body],
    footprints: list[Footprint],
    codes: NDArray[np.bool_],
    shape: tuple[int, int],
    conditions: Conditions,
    rng: np.random.Generator,
) -> Planes:
    """The chromosomes. Their light adds up where they overlap."""
    # Some of every paint sticks to any chromatin.
    stuck = rng.uniform(0.05, 0.13, codes.shape[1])
    levels = codes * rng.lognormal(0, conditions.paint_variation, codes.shape)
    planes = np.zeros((1 + codes.shape[1], *shape), np.float32)
    for body, covered in zip(bodies, footprints, strict=True):
        paint = levels[body.rows] * body.uptake[:, None] * rng.lognormal(0, conditions.paint_variation / 2)
        planes[0][covered.pixels] += body.bands[covered.samples] * rng.lognormal(0, 0.1) * covered.dapi
        planes[1:, *covered.pixels] += (_flare(paint, body.rows) + stuck)[covered.samples].T * covered.paint
    return planes


def _flare(paint: Floats, rows: NDArray[np.intp]) -> Floats:
    """Each paint runs on for a pixel past a junction, where the two then add up to a false colour."""
    flared = paint.copy()
    for junction in np.flatnonzero(np.diff(rows)) + 1:
        flared[max(junction - 2, 0) : junction] += 0.6 * paint[junction]
        flared[junction : junction + 2] += 0.6 * paint[junction - 1]
    return flared


def litter(
    planes: Planes,
    bodies: list[Body],
    frame: tuple[int, int],
    conditions: Conditions,
    rng: np.random.Generator,
) -> None:
    """Add nuclei and debris clear of the chromosomes, and specks anywhere."""
    paints, scale = len(planes) - 1, conditions.scale
    spots = rng.uniform(0, frame[1], 400) + 1j * rng.uniform(0, frame[0], 400)
    chromatin = np.concatenate([body.axis[::8] for body in bodies])
    room = np.abs(spots[:, None] - chromatin).min(axis=1) - max(body.radius.max() for body in bodies) - 5
    for is_nucleus in [True] * conditions.nuclei + [False] * conditions.debris:
        if is_nucleus:
            radius, roughness = rng.uniform(40, 75), 0.025
            levels = np.r_[rng.uniform(0.8, 1.5), rng.uniform(0.3, 0.6, paints)]
        else:
            radius, roughness = rng.uniform(2.5, 8), 0.16
            levels = np.r_[rng.uniform(0.3, 1.5), rng.uniform(0, 1.1) * rng.uniform(0.4, 1, paints)]
        reach = min(radius * (1 + 3 * roughness), room.max())
        if reach > 0:
            spot = spots[np.argmax(room >= reach)]
            room = np.minimum(room, np.abs(spots - spot) - reach)
            _blot(planes, spot, reach / (1 + 3 * roughness), roughness, levels, scale, rng)
    for plane in planes[1:]:
        for x, y in rng.random((conditions.specks, 2)):
            spot, level = complex(x * frame[1], y * frame[0]), rng.uniform(0.8, 3, 1)
            _blot(plane[None], spot, rng.uniform(0.8, 2), 0, level, scale, rng)


def _blot(
    planes: Planes,
    centre: complex,
    radius: float,
    roughness: float,
    levels: Floats,
    scale: float,
    rng: np.random.Generator,
) -> None:
    """Add a mottled dome whose outline wanders by `roughness`."""
    reach = radius * (1 + 3 * roughness) + 1
    rows, columns = (
        slice(max(int((middle - reach) * scale), 0), min(int((middle + reach + 1) * scale) + 1, side))
        for middle, side in zip((centre.imag, centre.real), planes.shape[1:], strict=True)
    )
    ys, xs = np.ogrid[rows, columns]
    x, y = np.broadcast_arrays((xs + 0.5) / scale - 0.5 - centre.real, (ys + 0.5) / scale - 0.5 - centre.imag)
    x, y = x.astype(np.float32), y.astype(np.float32)
    angle = np.arctan2(y, x)
    outline = 1 + roughness * sum(np.cos(lobes * angle + rng.uniform(0, 7)) for lobes in (2, 2, 3))
    dome = np.maximum(1 - (np.hypot(x, y) / (radius * outline)) ** 4, 0) ** 0.35
    for index, (plane, level) in enumerate(zip(planes, levels, strict=True)):
        # Chromocentres in DAPI, and larger chromosome territories in the paints.
        size, contrast = (14, 0.25) if index else (7, 0.09)
        grid = rng.standard_normal((int(2 * reach / size) + 2,) * 2, np.float32)
        blotches = cv2.remap(grid, (x + float(reach)) / size, (y + float(reach)) / size, cv2.INTER_CUBIC)
        plane[rows, columns] += level * dome * np.exp(contrast * blotches)
