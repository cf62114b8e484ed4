"""Labels against a truth, or against each other."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from napari_mfish.spread.genome import OVERLAP, ChromosomeClass
from napari_mfish.spread.mask import Mask
from napari_mfish.spread.training import Labels, classes_only


def judged_pixels(truth: Labels, training: Labels | None = None) -> Mask:
    """The truth's chromosome pixels, less crossings and training pixels."""
    judged = classes_only(truth) > 0
    return judged if training is None else judged & (training == 0)


def correct_ratio(labels: Labels, truth: Labels, *, leave_out: Labels | None = None) -> float:
    """The papers' correct-classification ratio. A pixel that was missed by the mask is wrong."""
    judged = judged_pixels(truth, leave_out)
    return float(np.mean(labels[judged] == truth[judged])) if judged.any() else float("nan")


@dataclass(frozen=True, eq=False)
class Confusion:
    """`counts` (true class, given class) of pixels. A last column counts those that were given no class."""

    counts: NDArray[np.intp]

    @classmethod
    def of(
        cls, labels: Labels, truth: Labels, judged: Mask, species: tuple[ChromosomeClass, ...]
    ) -> "Confusion":
        size = len(species) + 1
        true, given = (class_places(species)[image[judged]] for image in (truth, labels))
        return cls(np.bincount(true * size + given, minlength=size**2).reshape(size, size)[:-1])

    @property
    def by_class(self) -> NDArray[np.float64]:
        """Each class's ratio; NaN for one that the truth lacks."""
        totals = self.counts.sum(axis=1)
        return np.where(totals, self.counts.diagonal() / np.maximum(totals, 1), np.nan)


def class_places(species: tuple[ChromosomeClass, ...]) -> NDArray[np.intp]:
    """By label, its row and column in a `Confusion`."""
    places = np.full(OVERLAP + 1, len(species))
    places[[kind.label for kind in species]] = np.arange(len(species))
    return places


def majority(outputs: Sequence[Labels]) -> Labels:
    """The label that most give each pixel. Among equals the earlier stands."""
    stack = np.stack(outputs)
    votes = np.stack([(stack == labels).sum(axis=0, dtype=np.uint8) for labels in outputs])
    return np.take_along_axis(stack, votes.argmax(axis=0)[None], axis=0)[0]
