"""The stretches of one origin along a chromosome, with the known artefacts told apart from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from napari_mfish.compiled import kernel
from napari_mfish.spread.bodies import Body
from napari_mfish.spread.fitted import Signs, log_odds
from napari_mfish.spread.homologues import Floats, Sizes
from napari_mfish.spread.pixels import Pixels
from napari_mfish.spread.scale import WIDTH

_SWITCH_COST = 1.0  # one cross-section that is wrong in one fluor
_BELIEVED = 0.5
_RECIPROCAL = 2.0  # in log odds
BORROWED = 0.7
"""The most confidence that one half of an exchange can owe to the other."""
_WIDEST_FLARE = 0.8  # widths


@dataclass(frozen=True)
class Stretch:
    """Steps `start` to `stop` of an axis are of the class `kind`, with this probability."""

    kind: int
    start: int
    stop: int
    confidence: float = 1.0
    signs: Signs | None = None  # what the confidence rests on

    def holds(self, steps: NDArray[np.intp]) -> NDArray[np.bool_]:
        return (steps >= self.start) & (steps < self.stop)


Reading = tuple[list[Stretch], list[Stretch]]
"""The stretches that are believed, end to end, and those that are only suspected."""


@dataclass(frozen=True, eq=False)
class Profile:
    """A chromosome step by step along its axis."""

    weights: Floats  # the share of a full cross-section whose colour can be trusted
    evidence: Floats  # (step, class), summed with those weights
    colours: Floats  # (step, fluor), likewise
    centromere: Floats  # log odds
    contact: Floats
    areas: Floats
    noise: float  # how far from any class the whole cell's colours are

    @classmethod
    def along(cls, body: Body, pixels: Pixels, evidence: NDArray[np.float32], noise: float) -> "Profile":
        rows, axis = body.rows, body.axis
        touching = expit(pixels.contact[rows])
        trust = ((~body.shared & (pixels.overlap[rows] < 0)) * (1 - 0.9 * touching))[:, None] / np.quantile(
            axis.widths, 0.7
        ).clip(1)
        widths = np.maximum(axis.widths, 1)
        plain = axis.sums(np.stack([trust[:, 0], expit(pixels.centromere[rows]), touching], axis=1))
        return cls(
            plain[:, 0],
            axis.sums(trust * evidence[rows]),
            axis.sums(trust * pixels.colours[rows]),
            logit(np.clip(plain[:, 1] / widths, 1e-4, 0.999)),
            plain[:, 2] / widths,
            axis.widths.astype(float),
            noise,
        )

    def mean(self, values: Floats, stretch: Stretch) -> Floats:
        steps = slice(stretch.start, stretch.stop)
        return values[steps].sum(axis=0) / max(self.weights[steps].sum(), 1e-6)


def read_cell(profiles: Sequence[Profile], sizes: Sizes) -> list[Reading]:
    """Each chromosome's stretches. Half of an exchange makes a faint other half more credible."""
    readings = [_find_stretches(profile, sizes, set()) for profile in profiles]
    halves = [{(_host(found).kind, s.kind) for s in found} for found, _ in readings]
    wanted = {(guest, host) for own in halves for host, guest in own} - set().union(*halves)
    return [
        _find_stretches(profile, sizes, wanted)
        if any((_host(found).kind, stretch.kind) in wanted for stretch in suspected)
        else (found, suspected)
        for profile, (found, suspected) in zip(profiles, readings, strict=True)
    ]


def _host(stretches: list[Stretch]) -> Stretch:
    return max(stretches, key=lambda stretch: stretch.stop - stretch.start)


def _find_stretches(profile: Profile, sizes: Sizes, wanted: set[tuple[int, int]]) -> Reading:
    """`wanted` are the classes of a host and its guest that would complete an exchange."""
    path = best_path(profile.evidence, _SWITCH_COST)
    edges = [0, *np.flatnonzero(np.diff(path)) + 1, len(path)]
    stretches = [Stretch(int(path[start]), int(start), int(stop)) for start, stop in pairwise(edges)]
    suspected = []
    while len(stretches) > 1:
        if (flare := _thinnest_flare(stretches)) is not None:
            stretches = _absorb(profile, stretches, flare)
            continue
        stretches = [_judged(profile, stretches, index, sizes, wanted) for index in range(len(stretches))]
        weakest = int(np.argmin([stretch.confidence for stretch in stretches]))
        if stretches[weakest].confidence > _BELIEVED:
            break
        suspected.append(stretches[weakest])
        stretches = _absorb(profile, stretches, weakest)
    return stretches, suspected


def _thinnest_flare(stretches: list[Stretch]) -> int | None:
    """Where two paints meet, their fluors add up and mimic a band of a third."""
    lengths = [stretch.stop - stretch.start for stretch in stretches]
    flares = [
        index
        for index in range(1, len(stretches) - 1)
        if stretches[index - 1].kind != stretches[index + 1].kind
        and lengths[index] < min(_WIDEST_FLARE * WIDTH, lengths[index - 1], lengths[index + 1])
    ]
    return min(flares, key=lengths.__getitem__, default=None)


def _judged(
    profile: Profile, stretches: list[Stretch], index: int, sizes: Sizes, wanted: set[tuple[int, int]]
) -> Stretch:
    """The stretch with its probability of being real, and no flare, centromere or neighbour's halo."""
    stretch = stretches[index]
    steps = slice(stretch.start, stretch.stop)
    sides = [stretches[i] for i in (index - 1, index + 1) if 0 <= i < len(stretches)]
    evidence, colour = profile.mean(profile.evidence, stretch), profile.mean(profile.colours, stretch)
    contrast = evidence[stretch.kind] - max(evidence[side.kind] for side in sides)
    beside = np.array([profile.mean(profile.colours, side) for side in sides])
    host = _host(sides)
    signs = {
        "length": np.log(np.clip(profile.weights[steps].sum() / WIDTH, 0.1, 2.5)),
        "contrast": np.log(np.clip(contrast, 0.05, 2)),
        "gained": max((colour - beside.max(axis=0)).max(), 0),
        "lost": max((beside.min(axis=0) - colour).max(), 0),
        "off_colour": np.sqrt(max(-evidence[stretch.kind], 0)),
        "inside": len(sides) == 2,
        "contact": profile.contact[steps].mean(),
        "centromere": expit(profile.centromere[steps] + 2).mean(),
        "host_misfit": min(abs(sizes.misfit(profile.areas.sum())[host.kind]), 4),
        "noise": profile.noise,
    }
    odds = log_odds("segment", signs)
    if len(sides) == 1 and (host.kind, stretch.kind) in wanted:
        odds = max(odds, min(odds + _RECIPROCAL, logit(BORROWED)))
    return replace(stretch, confidence=float(expit(odds)), signs=signs)


def _absorb(profile: Profile, stretches: list[Stretch], index: int) -> list[Stretch]:
    """Give a stretch to the neighbour that suits it best, and fuse neighbours of one class."""
    evidence = profile.mean(profile.evidence, stretches[index])
    kinds = [stretch.kind for stretch in stretches]
    kinds[index] = max(
        (kinds[i] for i in (index - 1, index + 1) if 0 <= i < len(kinds)), key=evidence.__getitem__
    )
    return fuse([replace(stretch, kind=kind) for kind, stretch in zip(kinds, stretches, strict=True)])


def fuse(stretches: list[Stretch]) -> list[Stretch]:
    """Make one of neighbours that have the same class."""
    fused: list[Stretch] = []
    for stretch in stretches:
        start = fused.pop().start if fused and fused[-1].kind == stretch.kind else stretch.start
        fused.append(replace(stretch, start=start))
    return fused


@kernel
def best_path(scores: Floats, switch_cost: float) -> NDArray[np.intp]:
    """Viterbi: the class at each step that gives the highest total, less a cost for each change."""
    steps, classes = scores.shape
    totals = np.zeros(classes)
    came_from = np.empty((steps, classes), np.intp)
    for step in range(steps):
        leader = totals.argmax()
        switched = totals[leader] - switch_cost
        for kind in range(classes):
            came_from[step, kind] = kind if totals[kind] >= switched else leader
            totals[kind] = max(totals[kind], switched) + scores[step, kind]
    path = np.empty(steps, np.intp)
    path[-1] = totals.argmax()
    for step in range(steps - 1, 0, -1):
        path[step - 1] = came_from[step, path[step]]
    return path
