"""Cutting and joining homologues into the products of a rearrangement."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from napari_mfish.samples.spread.chromatin import Chromatin
from napari_mfish.samples.spread.iscn import Rearrangement

SHORTEST = 1.5
"""No segment that a drawn breakpoint joins to another is shorter, in chromosome widths."""


class Piece(NamedTuple):
    """Part of chromosome `name`, between two shares of its length from the short arm's end.

    It is inverted if `start` lies past `end`. `widths` overrides its length, in chromosome widths.
    """

    name: str
    start: float = 0.0
    end: float = 1.0
    widths: float | None = None

    def inverted(self) -> "Piece":
        return self._replace(start=self.end, end=self.start)


@dataclass(frozen=True)
class Blueprint:
    """One chromosome's pieces in order. One that is not `painted` cannot be identified: a marker."""

    pieces: Sequence[Piece]
    ring: bool = False
    painted: bool = True


def products(rearrangement: Rearrangement, chromatin: Chromatin, rng: np.random.Generator) -> list[Blueprint]:
    """The chromosomes that a rearrangement leaves in the cell."""
    cut = _Cutter(chromatin, rng)
    names = rearrangement.names or (str(rng.choice(list(chromatin.homologues)[:-2])),)
    first, last = names[0], names[-1]
    centromere = chromatin.homologues[first].centromere
    match rearrangement.kind:
        case "t":
            (stem, tip), (other_stem, other_tip) = cut.arm(first), cut.arm(last)
            made = [Blueprint([stem, other_tip]), Blueprint([other_stem, tip])]
        case "ins":
            (stem, tip), (insert, donor) = cut.arm(first), cut.interstitial(last)
            made = [Blueprint([stem, insert, tip]), Blueprint(donor)]
        case "dic":
            made = [Blueprint([cut.arm(first)[0], cut.arm(last)[0].inverted()])]
        case "del":
            made = [Blueprint([Piece(first, 0, max(centromere + 0.1, rng.uniform(0.55, 0.65)))])]
        case "r":
            ring = cut.piece(first, centromere * rng.uniform(0.05, 0.2), rng.uniform(0.88, 0.96))
            made = [Blueprint([ring], ring=True)]
        case "mar":
            made = [Blueprint([Piece(first, 0.7 * centromere, centromere + 0.15, SHORTEST)], painted=False)]
        case _:
            made = [Blueprint([cut.arm(first)[1]])]
    return [made[names.index(rearrangement.derivative)]] if rearrangement.derivative else made


@dataclass(frozen=True)
class _Cutter:
    chromatin: Chromatin
    rng: np.random.Generator

    def piece(self, name: str, start: float, end: float) -> Piece:
        """A chromosome too small to give two visible segments has them stretched."""
        too_short = abs(end - start) < self._shortest(name)
        return Piece(name, start, end, SHORTEST if too_short else None)

    def arm(self, name: str) -> tuple[Piece, Piece]:
        """Break an arm: the centric piece from telomere to break, and the rest from break to telomere."""
        centromere, shortest = self.chromatin.homologues[name].centromere, self._shortest(name)
        # A break keeps clear of the centromere, so that it is plain which piece has it.
        clear = min(shortest / 2, 0.2)
        if centromere - clear > shortest and self.rng.random() < centromere:
            at = self.rng.uniform(shortest, centromere - clear)
            return self.piece(name, 1, at), self.piece(name, at, 0)
        at = self._between(max(centromere + clear, shortest), 1 - shortest, otherwise=centromere + clear)
        return self.piece(name, 0, at), self.piece(name, at, 1)

    def interstitial(self, name: str) -> tuple[Piece, list[Piece]]:
        """A piece from within the long arm, and what is left."""
        nearest = self.chromatin.homologues[name].centromere + 0.1
        size = min(self._shortest(name) * self.rng.uniform(1, 1.3), 0.9 - nearest)
        start = self._between(nearest, 0.9 - size, otherwise=nearest)
        rest = [Piece(name, 0, start), Piece(name, start + size, 1)]
        return self.piece(name, start, start + size), rest

    def _shortest(self, name: str) -> float:
        return SHORTEST * self.chromatin.width / self.chromatin.homologues[name].length

    def _between(self, low: float, high: float, *, otherwise: float) -> float:
        return self.rng.uniform(low, high) if low < high else otherwise
