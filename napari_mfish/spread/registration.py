"""The shift of each paint plane against DAPI."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from napari_mfish.runtime import in_parallel
from napari_mfish.spread.scale import WIDTH, Plane, blob_response

_REACH = 2 * WIDTH  # the largest shift looked for
_RADIUS = WIDTH  # of the patch of the correlation whose symmetry is judged


def measure_shifts(dapi: Plane, paints: Plane) -> NDArray[np.float64]:
    """How far each paint lies from DAPI, as (fluor, y and x), for planes flattened and scaled to about 1.

    Some fluors stain only a chromosome's rim. Their correlation with DAPI is a crater, whose highest
    point is half a chromosome off, so the shift is taken as the correlation's centre of symmetry.
    """
    near = np.arange(-_REACH - _RADIUS, _REACH + _RADIUS + 1)
    shape = [fft.next_fast_len(side + int(near[-1]), real=True) for side in dapi.shape]
    first, *spectra = in_parallel(lambda plane: _spectrum(plane, shape), (dapi, *paints))
    reference, window = first.conj(), np.ix_(near, near)
    scores = in_parallel(lambda spectrum: _symmetry(fft.irfft2(spectrum * reference, shape)[window]), spectra)
    # The paints usually move together, which settles a plane with two likely shifts.
    usual = np.median([_summit(score) for score in scores], axis=0)
    away = np.hypot(*(np.indices(scores[0].shape) - usual[:, None, None]))
    prior = 1 / np.maximum(away / (WIDTH / 3), 1)
    return np.array([_summit(score, prior) for score in scores]) - _REACH


def shift_back(plane: Plane, shift: NDArray[np.float64]) -> Plane:
    """`plane`, which lies `shift` from DAPI, moved onto it."""
    matrix = np.array([[1, 0, -shift[1]], [0, 1, -shift[0]]])
    return cv2.warpAffine(plane, matrix, plane.shape[::-1], borderMode=cv2.BORDER_REPLICATE)


def _spectrum(plane: Plane, shape: list[int]) -> NDArray[np.complex64]:
    # Saturating makes every chromosome count alike, and debris no more than one of them.
    return fft.rfft2(blob_response(np.tanh(1.5 * plane), 0.5 * WIDTH), shape)


def _symmetry(match: Plane) -> Plane:
    """At each point, how well the patch around it agrees with itself turned half a circle."""
    taper = np.hanning(2 * _RADIUS + 3)[1:-1].astype(np.float32) ** 0.5
    patches = sliding_window_view(match, (len(taper), len(taper)))
    return np.einsum("yxij,yxij,ij->yx", patches, patches[..., ::-1, ::-1], np.outer(taper, taper))


def _summit(score: Plane, prior: NDArray[np.float64] | float = 1) -> NDArray[np.float64]:
    """The highest peak, refined by a parabola through its neighbours along each axis."""
    peaks = score == cv2.dilate(score, np.ones((3, 3), np.uint8))
    inner = (score * peaks * prior)[1:-1, 1:-1]
    if not inner.any():
        return np.full(2, float(_REACH))
    y, x = np.array(np.unravel_index(inner.argmax(), inner.shape)) + 1
    before, top, after = np.array([score[y - 1 : y + 2, x], score[y, x - 1 : x + 2]], float).T
    bend = np.minimum(before - 2 * top + after, -1e-9)
    return np.array([y, x]) + np.clip((before - after) / (2 * bend), -0.5, 0.5)
