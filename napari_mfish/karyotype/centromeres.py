"""Where each chromosome's centromere is, if it has one, and which end is the short arm."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d

from napari_mfish.spread.genome import ChromosomeClass
from napari_mfish.spread.homologues import Floats, Sizes, ploidy
from napari_mfish.spread.mixture import PLAINLY_OFF
from napari_mfish.spread.profile import Stretch
from napari_mfish.spread.scale import WIDTH
from napari_mfish.spread.tidy import Called

_STUNTED = 0.6  # of the class's area
_CENTRIC = -1.5  # these four are the network's log odds of a centromere
_IF_EXPECTED = 4.0
_IF_PARTNER_IS_SHORT = 2.0
_SECOND_CENTROMERE = -3.0


def place_centromeres(
    cell: Sequence[Called], sizes: Sizes, species: tuple[ChromosomeClass, ...]
) -> list[tuple[float, ...]]:
    """Each chromosome's centromeres, as shares of its axis.

    A constriction is often faint, so the class's usual arm ratio and the rest of the cell have a say.
    """
    sets = ploidy(len(cell), len(species))
    stunted = [
        len(c.stretches) == 1 and not c.at_edge and c.area < _STUNTED * sizes.areas[c.stretches[0].kind]
        for c in cell
    ]
    whole = Counter(
        c.stretches[0].kind
        for c, small in zip(cell, stunted, strict=True)
        if len(c.stretches) == 1 and not small
    )
    wanting = {kind for kind in range(len(species)) if whole[kind] < sets}
    mixtures = [frozenset(stretch.kind for stretch in chromosome.stretches) for chromosome in cell]
    taken: set[tuple[frozenset[int], int]] = set()

    placed: dict[int, tuple[float, ...]] = {}
    for index in sorted(range(len(cell)), key=lambda i: -_clarity(cell[i])):
        chromosome, kinds = cell[index], mixtures[index]
        odds = _odds(chromosome)
        if len(kinds) > 1:
            # Of two reciprocal products, each has one partner's centromere.
            favoured = {kind for kind in kinds & wanting if (kinds, kind) not in taken}
            lone = sum(bool(kinds & other) for other in mixtures if len(other) > 1) == 1
            steps = _in_derivative(
                odds, chromosome.stretches, favoured, may_be_dicentric=lone and kinds <= wanting
            )
            taken |= {(kinds, s.kind) for s in chromosome.stretches if s.start <= steps[0] < s.stop}
        elif not stunted[index]:
            steps = [at_usual_place(odds, species[chromosome.stretches[0].kind].short_arm)]
        else:
            # A fragment would have its chromosome's colour, so what has none is more likely a marker.
            blank = (
                chromosome.profile.mean(chromosome.profile.colours, chromosome.stretches[0]).max()
                < PLAINLY_OFF
            )
            centric = odds.max() > _CENTRIC - _IF_EXPECTED * bool(blank or kinds & wanting)
            steps = [int(odds.argmax())] if centric else []
        placed[index] = tuple((step + 0.5) / len(odds) for step in steps)
    return [placed[index] for index in range(len(cell))]


def _odds(chromosome: Called) -> Floats:
    return gaussian_filter1d(chromosome.profile.centromere, 1.0, mode="nearest")


def _peak(odds: Floats, stretch: Stretch) -> int:
    return stretch.start + int(odds[stretch.start : stretch.stop].argmax())


def _clarity(chromosome: Called) -> float:
    """By how much one segment's best place beats the next segment's."""
    odds = _odds(chromosome)
    peaks = sorted(odds[_peak(odds, stretch)] for stretch in chromosome.stretches)
    return float(peaks[-1] - peaks[-2]) if len(peaks) > 1 else 0.0


def at_usual_place(odds: Floats, short_arm: float | None) -> int:
    if short_arm is None:
        return int(odds.argmax())
    shares = (np.arange(len(odds)) + 0.5) / len(odds)
    miss = np.minimum(shares, 1 - shares) - short_arm
    return int((odds - 0.5 * (miss / 0.05) ** 2).argmax())


def _in_derivative(
    odds: Floats, stretches: list[Stretch], favoured: set[int], *, may_be_dicentric: bool
) -> list[int]:
    def merit(stretch: Stretch) -> float:
        length = np.log((stretch.stop - stretch.start) / WIDTH)
        return float(odds[_peak(odds, stretch)] + _IF_PARTNER_IS_SHORT * (stretch.kind in favoured) + length)

    first, second, *_ = sorted(stretches, key=merit, reverse=True)
    steps = [_peak(odds, first), _peak(odds, second)]
    apart = abs(steps[0] - steps[1]) > 0.6 * WIDTH and first.kind != second.kind
    return steps if may_be_dicentric and apart and odds[steps].min() > _SECOND_CENTROMERE else steps[:1]
