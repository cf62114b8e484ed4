"""What each class of chromosome looks like in one cell: its size, bands and uptake of paint."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from napari_mfish.spread.genome import HUMAN, ChromosomeClass

Floats = NDArray[np.floating]

SHARES = np.linspace(0, 1, 200)
"""Where bands and uptake are sampled, from the short arm's end."""

# From and to, as shares of the chromosome's length.
_HETEROCHROMATIN = {"1": (0.49, 0.58), "9": (0.33, 0.46), "16": (0.41, 0.56), "Y": (0.55, 1.0)}
_ACROCENTRICS = ("13", "14", "15", "21", "22")
_TELOCENTRIC = 0.1


@dataclass(frozen=True, eq=False)
class Homologue:
    """A normal chromosome. `length` is in pixels at scale 1, and `centromere` is a share of it."""

    label: int
    row: int
    length: float
    centromere: float
    bands: Floats
    uptake: Floats


@dataclass(frozen=True)
class Chromatin:
    """`separation` is a chromatid's offset from the axis and `constriction` the centromere's depth,
    both as shares of half the `width`."""

    width: float
    separation: float
    constriction: float
    bend: float
    homologues: dict[str, Homologue]


def condense(
    species: tuple[ChromosomeClass, ...], condensation: float, rng: np.random.Generator
) -> Chromatin:
    """On the ADIR slides chromosome 1 runs from about 100 by 9 pixels to about 55 by 17."""
    size, slimness = rng.uniform(0.92, 1.08, 2)
    width = size * slimness * (9.5 + 6.5 * condensation)
    pixels_per_megabase = size * (0.39 - 0.17 * condensation)
    homologues = {}
    for row, chromosome in enumerate(species):
        megabases = chromosome.length or 230 - 175 * row / len(species)
        centromere = chromosome.short_arm or (0.46, 0.28, 0.38, 0.18)[row % 4]
        # An outline reaches a little past the chromatin at both ends.
        length = megabases * pixels_per_megabase + 0.4 * width
        pattern = _pattern(chromosome, megabases, centromere, human=species == HUMAN)
        homologues[chromosome.name] = Homologue(chromosome.label, row, length, centromere, *pattern)
    return Chromatin(
        width=float(width),
        separation=0.3 + 0.2 * condensation + rng.uniform(-0.04, 0.05),
        constriction=0.17 + 0.22 * condensation + rng.uniform(-0.06, 0.06),
        bend=rng.uniform(0.012, 0.028) * (1 - 0.5 * condensation),
        homologues=homologues,
    )


@cache
def _pattern(
    chromosome: ChromosomeClass, megabases: float, centromere: float, human: bool
) -> tuple[Floats, Floats]:
    """DAPI's brightness and the paint's uptake. The bands are invented, but the same in every cell."""
    ripple = np.random.default_rng(chromosome.label).normal(size=len(SHARES))
    ripple = gaussian_filter1d(ripple, 4 * len(SHARES) / megabases)
    ripple = (ripple - ripple.mean()) / ripple.std()
    at_centromere = np.exp(-0.5 * ((SHARES - centromere) * megabases / 5) ** 2)
    bands = 1 + 0.12 * ripple + 0.12 * at_centromere
    # Paints favour the gene-rich bands, which DAPI stains least.
    uptake = (1 - 0.08 * ripple) * (1 - 0.65 * at_centromere)
    if human and chromosome.name in _ACROCENTRICS:
        bands[0.8 * centromere > SHARES] *= 0.65
        uptake[centromere > SHARES] *= 0.3
    block = _HETEROCHROMATIN.get(chromosome.name) if human else None
    if centromere < _TELOCENTRIC and chromosome.name != "Y":
        block = (0, 20 / megabases)
    if block:
        inside = (block[0] <= SHARES) & (block[1] >= SHARES)
        bands[inside], uptake[inside] = 1.6, 0.4
    return bands, uptake
