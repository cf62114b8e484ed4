"""What a second network makes of each step along a chromosome. `training/origin_network` fits it.

The first network reads each fluor alone, and smooths over a thin band or a short tip. This one weighs all
fluors together against the paints that each class has in this very cell.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from napari_mfish.networks import run_network
from napari_mfish.spread.fitted import ORIGINS, fitted_file
from napari_mfish.spread.genome import ChromosomeClass
from napari_mfish.spread.homologues import Floats
from napari_mfish.spread.pixels import Pixels
from napari_mfish.spread.profile import Profile
from napari_mfish.spread.scale import WIDTH

_FEWEST = 40  # pixels, below which a class counts as absent from the cell
_GAP = 8  # steps between chromosomes that are read in one row, which none of the network's filters spans


@dataclass(frozen=True, eq=False)
class Swatches:
    """How each class looks in one cell, as (class, fluor), and how far a pixel strays in each fluor."""

    paints: Floats
    colours: Floats
    seen: NDArray[np.bool_]
    scatter: Floats

    @classmethod
    def of(cls, pixels: Pixels, kinds: NDArray[np.intp], classes: int) -> "Swatches":
        """A pixel of a negative kind is left out."""
        clear = np.flatnonzero((pixels.contact < 0) & (pixels.overlap < 0) & (kinds >= 0))
        kinds, paints = kinds[clear], pixels.paints[clear]
        counts = np.bincount(kinds, minlength=classes)

        def means(values: NDArray[np.float32]) -> Floats:
            return np.transpose([np.bincount(kinds, one, classes) / counts.clip(1) for one in values.T])

        levels = means(paints)
        squares = counts @ (means(paints**2) - levels**2) / max(len(clear), 1)
        return cls(levels, means(pixels.colours[clear]), counts >= _FEWEST, np.sqrt(squares.clip(0)))

    @property
    def inputs(self) -> NDArray[np.float32]:
        """(3, class, fluor)."""
        looks = _squashed(self.paints), self.colours, self.seen[:, None]
        return np.stack(np.broadcast_arrays(*looks), dtype=np.float32)


def origin_odds(
    profiles: Sequence[Profile],
    hosts: Sequence[int],
    swatches: Swatches,
    species: tuple[ChromosomeClass, ...],
) -> list[Floats]:
    """For each chromosome, the (step, class) log odds that a step is of that class and not of its host's."""
    each = [step_inputs(p, host, swatches, species) for p, host in zip(profiles, hosts, strict=True)]
    lengths = np.array([one.shape[2] for one in each])
    starts = np.cumsum([_GAP, *(lengths + lengths % 2 + _GAP)])
    places = [slice(start, start + length) for start, length in zip(starts, lengths, strict=False)]
    row = np.zeros((1, *each[0].shape[:2], starts[-1]), np.float32)
    is_host = np.zeros((1, len(species), starts[-1]), np.float32)
    for one, host, place in zip(each, hosts, places, strict=True):
        row[0, ..., place], is_host[0, host, place] = one, 1
    ((odds,),) = run_network(fitted_file(ORIGINS), row, swatches.inputs[None], is_host)
    return [odds[:, place].T.astype(float, order="C") for place in places]


def step_inputs(
    profile: Profile, host: int, swatches: Swatches, species: tuple[ChromosomeClass, ...]
) -> NDArray[np.float32]:
    """(input, fluor, step). The last input is 1, which tells a step from the gap beside a chromosome."""
    paints, squares, mixed, colours, dapi = (
        summed.T / profile.weights.clip(1e-9)
        for summed in (profile.paints, profile.squares, profile.mixed, profile.colours, profile.dapi)
    )
    level, code = swatches.paints[host, :, None], swatches.colours[host, :, None]
    usual = np.sort(paints)[:, paints.shape[1] // 2, None]
    # At a centromere or a tip all of the host's paints fade together.
    fading = (code**2).T @ ((paints + 0.15) / (usual.clip(0) + 0.15)) / ((code**2).sum() + 1e-3)
    steps, own = np.arange(len(dapi)), _squashed(paints)
    listed = (
        own,
        2 * (own - _squashed(usual)),
        2 * (own - _squashed(level * fading)),
        2 * _squashed(np.sqrt((squares - paints**2).clip(0))),
        _squashed(mixed),
        2 * colours - 1,
        _squashed(usual),
        _squashed(level),
        2 * code - 1,
        _squashed(swatches.scatter[:, None]),
        _squashed(dapi),
        profile.weights,
        profile.areas / WIDTH,
        profile.contact,
        profile.doubt,
        expit(profile.centromere + 2),
        np.exp(-np.minimum(steps, steps[::-1]) / 5),
        species[host].acrocentric,
        1,
    )
    inputs = np.empty((len(listed), *paints.shape), np.float32)
    for index, one in enumerate(listed):
        inputs[index] = one
    return inputs


def _squashed(brightness: Floats) -> Floats:
    return np.arcsinh(2 * brightness)
