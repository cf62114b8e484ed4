"""Each class's colour in this cell: the kit's, adapted to what the cell shows."""

import numpy as np
from numpy.typing import NDArray

from napari_mfish.compiled import kernel
from napari_mfish.spread.homologues import Floats
from napari_mfish.spread.scale import WIDTH

Evidence = NDArray[np.float32]
"""(pixel, class), at most 0. A class that differs from the pixel in one whole fluor gets about -1."""

MOTTLED = 0.15
"""The variance of colour above which a chromosome is hardly of one class."""

PLAINLY_OFF, PLAINLY_ON = 0.18, 0.5
"""A marker stays below the first in every fluor, and a well painted chromosome passes the second in one."""

_COLOUR_WEIGHT = 7.0  # so that one wrong fluor costs about 9 in log odds
_COLOUR_SLACK = 0.3
_FULL_AREA = 2.0  # squared widths
_KIT_WEIGHT = 1.5  # in chromosomes
_STRETCH_STIFFNESS, _BLEED_STIFFNESS = 0.5, 2.0
_EVENED = 0.5


def mean_of_rows(values: NDArray[np.floating]) -> NDArray[np.floating]:
    """`values.mean(axis=0)`, which numpy is slow at when the rows are short."""
    return np.einsum("ij->j", values) / len(values)


def mottling(colours: NDArray[np.floating]) -> float:
    """The summed variance of (pixel, fluor) colours."""
    return float(mean_of_rows(np.square(colours - mean_of_rows(colours))).sum())


def is_blank(colours: NDArray[np.floating]) -> bool:
    """Whether these (pixel, fluor) colours show no paint, as a marker's do."""
    return bool(mean_of_rows(colours).max() < PLAINLY_OFF)


def colour_evidence(colours: NDArray[np.floating], centres: Floats) -> Evidence:
    """Minus the squared distance of each of `colours` from each of `centres`."""
    colours = colours.reshape(len(colours), centres.shape[1])  # the kernel checks no bounds
    return _evidence(*(np.array(values, np.float32, order="C") for values in (colours, centres.T)))


@kernel
def _evidence(colours: NDArray[np.float32], levels: NDArray[np.float32]) -> Evidence:
    """As a matrix product, this would leave BLAS's threads spinning through the steps that follow."""
    evidence = np.zeros((len(colours), levels.shape[1]), np.float32)
    for pixel in range(len(colours)):
        for fluor in range(len(levels)):
            colour = colours[pixel, fluor]
            for kind in range(levels.shape[1]):
                gap = colour - levels[fluor, kind]
                evidence[pixel, kind] -= gap * gap
    return evidence


def evening(errors: NDArray[np.floating]) -> Floats:
    """A matrix for colours that plays down the directions in which (pixel, fluor) `errors` mostly lie."""
    spread, fluors = errors.T @ errors + 0.02 * np.eye(errors.shape[1]), errors.shape[1]
    spread = _EVENED * fluors * spread / spread.trace() + (1 - _EVENED) * np.eye(fluors)
    matrix = np.linalg.cholesky(np.linalg.inv(spread))
    return matrix / np.linalg.det(matrix) ** (1 / fluors)


def colour_likelihood(evidence: NDArray[np.floating], area: float | Floats) -> Floats:
    """Log likelihoods from the mean `evidence` of patches, whose pixels err together: area adds little."""
    weight = _COLOUR_WEIGHT * np.sqrt(np.minimum(np.asarray(area)[..., None] / (_FULL_AREA * WIDTH**2), 1))
    return -weight * np.log1p((evidence.max(axis=-1, keepdims=True) - evidence) / _COLOUR_SLACK)


def adapt_centres(expected: Floats, seen: Floats, weights: Floats) -> Floats:
    """Move the `expected` (class, fluor) colours toward those `seen` on `weights` chromosomes of each."""
    return drawn_toward(stretch_centres(expected, seen, weights), seen, weights)


def drawn_toward(centres: Floats, seen: Floats, weights: Floats) -> Floats:
    """Each class by itself, and the further the more chromosomes of it were seen."""
    return centres + (weights / (weights + _KIT_WEIGHT))[:, None] * (seen - centres)


def stretch_centres(expected: Floats, seen: Floats, weights: Floats) -> Floats:
    """Stretch each fluor as a whole, and give it what still bleeds into it from the others.

    So a class that was not seen moves with the rest.
    """
    stretched, design = np.empty_like(expected), np.column_stack([expected, np.ones(len(expected))])
    normal = design.T * weights
    for fluor, (wanted, found) in enumerate(zip(expected.T, seen.T, strict=True)):
        stiffness = np.full(design.shape[1], _BLEED_STIFFNESS)
        stiffness[[fluor, -1]] = _STRETCH_STIFFNESS
        terms = np.linalg.solve(normal @ design + np.diag(stiffness), normal @ (found - wanted))
        stretched[:, fluor] = wanted + design @ terms
    return stretched


def best_evidence(evidence: Evidence) -> NDArray[np.float32]:
    """Each pixel's highest. numpy's `max` is far slower along so short an axis."""
    return np.take_along_axis(evidence, evidence.argmax(axis=1)[:, None], axis=1)[:, 0]
