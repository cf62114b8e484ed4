"""Linear discriminants: fitting them, and making their probabilities mean what they say."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax, softmax

Labels = NDArray[np.intp]
Scores = NDArray[np.float64]
"""Log probabilities up to a constant, (image, class)."""

UNSEEN = -1e30  # the score of a class that had no training image


@dataclass(frozen=True, eq=False)
class Discriminant:
    """Scores are `features[:, columns] @ weights + offsets`.

    With `groups`, those are the scores of subclasses, and a class scores as the best of its own.
    """

    columns: NDArray[np.intp]
    weights: NDArray[np.floating]
    offsets: NDArray[np.floating]
    groups: Labels | None = None

    @property
    def known(self) -> NDArray[np.bool_]:
        """Which classes had training images."""
        return self._by_class(self.offsets) > UNSEEN

    def scores(self, features: NDArray[np.floating]) -> Scores:
        return self._by_class(features[:, self.columns].astype(np.float64) @ self.weights + self.offsets)

    def probabilities(self, features: NDArray[np.floating]) -> Scores:
        return softmax(self.scores(features), axis=1)

    def _by_class(self, scores: NDArray[np.floating]) -> Scores:
        if self.groups is None:
            return np.asarray(scores, np.float64)
        best = [scores[..., self.groups == group].max(axis=-1) for group in np.unique(self.groups)]
        return np.stack(best, axis=-1)


def fit_lda(
    features: NDArray[np.floating], labellings: Sequence[Labels], classes: int, shrinkage: float
) -> list[Discriminant]:
    """One LDA for each labelling of the same images, with the pooled covariance and the classes' priors.

    The pooled covariance is the total one less a term of rank `classes`. So one solve with the total serves
    every labelling, and Woodbury's identity gives each its own.
    """
    count, width = features.shape
    centre = features.mean(axis=0, dtype=np.float64)
    centred = features - centre
    members = np.hstack([np.eye(classes)[labels] for labels in labellings])
    sizes = members.sum(axis=0)
    averaging = members / np.maximum(sizes, 1)
    means = centred.T @ averaging
    ridge = shrinkage * count * centred.var(axis=0).mean() + 1e-12
    if width <= count:
        solved = np.linalg.solve(centred.T @ centred + ridge * np.eye(width), means)
    else:
        solved = centred.T @ np.linalg.solve(centred @ centred.T + ridge * np.eye(count), averaging)
    fitted = []
    for start in range(0, len(sizes), classes):
        own = slice(start, start + classes)
        within = np.eye(classes) - sizes[own, None] * (means[:, own].T @ solved[:, own])
        weights = max(count - np.count_nonzero(sizes[own]), 1) * solved[:, own] @ np.linalg.pinv(within)
        priors = np.where(sizes[own] > 0, np.log(np.maximum(sizes[own], 1) / count), UNSEEN)
        offsets = priors - 0.5 * (means[:, own] * weights).sum(axis=0) - centre @ weights
        fitted.append(Discriminant(np.arange(width), weights, offsets))
    return fitted


@dataclass(frozen=True)
class Calibration:
    """Scores are multiplied by `sharpness`; of two classes, the second's is then raised by `shift`."""

    sharpness: float = 1.0
    shift: float = 0.0

    def of_scores(self, scores: Scores) -> Scores:
        calibrated = np.where(scores == UNSEEN, scores, self.sharpness * scores)
        calibrated[..., -1] += self.shift
        return calibrated

    def of_discriminant(self, raw: Discriminant) -> Discriminant:
        offsets = self.of_scores(raw.offsets.astype(np.float64))
        return replace(raw, weights=(self.sharpness * raw.weights).astype(np.float32), offsets=offsets)


def calibrate(held_out: Scores, labels: Labels) -> Calibration:
    """Platt's scaling for two classes, and temperature scaling for more, from scores on unseen images."""
    from scipy.optimize import minimize

    classes = held_out.shape[1]
    seen = held_out != UNSEEN
    usable = seen[np.arange(len(labels)), labels] & (seen.sum(axis=1) > 1)
    if not usable.any():
        return Calibration(0.0)
    seen, labels = seen[usable], labels[usable]
    scores = np.where(seen, held_out[usable] - held_out[usable].max(axis=1, keepdims=True), 0)
    unit = np.abs(scores).mean() + 1e-9
    scores /= unit
    # Platt's soft targets: a handful of right answers does not justify certainty.
    doubt = 1 / (np.bincount(labels, minlength=classes)[labels, None] + 2)
    right = np.eye(classes)[labels]
    targets = right * (1 - doubt) + (seen - right) * doubt / (seen.sum(axis=1, keepdims=True) - 1)
    last = np.eye(classes)[-1] * (classes == 2)

    def loss(setting: Scores) -> tuple[float, Scores]:
        fitted = log_softmax(np.where(seen, setting[0] * scores + setting[1] * last, UNSEEN), axis=1)
        error = np.exp(fitted) - targets
        return -(targets * fitted).sum(), np.array([(error * scores).sum(), (error * last).sum()])

    best = minimize(loss, [1.0, 0.0], jac=True, method="L-BFGS-B", bounds=[(0, None), (None, None)]).x
    return Calibration(best[0] / unit, best[1])


def area_under_curve(scores: Scores, labels: Labels) -> float | None:
    """The ROC AUC of two-class scores, or None where one class is missing."""
    odds = scores[:, 1] - scores[:, 0]
    present, absent = odds[labels == 1], np.sort(odds[labels == 0])
    if not len(present) or not len(absent):
        return None
    below = np.searchsorted(absent, present, "left") + np.searchsorted(absent, present, "right")
    return float(below.mean() / 2 / len(absent))
