"""Chromosomes as the origin network is shown them: as they are, with grafts, and worse stained."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from napari_mfish.spread.correction import Planes
from napari_mfish.spread.network import read_planes
from napari_mfish.spread.origins import Swatches, step_inputs
from napari_mfish.spread.pixels import Pixels
from napari_mfish.spread.profile import Profile
from napari_mfish.spread.scale import Plane, blur
from napari_mfish.spread.steps import Steps
from training.grafts import UNKNOWN, Grafter

_GRAFTED, _RESTAINED = 0.55, 0.6  # of the chromosomes, and of the rounds


@dataclass(frozen=True, eq=False)
class Example:
    """One chromosome. `kinds` is the answer at each step, or `UNKNOWN`."""

    steps: NDArray[np.float16]
    swatches: NDArray[np.float32]
    host: int
    kinds: NDArray[np.intp]
    untouched: bool


def examples_of(
    steps: Steps, truth: NDArray[np.uint8], unsure: set[str], rounds: int, rng: np.random.Generator
) -> Iterator[Example]:
    """The chromosomes keep the outlines that they had before any graft."""
    grafter = Grafter(steps, truth, unsure)
    outline, solved = steps.outline, grafter.evidence.argmax(axis=1)
    for turn in range(rounds):
        pixels, truth = steps.pixels, grafter.truth
        if turn:
            planes, truth, _ = grafter.graft(round(_GRAFTED * len(grafter.trusted)), rng)
            planes = _restained(planes, rng) if rng.random() < _RESTAINED else planes
            pixels = Pixels.under(outline, planes, read_planes(planes))
        kept = pixels.values(truth == grafter.truth)
        swatches = Swatches.of(pixels, np.where(kept, solved, UNKNOWN), len(steps.species))
        looks = swatches.inputs
        for one in grafter.trusted:
            profile, kinds = (
                Profile.along(one.body, pixels, grafter.evidence, 0),
                grafter.kinds_along(one, truth),
            )
            kinds[~swatches.seen[kinds] & (kinds != one.host)] = UNKNOWN
            inputs = step_inputs(profile, one.host, swatches, steps.species).astype(np.float16)
            yield Example(inputs, looks, one.host, kinds, not turn)


def _restained(planes: Planes, rng: np.random.Generator) -> Planes:
    """Now and then a fluor is out of focus, shifted, noisy or patchy, and takes up some of another."""

    def noise(finest: float, coarsest: float, most: float) -> Plane:
        field = blur(rng.standard_normal(planes.shape, np.float32), rng.uniform(finest, coarsest))
        return field * np.float32(rng.uniform(0.1, 1) * most / field.std())

    paints = np.stack([planes.paints, planes.mixed], axis=1)
    for pair in paints:
        if rng.random() < 0.2:
            reach = rng.uniform(0.7, 2.2)
            pair[:] = [blur(plane, reach) for plane in pair]
        if rng.random() < 0.25:
            pair[:] = np.roll(pair, rng.integers(-1, 2, 2), (1, 2))
        if rng.random() < 0.3:
            pair += noise(0.6, 2.5, 0.2)
        if rng.random() < 0.3:
            pair *= np.exp(noise(2, 5, 0.25))
    square = len(paints), len(paints)
    bleed = np.eye(len(paints)) + rng.normal(0, 0.07, square) * (rng.random(square) < 0.25)
    bleed *= rng.lognormal(0, 0.15, (len(paints), 1))
    unmixed, mixed = np.einsum("ij,jkyx->kiyx", bleed.astype(np.float32), paints, order="C")
    return replace(planes, paints=unmixed, mixed=mixed)
