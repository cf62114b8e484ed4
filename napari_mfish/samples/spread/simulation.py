"""From a kit, a karyotype and a seed to a spread and its truth."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from napari_mfish.errors import InputError
from napari_mfish.samples.spread.body import build_body
from napari_mfish.samples.spread.breakpoints import Blueprint, Piece, products
from napari_mfish.samples.spread.chromatin import Chromatin, Floats, condense
from napari_mfish.samples.spread.conditions import Conditions
from napari_mfish.samples.spread.footprint import footprint
from napari_mfish.samples.spread.iscn import parse_karyotype
from napari_mfish.samples.spread.layout import scatter
from napari_mfish.samples.spread.microscope import capture
from napari_mfish.samples.spread.slide import litter, stain
from napari_mfish.samples.spread.truth import TrueChromosome, trace
from napari_mfish.spread.kit import Kit
from napari_mfish.spread.kit_table import built_in_kits
from napari_mfish.spread.spread import Spread

Listed = str | Blueprint | Sequence[Piece | tuple[str, float, float]]

_FRAME = (517, 645)
_FRAME_HOLDS = 52
_ORDINARY = Conditions()


@dataclass(frozen=True, eq=False)
class Simulation:
    """A spread and all that is true of it, in DAPI's frame.

    `truth` gives each pixel its chromosome of origin, and 255 at crossings. `shifts` (fluor, 2) are the
    rows and columns by which each paint's picture has moved away from DAPI's. `width` is that of the
    chromosomes' arms, in pixels.
    """

    spread: Spread
    truth: NDArray[np.uint8]
    shifts: Floats
    chromosomes: tuple[TrueChromosome, ...]
    width: float


def simulate_spread(
    kit: Kit | None = None,
    karyotype: str | Sequence[Listed] = "46,XY",
    *,
    seed: int = 0,
    conditions: Conditions = _ORDINARY,
) -> Simulation:
    """Simulate one metaphase.

    Parameters
    ----------
    kit
        The paints, and with them the species. Vysis by default.
    karyotype
        One cell in ISCN, without bands: the seed chooses the breakpoints. Or a list of every chromosome,
        each a name, a list of pieces such as ``[("4", 0, 0.8), ("9", 0.7, 1)]``, or a `Blueprint`.
    seed
        Chooses the cell: its condensation, breakpoints, layout, staining and noise.
    conditions
        The resolution, and the faults of the slide and the microscope.

    Examples
    --------
    >>> simulation = simulate_spread(karyotype="47,XY,t(9;22),+21", seed=1)
    >>> len(simulation.chromosomes), simulation.spread.paints.shape
    (47, (5, 517, 645))
    """
    kit = kit or built_in_kits()["Vysis"]
    # A stream for each stage, so that changing one condition leaves the rest of the cell as it was.
    cell, dropping, staining, littering, capturing = np.random.default_rng(seed).spawn(5)
    chromatin, blueprints = _cell(kit, karyotype, conditions.condensation, cell)
    bodies = [build_body(blueprint, chromatin, cell) for blueprint in blueprints]

    growth, scale = np.sqrt(max(1, len(bodies) / _FRAME_HOLDS)), conditions.scale
    frame = round(_FRAME[0] * growth), round(_FRAME[1] * growth)
    shape = round(frame[0] * scale), round(frame[1] * scale)
    bodies = scatter(bodies, frame, conditions, dropping)
    footprints = [footprint(body, chromatin.separation, shape, scale) for body in bodies]
    truth, chromosomes = trace(bodies, footprints, kit.chromosomes, shape, scale)

    light = stain(bodies, footprints, kit.codes, shape, conditions, staining)
    litter(light, bodies, frame, conditions, littering)
    planes, shifts = capture(light, frame, conditions, capturing)
    spread = Spread("Simulated spread", planes[0], planes[1:], kit.fluors)
    return Simulation(spread, truth, shifts, chromosomes, chromatin.width * scale)


def built_in_sample() -> Simulation:
    """The sample that the viewer opens with: a Philadelphia translocation."""
    return simulate_spread(karyotype="46,XY,t(9;22)", seed=3)


def _cell(
    kit: Kit, karyotype: str | Sequence[Listed], condensation: float | None, rng: np.random.Generator
) -> tuple[Chromatin, list[Blueprint]]:
    names = [chromosome.name for chromosome in kit.chromosomes]
    listed, rearrangements = (
        parse_karyotype(karyotype, names) if isinstance(karyotype, str) else (karyotype, [])
    )
    if not listed and not rearrangements:
        raise InputError("A spread needs at least one chromosome.")
    # Short, thick chromosomes have no room for segments that are longer than they are wide.
    drawn = rng.uniform(0, 0.5 if rearrangements else 1)
    chromatin = condense(kit.chromosomes, drawn if condensation is None else condensation, rng)
    blueprints = [_blueprint(chromosome) for chromosome in listed]
    for rearrangement in rearrangements:
        blueprints += products(rearrangement, chromatin, rng)
    return chromatin, blueprints


def _blueprint(chromosome: Listed) -> Blueprint:
    if isinstance(chromosome, Blueprint):
        return chromosome
    if isinstance(chromosome, str):
        return Blueprint([Piece(chromosome)])
    return Blueprint([Piece(*piece) for piece in chromosome])
