"""The stretches of one origin along a chromosome, with the known artefacts told apart from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from napari_mfish.compiled import kernel
from napari_mfish.spread.fitted import log_odds
from napari_mfish.spread.genome import ChromosomeClass
from napari_mfish.spread.homologues import Floats, Sizes
from napari_mfish.spread.profile import Profile, Stretch
from napari_mfish.spread.scale import WIDTH

_SWITCH_COST = 0.4  # about one cross-section that is wrong in one fluor
_BELIEVED, _PLAIN = 0.5, 0.7
_RECIPROCAL, _IN_COMPANY, _ALONE, _KNOWN_ARTEFACT = 2.0, 1.1, 2.0, 3.0  # in log odds
_RESOLUTION, _RESOLUTION_IN_COMPANY = 0.6, 0.25  # widths, or fewer if it differs in more than one fluor
UNRESOLVED = 0.14
"""The most confidence in a shorter segment, which is hardly longer than the blur."""
BORROWED = 0.7
"""The most confidence that one half of an exchange can owe to the other."""
_WIDEST_FLARE = 0.8  # widths


Reading = tuple[list[Stretch], list[Stretch]]
"""The stretches that are believed, end to end, and those that are only suspected."""


@dataclass(frozen=True)
class _Cell:
    """What the rest of the cell says about one chromosome's stretches."""

    species: tuple[ChromosomeClass, ...]
    sizes: Sizes
    wanted: frozenset[tuple[int, int]] = frozenset()  # a host and guest that would complete an exchange
    company: int = 0  # other chromosomes that are plainly rearranged


def read_cell(
    profiles: Sequence[Profile], species: tuple[ChromosomeClass, ...], sizes: Sizes
) -> list[Reading]:
    """Each chromosome's stretches, as credible as the rest of the cell makes them.

    Half of an exchange speaks for a faint other half, and plain rearrangements for one more.
    """
    readings = [_find_stretches(profile, _Cell(species, sizes)) for profile in profiles]
    halves = [{(host_of(found).kind, s.kind) for s in found} for found, _ in readings]
    wanted = {(guest, host) for own in halves for host, guest in own} - set().union(*halves)
    plain = [len(found) > 1 and min(s.confidence for s in found) > _PLAIN for found, _ in readings]
    return [
        _find_stretches(profile, _Cell(species, sizes, frozenset(wanted), sum(plain) - own))
        if len(found) > 1 or suspected
        else (found, suspected)
        for profile, (found, suspected), own in zip(profiles, readings, plain, strict=True)
    ]


def host_of(stretches: list[Stretch]) -> Stretch:
    return max(stretches, key=lambda stretch: stretch.stop - stretch.start)


def _find_stretches(profile: Profile, cell: _Cell) -> Reading:
    path = best_path(profile.evidence, _SWITCH_COST)
    edges = [0, *np.flatnonzero(np.diff(path)) + 1, len(path)]
    stretches = [Stretch(int(path[start]), int(start), int(stop)) for start, stop in pairwise(edges)]
    suspected = []
    while len(stretches) > 1:
        if (flare := _thinnest_flare(stretches)) is not None:
            stretches = _absorb(profile, stretches, flare)
            continue
        stretches = [_judged(profile, stretches, index, cell) for index in range(len(stretches))]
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


def _judged(profile: Profile, stretches: list[Stretch], index: int, cell: _Cell) -> Stretch:
    """The stretch with its probability of being real, and no flare, centromere or neighbour's halo."""
    stretch = stretches[index]
    steps = slice(stretch.start, stretch.stop)
    sides = [stretches[i] for i in (index - 1, index + 1) if 0 <= i < len(stretches)]
    evidence, colour = profile.mean(profile.evidence, stretch), profile.mean(profile.colours, stretch)
    contrast = evidence[stretch.kind] - max(evidence[side.kind] for side in sides)
    beside = np.array([profile.mean(profile.colours, side) for side in sides])
    host, length = host_of(sides), profile.weights[steps].sum() / WIDTH
    signs = {
        "length": np.log(np.clip(length, 0.1, 2.5)),
        "contrast": np.log(np.clip(contrast, 0.05, 2)),
        "lost": max((beside.min(axis=0) - colour).max(), 0),
        "off_colour": np.sqrt(max(-evidence[stretch.kind], 0)),
        "inside": len(sides) == 2,
        "contact": profile.contact[steps].mean(),
        "centromere": expit(profile.centromere[steps] + 2).mean(),
        "host_misfit": min(abs(cell.sizes.misfit(profile.areas.sum())[host.kind]), 4),
        "doubt": profile.doubt[steps].mean(),
    }
    odds = log_odds("segment", signs) + _IN_COMPANY * np.log1p(cell.company) - _ALONE
    if length < 1 and _takes_wrong_paint(profile, stretch, host, cell.species):
        odds -= _KNOWN_ARTEFACT
    if len(sides) == 1 and (host.kind, stretch.kind) in cell.wanted:
        odds = max(odds, min(odds + _RECIPROCAL, logit(BORROWED)))
    if length * max(contrast, 1) < (_RESOLUTION_IN_COMPANY if cell.company else _RESOLUTION):
        odds = min(odds, logit(UNRESOLVED))
    return replace(stretch, confidence=float(expit(odds)), signs=signs)


def _takes_wrong_paint(
    profile: Profile, stretch: Stretch, host: Stretch, species: tuple[ChromosomeClass, ...]
) -> bool:
    """The short arms of acrocentrics do, and so do the regions that X and Y share."""
    if min(stretch.kind, host.kind) >= len(species) - 2:
        return True
    middle, centromere = len(profile.weights) / 2, profile.centromere.argmax()
    return species[host.kind].acrocentric and (stretch.start < host.start) == (centromere < middle)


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
