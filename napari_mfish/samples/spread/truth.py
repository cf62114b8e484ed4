"""What a perfect analysis would find."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from napari_mfish.samples.spread.body import Body
from napari_mfish.samples.spread.chromatin import Floats
from napari_mfish.samples.spread.footprint import Footprint, in_pixels
from napari_mfish.spread.genome import OVERLAP, ChromosomeClass


class Segment(NamedTuple):
    """A stretch of one origin, and its length in pixels."""

    label: int
    length: float


@dataclass(frozen=True, eq=False)
class TrueChromosome:
    """One chromosome of a simulated spread.

    `pixels` are its rows and columns, ready to index an image; a crossing belongs to both chromosomes.
    `axis` (point, 2) runs evenly from the short arm's tip to the long arm's, as do the `segments`.
    `centromeres` (centromere, 2) are points on it: none in a fragment and two in a dicentric.
    """

    pixels: tuple[NDArray[np.intp], NDArray[np.intp]]
    axis: Floats
    centromeres: Floats
    segments: tuple[Segment, ...]
    ring: bool

    @property
    def length(self) -> float:
        return sum(segment.length for segment in self.segments)


def trace(
    bodies: list[Body],
    footprints: list[Footprint],
    species: tuple[ChromosomeClass, ...],
    shape: tuple[int, int],
    scale: float,
) -> tuple[NDArray[np.uint8], tuple[TrueChromosome, ...]]:
    """The label image and the chromosomes. Where two only touch, a pixel goes to the one it is deeper in."""
    deepest, layers, owners = np.zeros(shape), np.zeros(shape, np.uint8), np.full(shape, -1, np.int16)
    truth = np.zeros(shape, np.uint8)
    labels = np.array([chromosome.label for chromosome in species])
    for index, (body, covered) in enumerate(zip(bodies, footprints, strict=True)):
        layers[covered.pixels] += (covered.depth > 0) & body.crossed
        deeper = covered.depth > deepest[covered.pixels]
        won = covered.pixels[0][deeper], covered.pixels[1][deeper]
        deepest[won], owners[won] = covered.depth[deeper], index
        truth[won] = labels[body.rows[covered.samples[deeper]]]
    truth[layers > 1] = OVERLAP

    chromosomes = []
    for index, (body, covered) in enumerate(zip(bodies, footprints, strict=True)):
        shared = (layers[covered.pixels] > 1) & (covered.depth > 0)
        own = shared | (owners[covered.pixels] == index)
        chromosome = TrueChromosome(
            pixels=(covered.pixels[0][own], covered.pixels[1][own]),
            axis=in_pixels(body.axis, scale),
            centromeres=in_pixels(np.interp(body.centromeres, body.along, body.axis), scale),
            segments=tuple(Segment(label, length * scale) for label, length in body.segments),
            ring=body.ring,
        )
        chromosomes.append(chromosome)
    return truth, tuple(chromosomes)
