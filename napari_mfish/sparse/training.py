"""Prune the training pixels to a dictionary, as the SRC paper does."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from napari_mfish.errors import InputError
from napari_mfish.runtime import Progress, silent
from napari_mfish.sparse.arrays import Floats
from napari_mfish.sparse.coding import NO_ATOM, Code
from napari_mfish.sparse.decision import class_residuals, concentration, decide
from napari_mfish.sparse.dictionary import Dictionary
from napari_mfish.sparse.solvers import CODERS, checked_sparsity

INDEPENDENT = 1e-6


def train_dictionary(
    samples: ArrayLike,
    classes: ArrayLike,
    *,
    solver: str,
    sparsity: int | None = None,
    sci_threshold: float = 0.5,
    progress: Progress = silent,
) -> NDArray[np.bool_]:
    dictionary = Dictionary.of(samples, classes)
    columns = dictionary.columns
    sparsity = checked_sparsity(solver, sparsity, len(columns))
    coder = CODERS.get(solver, CODERS["homotopy"])
    signals = np.ascontiguousarray(columns.T)[:, None]
    others = columns.copy()
    codes = []
    for n in range(len(signals)):
        others[:, n] = 0
        codes.append(coder(signals[n : n + 1], others, sparsity))
        others[:, n] = columns[:, n]
    code = Code(*map(np.concatenate, zip(*codes, strict=True)))
    winners, _ = decide(class_residuals(signals, code, dictionary))
    sci = concentration(code, dictionary)
    valid = (winners == dictionary.owners) & (sci > sci_threshold)
    kept = np.zeros(len(signals), bool)
    for k in range(len(dictionary.classes)):
        members = np.flatnonzero(dictionary.owners == k)
        chosen = []
        for m in members[valid[members]]:
            if len(chosen) < len(columns) and np.linalg.matrix_rank(
                columns[:, [*chosen, m]], INDEPENDENT
            ) > len(chosen):
                chosen.append(m)
        kept[chosen or members[:1]] = True
    return kept
