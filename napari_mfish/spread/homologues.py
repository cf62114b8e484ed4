"""What size and the rest of the cell say about a chromosome's class."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from napari_mfish.compiled import kernel
from napari_mfish.spread.genome import ChromosomeClass

Floats = NDArray[np.float64]

_MOST_COPIES = 8
_MOST_FROM_SIZE = 6.0  # in log odds


@dataclass(frozen=True, eq=False)
class Sizes:
    """The area that each class has in this cell, and the deviation of its logarithm."""

    areas: Floats
    deviations: Floats

    @classmethod
    def fit(cls, species: tuple[ChromosomeClass, ...], areas: Floats, classes: NDArray[np.intp]) -> "Sizes":
        """From objects that are mostly whole chromosomes, mostly of the right class."""
        if species[0].length is None:
            return cls(np.full(len(species), _median(areas, areas)), np.full(len(species), 0.7))
        lengths = np.log([(chromosome.length or 0) + 5 for chromosome in species])
        relative = lengths - lengths.mean()
        excess = np.log(areas) - lengths[classes]
        # Outlines drawn generously add more to the small chromosomes, so the slope is fitted too.
        line = np.array([_median(excess, areas), 0])
        design = np.stack([np.ones(len(areas)), relative[classes]], axis=1)
        for _ in range(3):
            weighted = design.T * np.exp(-0.5 * ((excess - design @ line) / 0.18) ** 2)
            line += np.linalg.solve(
                weighted @ design + np.diag([0.1, 1]), weighted @ (excess - design @ line) - [0, line[1]]
            )
        return cls(np.exp(lengths + line[0] + line[1] * relative), 0.085 + 0.06 * np.maximum(-relative, 0))

    def misfit(self, area: float | Floats) -> Floats:
        """By how many deviations `area` is too large for each class."""
        return np.log(area / self.areas) / self.deviations

    def likelihood(self, area: float, *, partial: bool = False) -> Floats:
        """The log likelihood of `area` for each class. A `partial` chromosome may be any amount too small."""
        misfit = self.misfit(area)
        # A deletion or a tangle can have any size, so size never counts for more than a plain fluor.
        whole = np.maximum(-3.5 * np.log1p(misfit**2 / 6), -_MOST_FROM_SIZE)
        return np.where(misfit < 0, np.maximum(whole, -1.5), whole) if partial else whole


def _median(values: Floats, weights: Floats) -> float:
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))


def ploidy(count: int, classes: int) -> int:
    """The nearest whole number of sets. Spreading loses chromosomes, so a low count is not haploid."""
    return max(2, int(count / (classes - 1) + 0.49))


def class_probabilities(likelihoods: Floats, belonging: Floats) -> Floats:
    """Weigh (chromosome, class) log likelihoods, X and Y last, by a cell's usual copies of each class.

    This only tips doubtful calls: a plain trisomy or loss outweighs it. `belonging` are the log odds that
    each is a chromosome of this cell at all; its probabilities fall short of 1 by the chance that it is not.
    """
    count, classes = round(expit(belonging).sum()), likelihoods.shape[1]
    sets = ploidy(count, classes)
    copies = np.arange(_MOST_COPIES + 1)
    lost = np.clip(1 - count / (sets * (classes - 1)), 0, 0.5)
    gained = 0.015 if sets == 2 else 0.2
    autosome = np.where(copies < sets, (0.04 + 1.5 * lost) ** (sets - copies), gained ** (copies - sets))
    orderings = np.cumprod(np.maximum(copies, 1))

    def priors(x_copies: float, y_copies: float) -> Floats:
        """X and Y share their places, so what one has taken is lost to the other."""
        x = gained ** np.maximum(copies - max(sets - y_copies, 1), 0) * np.where(copies, 1, 0.03 + lost)
        y = gained ** np.maximum(copies - max(sets - max(x_copies, 1), 0), 0)
        return np.array([*[autosome] * (classes - 2), x, y]) * orderings

    # Belief propagation: each class tells each chromosome how much room the others leave for it.
    room = np.ones_like(likelihoods)
    own = softmax(likelihoods, axis=1) + 1e-12
    stray = np.exp(-belonging)[:, None]
    for _ in range(25):
        belief = own * room
        total = belief.sum(axis=1, keepdims=True)
        sex_copies = (belief[:, -2:] / (total + stray)).sum(axis=0)
        claims = own / (np.maximum(total - belief, 1e-9 * belief) + stray)
        room = np.sqrt(room * _room_left(claims, priors(*sex_copies)))
    return own * room / ((own * room).sum(axis=1, keepdims=True) + stray)


@kernel
def _room_left(claims: Floats, priors: Floats) -> Floats:
    """The odds by which each class's prior on copies favours one more, given the others' `claims`."""
    count, classes = claims.shape
    most = priors.shape[1] - 1
    room = np.empty((count, classes))
    before = np.zeros((count, most))  # the weight of each number of copies among the earlier chromosomes
    with_it, without = np.empty(most), np.empty(most)  # the prior on that number, summed over the later ones
    for kind in range(classes):
        before[0, 0] = 1
        for one in range(1, count):
            before[one, 0] = 1
            for copies in range(1, most):
                before[one, copies] = (
                    before[one - 1, copies] + before[one - 1, copies - 1] * claims[one - 1, kind]
                )
        for copies in range(most):
            with_it[copies], without[copies] = priors[kind, copies + 1], priors[kind, copies]
        for one in range(count - 1, -1, -1):
            above = below = 0.0
            for copies in range(most):
                above += before[one, copies] * with_it[copies]
                below += before[one, copies] * without[copies]
            room[one, kind] = above / below
            for copies in range(most - 1):
                with_it[copies] += with_it[copies + 1] * claims[one, kind]
                without[copies] += without[copies + 1] * claims[one, kind]
    return room
