"""Bleed-through between the planes, measured on the spread itself."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import nnls

from napari_mfish.spread.scale import WIDTH, Plane, blob_response, blur, resize, typical_peak

_STEP = 4
# A fluor is off on over half of the chromosomes, so this quantile of a plane is a typical unpainted one.
_UNPAINTED_QUANTILE = 0.22
_PAINTED_QUANTILE = 0.85
_MOST_BLEED = 0.7


def unmixing_matrix(dapi: Plane, haze: Plane, paints: Plane) -> NDArray[np.float32]:
    """The (fluor, fluor and DAPI last) weights that make a chromosome 0 if unpainted and 1 if painted."""
    samples = _chromosome_samples(dapi, haze, paints)
    matrix = np.eye(len(paints), len(paints) + 1)
    if len(samples) <= matrix.size:
        return matrix.astype(np.float32)
    for fluor, row in enumerate(matrix):
        others = np.arange(len(row)) != fluor
        row[others] = -_lower_envelope(samples[:, others], samples[:, fluor])
        row[:-1] = np.maximum(row[:-1], -_MOST_BLEED)
        row /= max(np.quantile(samples @ row, _PAINTED_QUANTILE), 0.1)
    return matrix.astype(np.float32)


def _chromosome_samples(dapi: Plane, haze: Plane, paints: Plane) -> NDArray[np.float64]:
    shape = dapi.shape[0] // _STEP, dapi.shape[1] // _STEP
    coarse = np.stack([resize(plane, shape) for plane in (*paints, dapi)])
    response = blob_response(coarse[-1], WIDTH / _STEP)
    nuclei = blur(resize(haze, shape), 1) > np.maximum(coarse[-1], 0.3)
    on_chromosome = (response > 0.25 * typical_peak(response)) & ~nuclei
    return np.stack([blur(plane, 0.6)[on_chromosome] for plane in coarse], axis=1).astype(float)


def _lower_envelope(sources: NDArray[np.float64], plane: NDArray[np.float64]) -> NDArray[np.float64]:
    """Non-negative quantile regression of `plane` on `sources`, by reweighted least squares."""
    shares = np.zeros(sources.shape[1])
    for _ in range(12):
        excess = plane - sources @ shares
        side = np.where(excess > 0, _UNPAINTED_QUANTILE, 1 - _UNPAINTED_QUANTILE)
        weight = np.sqrt(side / (np.abs(excess) + 0.03))
        shares = nnls(sources * weight[:, None], plane * weight)[0]
    return shares
