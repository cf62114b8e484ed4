"""Give each pixel of a mask a class, with any of the solvers."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from napari_mfish.compiled import map_chunks
from napari_mfish.errors import InputError
from napari_mfish.runtime import Progress, silent
from napari_mfish.sparse.arrays import finite_floats, numeric_array
from napari_mfish.sparse.decision import class_residuals, decide
from napari_mfish.sparse.dictionary import Dictionary
from napari_mfish.sparse.fuzzy import fuzzy_c_means, smoother, squared_distances
from napari_mfish.sparse.solvers import CODERS, checked_sparsity
from napari_mfish.sparse.windows import window_signals


@dataclass(frozen=True)
class Classification:
    labels: NDArray[np.integer[Any]]
    confidence: NDArray[np.float32]


def classify_pixels(
    features: ArrayLike,
    mask: ArrayLike,
    atoms: ArrayLike,
    classes: ArrayLike,
    *,
    solver: str = "somp",
    sparsity: int | None = None,
    window: int = 3,
    progress: Progress = silent,
) -> Classification:
    features = numeric_array(features, "features", ("channel", "y", "x"))
    mask = numeric_array(mask, "mask", ("y", "x"))
    dictionary = Dictionary.of(atoms, classes)
    sparsity = checked_sparsity(solver, sparsity, len(features))
    ys, xs = np.divmod(np.flatnonzero(mask), mask.shape[1])
    pixels = finite_floats(features[:, ys, xs].T, "features")
    labels, confidence = np.zeros(mask.shape, dictionary.classes.dtype), np.zeros(mask.shape, np.float32)
    if solver not in CODERS and len(ys):
        centres = np.array(
            [np.asarray(atoms, float)[dictionary.owners == k].mean(0) for k in range(len(dictionary.classes))]
        )
        clusters = fuzzy_c_means(
            pixels, centres, rounds=3, smooth=smoother(ys, xs, 0.2) if solver == "afcm" else None
        )
        distances = squared_distances(pixels, clusters)

    def classify(chunk: slice) -> None:
        if solver in CODERS:
            signals = (
                window_signals(pixels, ys, xs, chunk, window) if solver == "somp" else pixels[chunk, None]
            )
            residuals = class_residuals(
                signals, CODERS[solver](signals, dictionary.columns, sparsity), dictionary
            )
        else:
            residuals = distances[chunk]
        winners, leads = decide(residuals)
        labels[ys[chunk], xs[chunk]] = dictionary.classes[winners]
        confidence[ys[chunk], xs[chunk]] = leads

    map_chunks(classify, len(pixels), chunk_size=4096, progress=progress, step="Classifying")
    return Classification(labels, confidence)
