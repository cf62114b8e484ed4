"""The stretches of one origin along a chromosome, with the known artefacts told apart from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from napari_mfish.compiled import kernel
from napari_mfish.spread.fitted import log_odds
from napari_mfish.spread.genome import ChromosomeClass
from napari_mfish.spread.homologues import Floats
from napari_mfish.spread.origins import Swatches, origin_odds
from napari_mfish.spread.profile import Profile, Stretch
from napari_mfish.spread.scale import WIDTH

_SWITCH_COST = 0.4  # about one cross-section that is wrong in one fluor
_LENIENCY, _FLOOR, _BREAK_COST = 2.0, -5.0, 5.0  # in the origin network's log odds
_FULL_SECTION = 0.3  # a step of which less can be trusted counts for less
_SEAM = 3  # steps on either side of a breakpoint
_BELIEVED, _PLAIN = 0.5, 0.7
_RECIPROCAL, _KNOWN_ARTEFACT = 2.0, 3.0  # in log odds
_RARITY = 2.2  # likewise: the rule is fitted to cells with several grafts each
_RESOLUTION = 0.6  # widths, or fewer if it differs in more than one fluor
UNRESOLVED = 0.14
"""The most confidence in a shorter tip, hardly longer than the blur, if the cell is otherwise normal."""
BORROWED = 0.7
"""The most confidence that one half of an exchange can owe to the other."""
_WIDEST_FLARE = 0.8  # widths


Reading = tuple[list[Stretch], list[Stretch]]
"""The stretches that are believed, end to end, and those that are only suspected."""


class _Seen(NamedTuple):
    """One chromosome, and the origin network's (step, class) log odds against its `host`."""

    profile: Profile
    host: int
    origins: Floats


@dataclass(frozen=True)
class _Cell:
    """What the rest of the cell says about one chromosome's stretches."""

    species: tuple[ChromosomeClass, ...]
    wanted: frozenset[tuple[int, int]] = frozenset()  # a host and guest that would complete an exchange
    in_company: bool = False  # whether another chromosome is plainly rearranged


def read_cell(
    profiles: Sequence[Profile], swatches: Swatches, species: tuple[ChromosomeClass, ...]
) -> list[Reading]:
    """Each chromosome's stretches, as credible as the rest of the cell makes them.

    Half of an exchange speaks for a faint other half, and a plain rearrangement for a very short one.
    """
    hosts = list(map(likeliest_host, profiles))
    each = list(map(_Seen, profiles, hosts, origin_odds(profiles, hosts, swatches, species)))
    readings = [_find_stretches(one, _Cell(species)) for one in each]
    halves = [{(host_of(found).kind, s.kind) for s in found} for found, _ in readings]
    wanted = {(guest, host) for own in halves for host, guest in own} - set().union(*halves)
    plain = [len(found) > 1 and min(s.confidence for s in found) > _PLAIN for found, _ in readings]
    return [
        _find_stretches(one, _Cell(species, frozenset(wanted), sum(plain) > own))
        if len(found) > 1 or suspected
        else (found, suspected)
        for one, (found, suspected), own in zip(each, readings, plain, strict=True)
    ]


def likeliest_host(profile: Profile) -> int:
    """The class that the solver gives to most of a chromosome."""
    return int(np.bincount(best_path(profile.evidence, _SWITCH_COST)).argmax())


def host_of(stretches: list[Stretch]) -> Stretch:
    return max(stretches, key=lambda stretch: stretch.stop - stretch.start)


def _find_stretches(seen: _Seen, cell: _Cell) -> Reading:
    scores = np.maximum(seen.origins + _LENIENCY, _FLOOR)
    scores[:, seen.host] = 0
    scores *= np.minimum(seen.profile.weights / _FULL_SECTION, 1)[:, None]
    path = best_path(scores, _BREAK_COST)
    edges = [0, *np.flatnonzero(np.diff(path)) + 1, len(path)]
    stretches = [Stretch(int(path[start]), int(start), int(stop)) for start, stop in pairwise(edges)]
    suspected = []
    while len(stretches) > 1:
        if (flare := _thinnest_flare(stretches)) is not None:
            stretches = _absorb(scores, stretches, flare)
            continue
        stretches = [_judged(seen, stretches, index, cell) for index in range(len(stretches))]
        weakest = int(np.argmin([stretch.confidence for stretch in stretches]))
        if stretches[weakest].confidence > _BELIEVED:
            break
        suspected.append(stretches[weakest])
        stretches = _absorb(scores, stretches, weakest)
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


def _judged(seen: _Seen, stretches: list[Stretch], index: int, cell: _Cell) -> Stretch:
    """The stretch with its probability of being real, and no flare, centromere or neighbour's halo."""
    profile, host, origins = seen
    stretch, sides = stretches[index], _beside(stretches, index)
    steps = slice(stretch.start, stretch.stop)
    lead = origins[steps, stretch.kind] - origins[steps, [side.kind for side in sides]].max(axis=1)
    breakpoints = [max(stretch.start, side.start) for side in sides]
    signs = {
        "origin": np.arcsinh(np.sort(lead)[-3:].mean() / 4),
        "seam": min(profile.contact[max(step - _SEAM, 0) : step + _SEAM].mean() for step in breakpoints),
        "noise": profile.noise,
    }
    odds = log_odds("segment", signs) - _RARITY
    if stretch.kind != host:  # what is left of the host may be as short as it likes
        odds = _in_context(odds, profile, stretch, sides, cell)
    return replace(stretch, confidence=float(expit(odds)), signs=signs)


def _in_context(odds: float, profile: Profile, stretch: Stretch, sides: list[Stretch], cell: _Cell) -> float:
    """The log odds of a foreign stretch, given where it lies and what else the cell shows."""
    host, length = host_of(sides), profile.weights[stretch.start : stretch.stop].sum() / WIDTH
    is_tip = len(sides) == 1
    if length < 1 and _takes_wrong_paint(profile, stretch, host, cell.species):
        odds -= _KNOWN_ARTEFACT
    if is_tip and (host.kind, stretch.kind) in cell.wanted:
        odds = max(odds, min(odds + _RECIPROCAL, logit(BORROWED)))
    evidence = profile.mean(profile.evidence, stretch)
    contrast = evidence[stretch.kind] - max(evidence[side.kind] for side in sides)
    if is_tip and length * max(contrast, 1) < _RESOLUTION and not cell.in_company:
        odds = min(odds, logit(UNRESOLVED))
    return odds


def _beside(stretches: list[Stretch], index: int) -> list[Stretch]:
    return [stretches[i] for i in (index - 1, index + 1) if 0 <= i < len(stretches)]


def _takes_wrong_paint(
    profile: Profile, stretch: Stretch, host: Stretch, species: tuple[ChromosomeClass, ...]
) -> bool:
    """The short arms of acrocentrics do, and so do the regions that X and Y share."""
    if min(stretch.kind, host.kind) >= len(species) - 2:
        return True
    middle, centromere = len(profile.weights) / 2, profile.centromere.argmax()
    return species[host.kind].acrocentric and (stretch.start < host.start) == (centromere < middle)


def _absorb(scores: Floats, stretches: list[Stretch], index: int) -> list[Stretch]:
    """Give a stretch to the neighbour that suits it best, and fuse neighbours of one class."""
    totals = scores[stretches[index].start : stretches[index].stop].sum(axis=0)
    kinds = [stretch.kind for stretch in stretches]
    kinds[index] = max((side.kind for side in _beside(stretches, index)), key=totals.__getitem__)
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
