"""Prune the training pixels to a dictionary."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from napari_mfish.compiled import map_chunks
from napari_mfish.errors import InputError
from napari_mfish.runtime import Progress, silent
from napari_mfish.sparse.arrays import Floats, Indices
from napari_mfish.sparse.codes import INDEPENDENT, class_residuals, concentration
from napari_mfish.sparse.dictionary import Dictionary
from napari_mfish.sparse.solvers import CODERS, checked_sparsity

CHUNK_SIZE = 512


def train_dictionary(
    samples: ArrayLike,
    classes: ArrayLike,
    *,
    solver: str,
    sparsity: int | None = None,
    sci_threshold: float = 0.5,
    progress: Progress = silent,
) -> NDArray[np.bool_]:
    """Choose the samples that make the dictionary, as published [1]_.

    A sample is valid if the other samples classify it rightly, with a sparsity concentration index (SCI)
    above the threshold. Each class keeps its valid samples, most concentrated first, while they are
    linearly independent: at most one a channel. A class with no valid sample keeps its most typical one.

    Parameters
    ----------
    samples : (sample, channel)
    classes : (sample,)
    solver, sparsity
        As for `classify_pixels`. Samples have no window, so SOMP judges them as OMP would at its sparsity.
        FCM and AFCM give no sparse code, so Homotopy judges for them.
    sci_threshold
        From 0 to 1. The paper gives no value.
    progress
        Cancels by raising.

    Returns
    -------
    kept : (sample,) bool

    References
    ----------
    .. [1] "Classification of multicolor fluorescence in situ hybridization (M-FISH) images with sparse
       representation", section II.E.

    Examples
    --------
    >>> train_dictionary([[9, 1], [9, 1], [1, 9], [0, 9]], [1, 1, 2, 2], solver="omp")
    array([ True, False,  True,  True])
    """
    dictionary = Dictionary.of(samples, classes)
    atoms = dictionary.atoms
    sparsity = checked_sparsity(solver, sparsity, atoms.shape[1])
    if not 0 <= sci_threshold <= 1:
        raise InputError(f"The SCI threshold must be between 0 and 1, not {sci_threshold}.")
    coder = CODERS.get(solver, CODERS["homotopy"])

    def sci_if_right(chunk: slice) -> Floats:
        signals = atoms[chunk, None]
        # A sample would represent itself perfectly, so its own atom is barred.
        code = coder(signals, atoms, sparsity, barred=np.arange(chunk.start, chunk.stop))
        right = class_residuals(signals, code, dictionary).argmin(axis=1) == dictionary.owners[chunk]
        return right * concentration(code, dictionary)

    scores = map_chunks(sci_if_right, len(atoms), chunk_size=CHUNK_SIZE, progress=progress, step="Training")
    sci = np.concatenate(scores).round(9)  # so that rounding error does not order equal samples
    best_first = np.argsort(-sci, kind="stable")
    kept = np.zeros(len(atoms), bool)
    for owner in range(len(dictionary.classes)):
        members = best_first[dictionary.owners[best_first] == owner]
        valid = members[sci[members] > sci_threshold]
        kept[valid[_independent(atoms[valid])] if valid.size else members[_most_typical(atoms[members])]] = (
            True
        )
    return kept


def _independent(atoms: Floats) -> Indices:
    """The atoms that lie outside the span of those before them."""
    chosen = []
    while (outside := np.flatnonzero(np.linalg.norm(atoms, axis=1) > INDEPENDENT)).size:
        chosen.append(outside[0])
        direction = atoms[outside[0]] / np.linalg.norm(atoms[outside[0]])
        atoms = atoms - np.outer(atoms @ direction, direction)
    return np.array(chosen, np.intp)


def _most_typical(atoms: Floats) -> np.intp:
    return (atoms @ atoms.sum(axis=0)).argmax()
