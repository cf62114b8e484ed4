"""Real and simulated spreads as tiles of input planes and of targets."""

from dataclasses import dataclass
from enum import IntEnum

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from skimage.measure import label, regionprops

from napari_mfish.samples.spread import Conditions, simulate_spread
from napari_mfish.spread.axis import trace_axis
from napari_mfish.spread.correction import Planes, correct_planes
from napari_mfish.spread.genome import OVERLAP
from napari_mfish.spread.kit import Kit
from napari_mfish.spread.mask import chromatin, solidity
from napari_mfish.spread.scale import WIDTH, resize_labels
from training.adir import Traced

TILE = 640
FLUORS = 5
UNKNOWN = -1
_MARKER = OVERLAP - 1  # the origin of what takes no paint


class Target(IntEnum):
    PIECE = 0  # a number for each chromosome, or `OVERLAP`
    ORIGIN = 1  # a row of the example's `colours`
    CENTROMERE = 2  # 1 where it may lie
    SINGLE = 3  # 0 where the piece may be two homologues that touch
    OWNER = 4  # the nearest piece, out to the end of its halo
    ALONG = 5  # per cent of the owner's length
    ALONE = 6  # 1 where the owner touches no other
    UNTRACED = 7  # 1 where there may be a chromosome that the truth leaves out


@dataclass(frozen=True)
class Example:
    """`planes` are the paints, the mixed paints, DAPI and haze. `targets` are in the order of `Target`.

    `colours` (origin, 2, fluor) say whether each fluor is on and how bright it is, or are `UNKNOWN`.
    """

    planes: NDArray[np.float16]
    targets: NDArray[np.int16]
    colours: NDArray[np.float32]


def real_example(traced: Traced) -> Example:
    planes, kit, unsure = correct_planes(traced.spread), traced.kit, traced.unsure
    origins = resize_labels(traced.truth, planes.shape)
    pieces = np.where(origins == OVERLAP, OVERLAP, _drop_crumbs(label(origins * (origins != OVERLAP))))
    classes = {chromosome.label: chromosome for chromosome in kit.chromosomes}
    regions = [region for region in regionprops(pieces) if region.label != OVERLAP]
    found = [classes[origins[tuple(region.coords[0])]] for region in regions]
    sizes = np.array([region.area / (c.length + 15) for region, c in zip(regions, found, strict=True)])
    crossed = set(pieces[ndimage.binary_dilation(pieces == OVERLAP, iterations=2)])

    centromere, single = np.full(pieces.shape, UNKNOWN), np.ones(pieces.shape)
    for region, chromosome, size in zip(regions, found, sizes / np.median(sizes), strict=True):
        where = tuple(region.coords.T)
        single[where] = size < 1.45
        if 0.7 < size < 1.35 and region.label not in crossed and chromosome.name not in unsure:
            # The truth does not say which end is which, so both places are candidates.
            axis = trace_axis(region.coords)
            from_end = np.minimum(axis.steps, axis.length - 1 - axis.steps)
            miss = np.abs(from_end - chromosome.short_arm * axis.length)
            centromere[where] = miss < 2 + 0.04 * axis.length
    colours = _colours(planes, origins, kit)
    colours[[c.label for c in kit.chromosomes if c.name in unsure]] = UNKNOWN
    untraced = np.zeros(pieces.shape, bool) if traced.complete else _untraced(planes, pieces)
    return _tile(planes, colours, pieces, (origins, centromere, single), untraced)


def simulated_example(seed: int) -> Example:
    """A crowded cell painted with a random kit. It alone shows touching homologues and true centromeres."""
    rng = np.random.default_rng(seed)
    codes = (rng.permutation(np.arange(1, 31))[:24, None] >> np.arange(FLUORS)) & 1 > 0
    kit = Kit("random", tuple("abcde"), codes[:21] if seed % 8 == 0 else codes)
    a, b, c, d, e, f, g, h, i, j = rng.permutation(np.arange(1, 20))[:10]
    changes = f"t({a};{b}),ins({c};{d}),dic({e};{f}),+r({g}),del({h}),t({i};{j}),+mar,+ace"
    total = 2 * (len(kit.codes) - 1)
    conditions = Conditions(
        side_by_side=rng.integers(2, 7),
        t_shaped=rng.integers(1, 5),
        end_to_end=rng.integers(1, 5),
        crossings=rng.integers(0, 5),
        cluster_size=4,
        nuclei=rng.integers(0, 3),
        debris=rng.integers(0, 6),
        paint_variation=rng.uniform(0.05, 0.4),
        noise=rng.uniform(0, 1.8),
    )
    karyotype = f"{total + 1},XY,{changes}" if seed % 2 else f"{total},XY"
    simulation = simulate_spread(kit, karyotype, seed=seed, conditions=conditions)
    planes = correct_planes(simulation.spread)

    pieces, centromere = np.zeros((2, *planes.frame), np.uint8)
    for number, chromosome in enumerate(simulation.chromosomes, 1):
        pieces[chromosome.pixels] = number
        for point in chromosome.centromeres:
            near = np.hypot(*(np.transpose(chromosome.pixels) - point).T) < 0.35 * simulation.width
            centromere[chromosome.pixels] |= near
    pieces[simulation.truth == OVERLAP] = OVERLAP
    pieces, centromere, origins = (
        resize_labels(m, planes.shape) for m in (pieces, centromere, simulation.truth)
    )
    if seed % 2:
        origins[pieces == len(simulation.chromosomes) - 1] = _MARKER
    colours, single = _colours(planes, origins, kit), np.ones(planes.shape, bool)
    return _tile(planes, colours, pieces, (origins, centromere, single), ~single)


def _drop_crumbs(pieces: NDArray[np.integer]) -> NDArray[np.integer]:
    kept = np.bincount(pieces.ravel()) >= 6
    return ((kept.cumsum() - 1) * kept)[pieces]


def _colours(planes: Planes, origins: NDArray[np.uint8], kit: Kit) -> NDArray[np.float32]:
    colours = np.full((OVERLAP + 1, 2, FLUORS), UNKNOWN, np.float32)
    inside = chromatin(origins > 0, planes)
    paints, owners = planes.paints[:, inside], origins[inside]
    for chromosome, code in zip(kit.chromosomes, kit.codes, strict=True):
        if (own := owners == chromosome.label).any():
            colours[chromosome.label] = code, np.median(paints[:, own], axis=1).clip(0)
    colours[_MARKER] = 0
    return colours


def _untraced(planes: Planes, pieces: NDArray[np.integer]) -> NDArray[np.bool_]:
    clear = ~ndimage.binary_dilation(pieces > 0, iterations=2)
    slim = (planes.dapi > 0.35) & (solidity(planes) < 0.6) & clear
    return ndimage.binary_dilation(slim, iterations=4) & clear


def _tile(
    planes: Planes,
    colours: NDArray[np.float32],
    pieces: NDArray[np.integer],
    maps: tuple[NDArray[np.number], ...],
    untraced: NDArray[np.bool_],
) -> Example:
    along, alone = np.zeros((2, *pieces.shape))
    grown = cv2.dilate(pieces.astype(np.uint8), np.ones((9, 9)))
    shrunk = cv2.erode(np.where(pieces, pieces, OVERLAP).astype(np.uint8), np.ones((9, 9)))
    for region in regionprops(pieces):
        if region.label != OVERLAP:
            where, axis = tuple(region.coords.T), trace_axis(region.coords)
            along[where] = 100 * axis.steps / axis.length
            alone[where] = (grown[where] == shrunk[where]).all()
    distance, nearest = ndimage.distance_transform_edt(pieces == 0, return_indices=True)
    halo = [np.where(distance <= WIDTH / 3, m[tuple(nearest)], 0) for m in (pieces, along, alone)]
    inputs = np.concatenate([planes.paints, planes.mixed, [planes.dapi, planes.haze]])

    centre = np.mean([(side.min(), side.max()) for side in np.nonzero(pieces)], axis=1).astype(int)
    rows, columns = (slice(middle, middle + TILE) for middle in centre)
    margin = [(0, 0), (TILE // 2,) * 2, (TILE // 2,) * 2]
    return Example(
        np.pad(inputs.astype(np.float16), margin)[:, rows, columns].copy(),
        np.pad(np.stack([pieces, *maps, *halo, untraced]).astype(np.int16), margin)[:, rows, columns].copy(),
        colours,
    )
