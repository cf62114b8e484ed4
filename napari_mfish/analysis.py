"""The flow from a spread to its karyotype."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from napari_mfish.karyotype.describe import describe_chromosomes
from napari_mfish.karyotype.findings import Cell
from napari_mfish.runtime import Progress, silent, within
from napari_mfish.settings import DEFAULTS, Settings
from napari_mfish.spread.genome import ChromosomeClass
from napari_mfish.spread.kit import Kit
from napari_mfish.spread.mask import Mask
from napari_mfish.spread.spread import Spread
from napari_mfish.spread.steps import Steps
from napari_mfish.spread.tidy import tidy
from napari_mfish.spread.training import Labels

_MISFIT_CONFIDENCE = 0.3  # of what it would be, when the spread does not fit the kit


@dataclass(frozen=True, eq=False)
class Result:
    """An analysed spread. The images are in DAPI's frame.

    Attributes
    ----------
    labels
        0 background, 1 to 22, 23 for X, 24 for Y, and 255 where chromosomes cross.
    confidence
        From 0 to 1, that a pixel's label is right.
    training, pruned
        The training pixels as a label image, and those of them that the solver dropped.
    shifts
        By fluor, the rows and columns by which its plane lay off DAPI.
    cell
        The chromosomes and what they add up to; None without tidying.
    problems
        What does not fit, in plain words. A spread with a problem is given no karyotype.
    doubts
        Lesser things for a person to check.
    """

    spread: Spread
    settings: Settings
    kit: Kit | None
    species: tuple[ChromosomeClass, ...]
    labels: Labels
    confidence: NDArray[np.float32]
    mask: Mask
    training: Labels
    pruned: Mask
    shifts: dict[str, tuple[float, float]]
    cell: Cell | None
    problems: tuple[str, ...]
    doubts: tuple[str, ...]

    @property
    def iscn(self) -> str:
        return str(self.cell.karyotype) if self.cell and not self.problems else ""

    @property
    def verdict(self) -> str:
        """The karyotype, or why there is none."""
        return f"No karyotype. {' '.join(self.problems)}" if self.problems else self.iscn

    @property
    def review_reasons(self) -> tuple[str, ...]:
        return self.problems or (*self.doubts, *(self.cell.review_reasons if self.cell else ()))


def analyse(
    spread: Spread,
    settings: Settings = DEFAULTS,
    *,
    region: Mask | None = None,
    mask: Mask | None = None,
    training: Labels | None = None,
    picks: Labels | None = None,
    progress: Progress = silent,
) -> Result:
    """Classify the pixels of a spread, and find its chromosomes and its karyotype.

    Parameters
    ----------
    region
        Confines the analysis to one metaphase.
    mask
        The chromosomes' pixels, in place of those found.
    training
        A label image of training pixels, in place of the automatic ones.
    picks
        Training pixels that the user vouches for. They join the others, and their class is never changed.
    """
    with spread.named_in_errors():
        early = within(progress, 0, 0.7)
        return complete(
            Steps(spread, settings, region=region, mask=mask, training=training, picks=picks, progress=early),
            progress,
        )


def complete(steps: Steps, progress: Progress = silent) -> Result:
    """Solve, tidy and karyotype."""
    spread, settings = steps.spread, steps.settings
    solved = steps.solve()
    labels, confidence, cell = steps.labels_of(solved.kinds), solved.confidence, None
    doubts = [*steps.doubts]
    if settings.tidy and not settings.paper:
        progress(0.7, "Tidying")
        tidied = tidy(steps.pixels, solved.evidence, steps.species, steps.picked_kinds)
        labels, confidence = tidied.labels, tidied.confidence
        if left_out := sum(0.15 < one.belongs <= 0.5 for one in tidied.objects):
            doubts.append(f"{left_out} object(s) left out as debris may be chromosomes")
        progress(0.9, "Karyotyping")
        cell = Cell(describe_chromosomes(tidied, steps.pixels, steps.framing, steps.species), steps.species)
    labels, confidence = steps.image(labels), steps.image(confidence)
    picked = steps.picks > 0
    labels[picked], confidence[picked] = steps.picks[picked], 1
    problems = steps.problems or (cell.problems if cell else ())
    if problems:
        confidence *= _MISFIT_CONFIDENCE
    pruned = np.zeros(spread.shape, bool)
    pruned[steps.training > 0] = ~solved.kept
    return Result(
        spread,
        settings,
        steps.kit,
        steps.species,
        labels,
        confidence,
        steps.mask,
        steps.training,
        pruned,
        steps.shifts,
        cell,
        problems,
        tuple(doubts),
    )
