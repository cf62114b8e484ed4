"""An analysed spread, with whatever a person has made of it since."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from napari_mfish.karyotype.chromosome import Chromosome, Places
from napari_mfish.karyotype.findings import Cell
from napari_mfish.karyotype.iscn import describes
from napari_mfish.settings import Settings
from napari_mfish.spread.genome import OVERLAP, ChromosomeClass
from napari_mfish.spread.kit import Kit
from napari_mfish.spread.mask import Mask
from napari_mfish.spread.readings import Readings
from napari_mfish.spread.spread import Spread
from napari_mfish.spread.training import Labels
from napari_mfish.words import counted

_MISFIT_CONFIDENCE = 0.3  # of what it would be, when the spread does not fit the kit


@dataclass(frozen=True, eq=False)
class Review:
    """A person's word on a cell, besides the chromosomes that they corrected.

    Attributes
    ----------
    corrections
        What was done, in words, oldest first.
    removed
        The (n, y and x) pixels that are no chromosome's.
    lost, unseen
        Classes whose loss was accepted; and those with a copy that is in the cell, though not in the picture.
    typed_iscn
        Stands in for the karyotype that the chromosomes give.
    excluded
        Whether its case leaves the cell out.
    """

    corrections: tuple[str, ...] = ()
    removed: Places = field(default_factory=lambda: np.empty((0, 2), np.intp))
    lost: tuple[str, ...] = ()
    unseen: tuple[str, ...] = ()
    typed_iscn: str = ""
    notes: str = ""
    reviewed: bool = False
    excluded: bool = False

    @property
    def has_work(self) -> bool:
        return bool(self.corrections or self.typed_iscn or self.notes or self.reviewed or self.excluded)


class Painting(NamedTuple):
    labels: Labels
    confidence: NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Result:
    """The images are in DAPI's frame.

    Attributes
    ----------
    training, picks, pruned
        The training pixels as a label image; the user's own among them; those that the solver dropped.
    shifts
        By fluor, the rows and columns by which its plane lay off DAPI.
    untidied
        The solver's own output, where it was not tidied. `chromosomes` are then only the user's.
    left_out
        The pixels of objects that were taken for debris, but may be chromosomes.
    misfits, kit_doubts
        How the spread does not fit the kit, and reasons to check the choice of kit, in plain words.
    """

    spread: Spread
    settings: Settings
    kit: Kit | None
    species: tuple[ChromosomeClass, ...]
    mask: Mask
    training: Labels
    picks: Labels
    pruned: Mask
    shifts: dict[str, tuple[float, float]]
    readings: Readings
    chromosomes: tuple[Chromosome, ...]
    untidied: Painting | None = None
    left_out: tuple[Places, ...] = ()
    misfits: tuple[str, ...] = ()
    kit_doubts: tuple[str, ...] = ()
    review: Review = field(default_factory=Review)

    @cached_property
    def cell(self) -> Cell | None:
        """The chromosomes and what they add up to; None without tidying."""
        if self.untidied or not self.chromosomes:
            return None
        return Cell(self.chromosomes, self.species, self.review.lost, self.review.unseen)

    @cached_property
    def labels(self) -> Labels:
        """0 background, 1 to 22, 23 for X, 24 for Y, and 255 where chromosomes cross."""
        labels = self.untidied.labels.copy() if self.untidied else np.zeros(self.spread.shape, np.uint8)
        labels[tuple(self.review.removed.T)] = 0
        for chromosome in self.chromosomes:
            labels[chromosome.where] = chromosome.pixel_labels
        labels.flat[self._crossings] = OVERLAP
        labels.flat[self._picked] = self.picks.flat[self._picked]
        return labels

    @cached_property
    def confidence(self) -> NDArray[np.float32]:
        """From 0 to 1, that a pixel's label is right."""
        sure = self.untidied.confidence.copy() if self.untidied else np.zeros(self.spread.shape, np.float32)
        sure[tuple(self.review.removed.T)] = 0
        for chromosome in self.chromosomes:
            sure[chromosome.where] = chromosome.pixel_confidence
        sure.flat[self._crossings] = 0
        sure.flat[self._picked] = 1
        return sure * np.float32(_MISFIT_CONFIDENCE) if self.problems else sure

    @cached_property
    def layers(self) -> NDArray[np.uint8]:
        """How many chromosomes lie on each pixel."""
        layers = np.zeros(self.spread.shape, np.uint8)
        for chromosome in self.chromosomes:
            layers[chromosome.where] += 1
        return layers

    @cached_property
    def settled(self) -> Mask:
        """The pixels that a person has spoken for."""
        settled = np.zeros(self.spread.shape, bool)
        for pixels in (self.review.removed, *(c.pixels for c in self.chromosomes if c.kept)):
            settled[tuple(pixels.T)] = True
        return settled

    @property
    def undecided(self) -> tuple[Places, ...]:
        """Those of `left_out` that nobody has added or dismissed."""
        return tuple(pixels for pixels in self.left_out if self.settled[tuple(pixels.T)].mean() < 0.5)

    @property
    def problems(self) -> tuple[str, ...]:
        """What does not fit. A spread with a problem has no karyotype until a person has reviewed it."""
        return () if self.review.reviewed else self.misfits or (self.cell.problems if self.cell else ())

    @property
    def seen_iscn(self) -> str:
        """The karyotype that the chromosomes give."""
        return str(self.cell.karyotype) if self.cell and not self.problems else ""

    @property
    def iscn(self) -> str:
        return self.review.typed_iscn or self.seen_iscn

    @property
    def mismatch(self) -> str:
        """Says so if a typed karyotype is not, breakpoints apart, that of the chromosomes."""
        typed, seen = self.review.typed_iscn, self.cell.karyotype if self.cell else None
        if not typed or (seen and describes(typed, seen)):
            return ""
        return f"the typed karyotype does not match the picture, which shows {seen or 'none'}"

    @property
    def verdict(self) -> str:
        """The karyotype, or why there is none."""
        return self.iscn or (f"No karyotype. {' '.join(self.problems)}" if self.problems else "")

    @property
    def review_reasons(self) -> tuple[str, ...]:
        reasons = [self.mismatch] if self.mismatch else []
        if self.review.reviewed or self.problems:
            return (*self.problems, *reasons)
        if self.undecided:
            reasons.append(f"{counted(len(self.undecided), 'object')} left out as debris may be a chromosome")
        return (*self.kit_doubts, *reasons, *(self.cell.review_reasons if self.cell else ()))

    def with_review(self, **changes: object) -> "Result":
        return replace(self, review=replace(self.review, **changes))  # type: ignore[arg-type]

    @cached_property
    def _crossings(self) -> NDArray[np.intp]:
        crossed = (c.pixels[self.layers[c.where] > 1] for c in self.chromosomes)
        return np.concatenate([np.empty((0, 2), np.intp), *crossed]) @ [self.spread.shape[1], 1]

    @cached_property
    def _picked(self) -> NDArray[np.intp]:
        picked = np.flatnonzero(self.picks > 0)
        return picked[~self.settled.flat[picked]] if len(picked) else picked
