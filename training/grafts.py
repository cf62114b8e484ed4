"""Translocations of known size in real cells: one chromosome's tip is given the paints of another's."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray
from skimage.measure import label, regionprops

from napari_mfish.spread.axis import Axis, trace_axis
from napari_mfish.spread.correction import Planes
from napari_mfish.spread.genome import HUMAN, OVERLAP
from napari_mfish.spread.mask import chromatin
from napari_mfish.spread.scale import WIDTH, blur, disc, resize_labels

SHORTEST, LONGEST = 0.5, 2.5  # widths
# One of their tips takes no paint of its own.
_NOT_GRAFTED = [kind.label for kind in HUMAN if kind.acrocentric or kind.name == "Y"]


@dataclass(frozen=True)
class Graft:
    host: int
    guest: int
    widths: float


@dataclass(frozen=True, eq=False)
class _Lone:
    label: int
    pixels: NDArray[np.intp]
    axis: Axis


def grafted(
    planes: Planes, truth: NDArray[np.uint8], count: int, seed: int
) -> tuple[Planes, NDArray[np.uint8], list[Graft]]:
    """The planes and the truth, on their grid, with up to `count` grafts between lone chromosomes."""
    rng, truth = np.random.default_rng(seed), resize_labels(truth, planes.shape)
    lone = _lone_chromosomes(planes, truth, rng)
    paints, grafts = np.concatenate([planes.paints, planes.mixed]), []
    for host, guest in zip(lone[:count], lone[::-1], strict=False):
        longest = min(LONGEST, 0.45 * host.axis.length / WIDTH, 0.7 * guest.axis.length / WIDTH)
        if host.label == guest.label or longest < SHORTEST:
            continue
        length = round(WIDTH * SHORTEST * (longest / SHORTEST) ** rng.random())
        tip, rest = np.zeros((2, *planes.shape), np.uint8)
        tip[tuple(host.pixels[host.axis.steps < length].T)] = 1
        rest[tuple(host.pixels[host.axis.steps >= length].T)] = 1
        nearer = cv2.distanceTransform(1 - tip, cv2.DIST_L2, 3)
        halo = nearer < np.minimum(cv2.distanceTransform(1 - rest, cv2.DIST_L2, 3), WIDTH / 2)
        share = blur(halo.astype(np.float32), 1.5)
        ends = [one.axis.points[[0, length], ::-1] for one in (guest, host)]
        move = cv2.estimateAffinePartial2D(*ends)[0]
        for plane, source in zip(paints, (*planes.paints, *planes.mixed), strict=True):
            plane += share * (cv2.warpAffine(source, move, planes.shape[::-1]) - plane)
        truth = np.where(halo & (truth == host.label), np.uint8(guest.label), truth)
        grafts.append(Graft(host.label, guest.label, length / WIDTH))
    unmixed, mixed = np.split(paints, 2)
    return replace(planes, paints=unmixed, mixed=mixed), truth, grafts


def _lone_chromosomes(planes: Planes, truth: NDArray[np.uint8], rng: np.random.Generator) -> list[_Lone]:
    """In random order, and each from a random end."""
    clumps, inside = label(cv2.dilate(truth, disc(5)) > 0), chromatin(truth > 0, planes)
    lone = []
    for region in regionprops(clumps * inside):
        labels = np.unique(truth[tuple(region.coords.T)])
        if len(labels) == 1 and labels[0] not in (*_NOT_GRAFTED, OVERLAP) and region.area > WIDTH**2:
            axis = trace_axis(region.coords)
            lone.append(_Lone(int(labels[0]), region.coords, axis.reversed() if rng.integers(2) else axis))
    return [lone[index] for index in rng.permutation(len(lone))]
