"""From evidence at each pixel to chromosomes made of segments."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from napari_mfish.spread.assembly import assemble
from napari_mfish.spread.bodies import Body, complete_bodies
from napari_mfish.spread.genome import OVERLAP, ChromosomeClass
from napari_mfish.spread.homologues import Floats, Sizes, class_probabilities
from napari_mfish.spread.mixture import Evidence, colour_likelihood
from napari_mfish.spread.pixels import Pixels
from napari_mfish.spread.segments import Profile, Stretch, find_stretches, fuse
from napari_mfish.spread.tune import T

NO_PICK = -1


@dataclass(frozen=True, eq=False)
class Called:
    """A chromosome with its classes. `odds` are the log odds that it was joined and cut rightly."""

    body: Body
    profile: Profile
    stretches: list[Stretch]
    suspected: list[Stretch]
    probabilities: Floats  # of the longest stretch's class
    odds: float
    area: float


@dataclass(frozen=True, eq=False)
class Tidied:
    chromosomes: list[Called]
    sizes: Sizes
    labels: NDArray[np.uint8]  # of each pixel, like `confidence`
    confidence: NDArray[np.float32]


def tidy(
    pixels: Pixels, evidence: Evidence, species: tuple[ChromosomeClass, ...], picks: NDArray[np.intp]
) -> Tidied:
    """`picks` give the class that the user chose for a pixel, or `NO_PICK`. A pick decides its whole segment."""
    found, sizes = assemble(pixels, evidence, species)
    found = [c for c in found if c.area > T.dropsmall * sizes.areas.min() or (picks[c.rows] != NO_PICK).any()]
    bodies = complete_bodies(pixels, [chromosome.rows for chromosome in found])
    profiles = [Profile.along(body, pixels, evidence) for body in bodies]
    readings = [find_stretches(profile, sizes) for profile in profiles]

    likelihoods = []
    for chromosome, profile, (stretches, _) in zip(found, profiles, readings, strict=True):
        by_colour = colour_likelihood(
            profile.mean(profile.evidence, _longest(stretches)), len(chromosome.rows)
        )
        by_size = sizes.likelihood(chromosome.area, partial=pixels.at_edge(chromosome.rows))
        likelihoods.append(by_colour + by_size * (len(stretches) == 1))

    called = []
    for chromosome, body, profile, (stretches, suspected), probabilities in zip(
        found, bodies, profiles, readings, class_probabilities(np.array(likelihoods)), strict=True
    ):
        if len(stretches) == 1:
            kind = int(probabilities.argmax())
            sure = _confidence(chromosome, profile, kind, probabilities, suspected, sizes, pixels)
            stretches = [replace(stretches[0], kind=kind, confidence=sure)]
        stretches = [_obey(stretch, body, picks) for stretch in stretches]
        called.append(
            Called(
                body, profile, fuse(stretches), suspected, probabilities, chromosome.margin, chromosome.area
            )
        )
    return Tidied(called, sizes, *_paint(called, species, len(pixels)))


CL = []


def _confidence(chromosome, profile, kind, probabilities, suspected, sizes, pixels) -> float:
    from scipy.special import expit, logit

    whole = Stretch(kind, 0, len(profile.weights))
    signs = [
        1,
        logit(np.clip(probabilities[kind], 0.01, 0.999)),
        profile.mean(profile.evidence, whole)[kind],
        min(abs(sizes.misfit(chromosome.area)[kind]), 6),
        min(chromosome.margin, 6),
        max((s.confidence for s in suspected), default=0),
        profile.contact.mean(),
    ]
    CL.append((signs, chromosome.rows, kind))
    return float(expit(np.dot(signs, T.cw)))


def _longest(stretches: list[Stretch]) -> Stretch:
    return max(stretches, key=lambda stretch: stretch.stop - stretch.start)


def _obey(stretch: Stretch, body: Body, picks: NDArray[np.intp]) -> Stretch:
    chosen = picks[body.rows[stretch.holds(body.axis.steps) & ~body.shared]]
    chosen = chosen[chosen != NO_PICK]
    return (
        replace(stretch, kind=int(np.bincount(chosen).argmax()), confidence=1.0) if len(chosen) else stretch
    )


def _paint(
    called: list[Called], species: tuple[ChromosomeClass, ...], count: int
) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    labels, confidence = np.zeros(count, np.uint8), np.zeros(count, np.float32)
    for chromosome in called:
        body = chromosome.body
        for stretch in chromosome.stretches:
            rows = body.rows[stretch.holds(body.axis.steps)]
            labels[rows], confidence[rows] = species[stretch.kind].label, stretch.confidence
        labels[body.rows[body.shared]], confidence[body.rows[body.shared]] = OVERLAP, 0
    return labels, confidence
