"""The papers' preparation of a spread: a mask from DAPI, and paints stretched from 0 to 1."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from napari_mfish.errors import InputError
from napari_mfish.sparse.arrays import Floats, check_finite, numeric_array, some_of
from napari_mfish.sparse.fuzzy import GainField, fuzzy_c_means

# The centres and the gain are fitted to a sample, so their cost does not grow with the image.
DAPI_SAMPLE = 20_000
PAINT_SAMPLE = 8000
OUTLIERS = 0.1  # per cent at each end of the greys. One hot pixel would otherwise take a cluster for itself.
# Where a chromosome's edge lies, from the background's centre (0) to the chromosomes' (1). Outlines are
# drawn outside the half-way line: cutting there loses a tenth of their pixels.
EDGE = 0.4


def dapi_mask(dapi: ArrayLike) -> NDArray[np.bool_]:
    """Find what DAPI stains, nuclei included, by adaptive fuzzy c-means [1]_.

    Two clusters, background and stain, are fitted with a smooth gain field, so that dim chromosomes are
    found beside bright ones.

    Parameters
    ----------
    dapi : (y, x)
        On any grey scale.

    Returns
    -------
    mask : (y, x) bool
        Empty if the plane is blank.

    References
    ----------
    .. [1] "Classification of multicolor fluorescence in situ hybridization (M-FISH) images with sparse
       representation", section II.A.
    """
    dapi = _checked(dapi, "DAPI plane", ("y", "x"))
    places = some_of(np.arange(dapi.size), DAPI_SAMPLE)
    sample = dapi.take(places).astype(float)
    black = np.percentile(sample, 1)  # the gain scales the light, but not the camera's offset
    field = GainField(*np.divmod(places, dapi.shape[1]), dapi.shape)
    background, stain = _two_centres(sample - black, field)
    return dapi > black + field.image() * (background + EDGE * (stain - background))


def normalise(paints: ArrayLike, mask: ArrayLike) -> NDArray[np.float32]:
    """Stretch each paint between two fuzzy c-means centres, and clip it to 0 and 1 [1]_.

    The background's centre is the lower one of the whole plane. The chromosomes' is the upper one inside
    the mask, where the lower one takes the chromosomes that lack this fluor.

    Parameters
    ----------
    paints : (fluor, y, x)
        On any grey scale.
    mask : (y, x)
        Non-zero on the chromosomes. If it is empty, the whole plane stands in.

    Returns
    -------
    features : (fluor, y, x) float32
        All 0 for a plane that is no brighter in the mask than its background.

    References
    ----------
    .. [1] "Classification of multicolor fluorescence in situ hybridization (M-FISH) images with sparse
       representation", section II.B.
    """
    paints = _checked(paints, "paints", ("fluor", "y", "x"))
    mask = numeric_array(mask, "mask", ("y", "x"))
    if mask.shape != paints.shape[1:]:
        raise InputError(f"The mask has the shape {mask.shape}, but the paints' planes {paints.shape[1:]}.")
    anywhere = some_of(np.arange(mask.size), PAINT_SAMPLE)
    inside = some_of(np.flatnonzero(mask), PAINT_SAMPLE) if mask.any() else anywhere
    features = np.zeros(paints.shape, np.float32)
    for paint, feature in zip(paints, features, strict=True):
        background, _ = _two_centres(paint.take(anywhere))
        _, painted = _two_centres(paint.take(inside))
        if painted > background:
            feature[:] = np.clip((paint - background) / (painted - background), 0, 1)
    return features


def _checked(planes: ArrayLike, name: str, axes: tuple[str, ...]) -> NDArray[Any]:
    planes = numeric_array(planes, name, axes)
    if not planes.size:
        raise InputError(f"There are no pixels in the {name}.")
    check_finite(planes, name)
    return planes


def _two_centres(values: NDArray[Any], field: GainField | None = None) -> Floats:
    """The dark and the bright centre of grey `values`."""
    points = values.astype(float).reshape(1, -1)
    ends = np.percentile(points, [OUTLIERS, 100 - OUTLIERS])
    if ends[0] == ends[1]:
        return ends
    return np.sort(fuzzy_c_means(points.clip(*ends), ends[:, None], field=field)[:, 0])
