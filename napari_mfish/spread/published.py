"""The papers' preparation of a spread: a mask from DAPI, and paints stretched from 0 to 1."""

import numpy as np

from napari_mfish.sparse.fuzzy import fuzzy_c_means, smoother, squared_distances


def _centres(plane):
    counts, edges = np.histogram(plane, 256)
    levels = (edges[:-1] + edges[1:]) / 2
    start = np.percentile(plane[::4, ::4], [20, 98])
    return np.sort(fuzzy_c_means(levels[:, None], start[:, None], weights=counts).centres[:, 0])


def dapi_mask(dapi):
    return dapi > _centres(dapi).mean()


def normalise(paints, mask=None):
    out = np.empty(paints.shape, np.float32)
    for plane, o in zip(paints, out):
        low, high = _centres(plane)
        o[:] = np.clip((plane - low) / (high - low), 0, 1)
    return out
