"""Orthogonal matching pursuit (OMP), and its simultaneous form (SOMP) for signals of several columns.

Every signal takes the same steps, so the kernels work on a block of them at once. The signal, or lane,
is the last axis of each array and the innermost loop, which therefore vectorises. The search over the
atoms runs in float32, and all that follows from its choice in float64.
"""

from collections.abc import Sized

import numpy as np
from numpy.typing import NDArray

from napari_mfish.compiled import kernel
from napari_mfish.sparse.arrays import Floats, Indices, unrolled
from napari_mfish.sparse.codes import NEGLIGIBLE, NO_ATOM, Code
from napari_mfish.sparse.dictionary import Dictionary

Singles = NDArray[np.float32]

LANES = 128
CACHE_LINE = 64  # bytes; a vector that straddles two lines takes twice as long to load
GROUP = 4  # atoms tried for each load of the signals
# The search keeps all its rows in one flat array, as the compiler then knows that they do not overlap.
ENERGY, ATOM, BARRED, SIGNAL = (row * LANES for row in range(4))


def code_greedily(signals: Floats, atoms: Floats, sparsity: int, barred: Indices | None = None) -> Code:
    """Take the atom most correlated with the residual and refit, `sparsity` times or until the fit is exact.

    Parameters
    ----------
    signals : (signal, column, channel)
    atoms : (atom, channel)
        Of unit length. The first among equals is taken.
    barred : (signal,), optional
        An atom that each signal may not use.

    References
    ----------
    "An improved sparse representation model with structural information for M-FISH image
    classification", equations 5 and 6, with q = 2.
    """
    count, width, channels = signals.shape
    code = Code.blank(signals, sparsity)
    barred = np.full(count, NO_ATOM, np.intp) if barred is None else barred
    # Allocating inside a kernel makes it slow to compile.
    vectors = np.zeros((sparsity + width, channels, LANES))
    triangle = np.zeros((sparsity + width, sparsity, LANES))
    workspace = _search_rows(signals), vectors, triangle, np.zeros((2, LANES))
    _pursue(
        signals,
        atoms,
        atoms.astype(np.float32),
        barred,
        *code,
        *workspace,
        unrolled(width),
        unrolled(channels),
    )
    return code


def class_distances(signals: Floats, dictionary: Dictionary) -> Singles:
    """What each class's best single atom leaves of each signal, (class, signal), as a share of its energy."""
    by_class = dictionary.atoms[np.argsort(dictionary.owners)].astype(np.float32)
    bounds = np.concatenate([[0], np.bincount(dictionary.owners).cumsum()])
    distances = np.empty((len(dictionary.classes), len(signals)), np.float32)
    _fill_distances(
        signals, by_class, bounds, _search_rows(signals), distances, *map(unrolled, signals.shape[1:])
    )
    return distances


def _search_rows(signals: Floats) -> Singles:
    spare = np.zeros(SIGNAL + (signals[0].size + 1) * LANES, np.float32)
    rows = spare[-spare.ctypes.data % CACHE_LINE // spare.itemsize :]
    rows[BARRED:SIGNAL] = NO_ATOM
    return rows


@kernel
def _search(atoms: Singles, first: int, end: int, rows: Singles, width: Sized, channels: Sized) -> None:
    """Find each lane's largest sum of squared correlations among the atoms from `first` to `end`."""
    for p in range(LANES):
        rows[ENERGY + p], rows[ATOM + p] = 0, NO_ATOM
    size = GROUP if len(width) == 1 else 1
    for group in range(first, end, size):
        for p in range(LANES):
            best, choice = rows[ENERGY + p], rows[ATOM + p]
            for member in range(size):
                atom = min(group + member, end - 1)
                energy = np.float32(0)
                for w in range(len(width)):
                    correlation = np.float32(0)
                    for c in range(len(channels)):
                        correlation += atoms[atom, c] * rows[SIGNAL + (w * len(channels) + c) * LANES + p]
                    energy += correlation * correlation
                better = (energy > best) & (np.float32(atom) != rows[BARRED + p])
                best, choice = (energy, np.float32(atom)) if better else (best, choice)
            rows[ENERGY + p], rows[ATOM + p] = best, choice


@kernel
def _load(signals: Floats, n: int, rows: Singles, p: int, width: Sized, channels: Sized) -> float:
    """Put signal `n` in lane `p` at unit length, safely inside float32's range; give the scale applied."""
    energy = 0.0
    for w in range(len(width)):
        for c in range(len(channels)):
            energy += signals[n, w, c] * signals[n, w, c]
    scale = 1 / np.sqrt(energy) if energy > 0 else 0.0
    for w in range(len(width)):
        for c in range(len(channels)):
            rows[SIGNAL + (w * len(channels) + c) * LANES + p] = scale * signals[n, w, c]
    return scale


@kernel
def _fill_distances(
    signals: Floats,
    atoms: Singles,
    bounds: Indices,
    rows: Singles,
    distances: Singles,
    width: Sized,
    channels: Sized,
) -> None:
    for start in range(0, len(signals), LANES):
        lanes = min(LANES, len(signals) - start)
        for p in range(lanes):
            _load(signals, start + p, rows, p, width, channels)
        for k in range(len(distances)):
            _search(atoms, bounds[k], bounds[k + 1], rows, width, channels)
            for p in range(lanes):
                distances[k, start + p] = 1 - rows[ENERGY + p]


@kernel
def _project(vectors: Floats, i: int, j: int, triangle: Floats) -> None:
    """Set `triangle[i, j]` to the dot product of vectors `i` and `j`."""
    for p in range(LANES):
        triangle[i, j, p] = 0.0
    for c in range(vectors.shape[1]):
        for p in range(LANES):
            triangle[i, j, p] += vectors[i, c, p] * vectors[j, c, p]


@kernel
def _remove(vectors: Floats, i: int, j: int, triangle: Floats) -> None:
    """Take from vector `i` its part along the unit vector `j`, and note its size in `triangle`."""
    _project(vectors, i, j, triangle)
    for c in range(vectors.shape[1]):
        for p in range(LANES):
            vectors[i, c, p] -= triangle[i, j, p] * vectors[j, c, p]


@kernel
def _pursue(
    signals: Floats,
    atoms: Floats,
    rough_atoms: Singles,
    barred: Indices,
    used: Indices,
    coefficients: Floats,
    rows: Singles,
    vectors: Floats,
    triangle: Floats,
    scales: Floats,
    width: Sized,
    channels: Sized,
) -> None:
    """Gram-Schmidt on `vectors`: first the chosen atoms, then the signal's columns, which become residuals."""
    sparsity = used.shape[1]
    for start in range(0, len(signals), LANES):
        lanes = min(LANES, len(signals) - start)
        for p in range(lanes):
            scales[0, p] = _load(signals, start + p, rows, p, width, channels)
            rows[BARRED + p] = barred[start + p]
            for w in range(len(width)):
                for c in range(len(channels)):
                    vectors[sparsity + w, c, p] = signals[start + p, w, c]

        for slot in range(sparsity):
            _search(rough_atoms, np.intp(0), len(atoms), rows, width, channels)
            for p in range(lanes):
                atom, energy = int(rows[ATOM + p]), 0.0
                for w in range(len(width)):
                    correlation = 0.0
                    for c in range(len(channels)):
                        correlation += atoms[atom, c] * vectors[sparsity + w, c, p]
                    energy += correlation * correlation
                # In float32, an atom that adds nothing can still seem to.
                useful = (atom != NO_ATOM) & (energy * scales[0, p] * scales[0, p] > NEGLIGIBLE**2)
                used[start + p, slot] = atom if useful else NO_ATOM
                for c in range(len(channels)):
                    vectors[slot, c, p] = atoms[atom, c] * useful

            for earlier in range(slot):
                _remove(vectors, slot, earlier, triangle)
            _project(vectors, slot, slot, triangle)
            for p in range(LANES):
                square = triangle[slot, slot, p]
                triangle[slot, slot, p] = 1 / np.sqrt(square) if square > 0 else 0.0
            for c in range(vectors.shape[1]):
                for p in range(LANES):
                    vectors[slot, c, p] *= triangle[slot, slot, p]

            for w in range(len(width)):
                _remove(vectors, sparsity + w, slot, triangle)
                for c in range(vectors.shape[1]):
                    for p in range(LANES):
                        residual = vectors[sparsity + w, c, p] * scales[0, p]
                        rows[SIGNAL + (w * len(channels) + c) * LANES + p] = residual

        for w in range(len(width)):
            for slot in range(sparsity - 1, -1, -1):
                for p in range(lanes):
                    value = triangle[sparsity + w, slot, p]
                    for later in range(slot + 1, sparsity):
                        value -= triangle[later, slot, p] * coefficients[start + p, later, w]
                    coefficients[start + p, slot, w] = value * triangle[slot, slot, p]
